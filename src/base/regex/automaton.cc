#include "base/regex/automaton.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

using Accuracy = Automaton::Accuracy;
using Kind = Node::Kind;

constexpr std::string_view kNever = "[^\\x00-\\x{10ffff}]";
constexpr std::string_view kNeverInBytes = "[^\\x00-\\xff]";
constexpr char32_t kLastCode = 0x10FFFF;
constexpr std::size_t kMostPatternSize = 256 << 10;
constexpr std::uint64_t kMostWork = std::uint64_t{1} << 30;  // Bytes times instructions.

class Translator {
 public:
  explicit Translator(const Tree& tree) : tree_(tree), options_(tree.options) {}

  void Write(const Node& node) {
    CheckStack();
    if (pattern.size() > kMostPatternSize) return;
    switch (node.kind) {
      case Kind::kSequence:
      case Kind::kGroup:
        for (const Node& child : node.children) Write(child);
        break;
      case Kind::kChoice: WriteChoice(node.children); break;
      case Kind::kText: WriteText(node.text); break;
      case Kind::kSet: WriteSet(tree_.sets[node.index]); break;
      case Kind::kEdge: WriteEdge(node.edge); break;
      case Kind::kRepeat:
        WriteChoice(node.children);
        pattern += node.most == kUnbounded ? fmt::format("{{{},}}", node.least)
                                           : fmt::format("{{{},{}}}", node.least, node.most);
        break;
      case Kind::kBackReference:
        pattern += options_.newlines == RegexNewlines::kLines ? "[^\\n]*" : "(?s:.*)";
        accuracy = Accuracy::kLoose;
        break;
    }
  }

  std::string pattern;
  Accuracy accuracy = Accuracy::kExact;

 private:
  void WriteNever() { pattern += options_.bytes ? kNeverInBytes : kNever; }

  void WriteChoice(const std::vector<Node>& branches) {
    if (branches.empty()) return WriteNever();
    pattern += "(?:";
    for (const Node& branch : branches) {
      Write(branch);
      pattern += &branch == &branches.back() ? ')' : '|';
    }
  }

  void WriteText(std::string_view text) {
    for (const char byte : text) {
      if (options_.ignore_case && IsAlpha(byte)) {
        pattern += {'[', byte, static_cast<char>(byte & ~0x20), ']'};
      } else if (IsAlnum(byte) || (byte & 0x80) != 0) {
        pattern += byte;
      } else {
        pattern += fmt::format("\\x{:02x}", static_cast<int>(byte));
      }
    }
  }

  static void AddRange(std::string& members, std::uint32_t first, std::uint32_t last) {
    members += fmt::format("\\x{{{:x}}}-\\x{{{:x}}}", first, last);
  }

  // A negated set lists what it lacks. One that has classes gets everything beyond ASCII.
  void WriteSet(const CharSet& set) {
    const bool inverted = set.negated() && set.has_multibyte();
    const unsigned end = options_.bytes ? 0x100 : 0x80;
    std::string members;
    for (unsigned byte = 0; byte < end; ++byte) {
      const unsigned first = byte;
      while (byte < end && set.HasByte(byte) != inverted) ++byte;
      if (byte > first) AddRange(members, first, byte - 1);
    }
    if (set.is_listed()) {
      for (const auto& [first, last] : set.ranges()) AddRange(members, first, last);
    } else if (set.has_multibyte()) {
      if (!inverted) AddRange(members, 0x80, kLastCode);
      accuracy = std::max(accuracy, Accuracy::kExactOnAscii);
    }
    // RE2 takes some malformed sequences for characters where a set has nearly all of them.
    if (inverted) accuracy = std::max(accuracy, Accuracy::kExactOnAscii);
    if (!members.empty()) {
      pattern += (inverted ? "[^" : "[") + members + ']';
    } else if (inverted) {
      pattern += "(?s:.)";
    } else {
      WriteNever();
    }
  }

  void WriteEdge(Edge edge) {
    switch (edge) {
      case Edge::kTextStart: pattern += "\\A"; break;
      case Edge::kTextEnd: pattern += "\\z"; break;
      case Edge::kLineStart: pattern += "(?m:^)"; break;
      case Edge::kLineEnd: pattern += "(?m:$)"; break;
      default: accuracy = Accuracy::kLoose;
    }
  }

  const Tree& tree_;
  const RegexOptions& options_;
};

}  // namespace

Automaton::Automaton(const Tree& tree) {
  if (tree.has_stray_bytes) return;
  Translator translator(tree);
  translator.Write(tree.root);
  if (translator.pattern.size() > kMostPatternSize) return;
  // RE2 fills what it is given with the states that it meets. With little it is only slower.
  constexpr std::size_t kMostMemory = 8 << 20;
  constexpr std::size_t kLeastMemory = 64 << 10;
  std::size_t bytes = std::min(kMostMemory, kMostMemory / 4 + translator.pattern.size() * 1024);
  if (!memory_.TrySet(bytes)) {
    bytes = std::min(kMostMemory, kLeastMemory + translator.pattern.size() * 256);
    memory_ = Charge(Resource::kOverhead, bytes);
  }
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(static_cast<std::int64_t>(bytes));
  options.set_longest_match(true);
  if (tree.options.bytes) options.set_encoding(RE2::Options::EncodingLatin1);
  re2_ = std::make_unique<RE2>(translator.pattern, options);
  accuracy_ = translator.accuracy;
  if (re2_->ok()) size_limit_ = kMostWork / std::max(re2_->ProgramSize(), 1);
}

Automaton::~Automaton() = default;

bool Automaton::IsTrueMatch(std::string_view match) const {
  return is_exact() || (accuracy_ == Accuracy::kExactOnAscii && IsAscii(match));
}

bool Automaton::Contains(std::string_view text) const {
  return re2_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<RegexSpan> Automaton::Search(std::string_view text, std::size_t from) const {
  re2::StringPiece match;
  if (!re2_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, &match, 1)) {
    return std::nullopt;
  }
  const auto begin = static_cast<std::size_t>(match.data() - text.data());
  return RegexSpan{begin, begin + match.size()};
}

}  // namespace shunt::regex
