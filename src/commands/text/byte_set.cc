#include "commands/text/byte_set.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

// A set with its escapes resolved. `plain` has a blank for each escaped byte, which is no syntax.
struct Unescaped {
  std::string bytes;
  std::string plain;
};

char TakeOctal(Context& ctx, std::string_view& text) {
  std::string_view digits =
      text.substr(0, std::min<std::size_t>(text.find_first_not_of("01234567"), 3));
  if (digits.size() == 3 && digits.front() > '3') {
    ctx.Warn(
        "warning: the ambiguous octal escape \\{} is being\n\tinterpreted as the 2-byte sequence "
        "\\0{}, {}",
        digits, digits.substr(0, 2), digits[2]);
    digits.remove_suffix(1);
  }
  text.remove_prefix(digits.size());
  return static_cast<char>(ParseInteger(digits, 8).value_or(0));
}

Unescaped Unescape(Context& ctx, std::string_view text) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  Unescaped set;
  while (!text.empty()) {
    if (text == "\\") ctx.Warn("warning: an unescaped backslash at end of string is not portable");
    const bool is_escape = text.size() > 1 && text.front() == '\\';
    set.plain += is_escape ? ' ' : text.front();
    if (is_escape) text.remove_prefix(1);
    if (is_escape && text.front() >= '0' && text.front() <= '7') {
      set.bytes += TakeOctal(ctx, text);
      continue;
    }
    set.bytes += is_escape && kLetters.contains(text.front())
                     ? kControls[kLetters.find(text.front())]
                     : text.front();
    text.remove_prefix(1);
  }
  return set;
}

std::string Printable(unsigned char byte) {
  return byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte))
                                    : fmt::format("\\{:03o}", byte);
}

// Each of these returns how many bytes it took from the start, which is 0 if it does not apply.
class Parser {
 public:
  explicit Parser(ByteSet& set) : set_(set) {}

  std::size_t Bracket(std::string_view bytes, std::string_view plain) {
    if (plain.size() < 3 || plain.front() != '[') return 0;
    const char mark = plain[1];
    const std::size_t close =
        mark == ':' || mark == '=' ? plain.find(std::string{mark, ']'}, 2) : std::string_view::npos;
    if (close == std::string_view::npos) return Repeat(bytes, plain);
    const std::string_view name = bytes.substr(2, close - 2);
    if (name.empty())
      Die("missing {}",
          mark == ':' ? "character class name '[::]'" : "equivalence class character '[==]'");
    const std::optional<CharClass> which = FindCharClass(name);
    if (mark == ':' && which) {
      AddClass(*which);
    } else if (mark == '=' && name.size() == 1) {
      set_.bytes += name;
      set_.has_equivalence = true;
    } else if (plain[2] == '*' && plain[plain.find_first_not_of("0123456789", 3)] == ']') {
      return Repeat(bytes, plain);
    } else if (mark == ':') {
      Die("invalid character class {}", QuoteValue(name));
    } else {
      Die("{}: equivalence class operand must be a single character", name);
    }
    return close + 2;
  }

  std::size_t Range(std::string_view bytes, std::string_view plain) {
    if (plain.size() < 3 || plain[1] != '-') return 0;
    const auto first = static_cast<unsigned char>(bytes[0]);
    const auto last = static_cast<unsigned char>(bytes[2]);
    if (last < first)
      Die("range-endpoints of '{}-{}' are in reverse collating sequence order", Printable(first),
          Printable(last));
    for (int byte = first; byte <= last; ++byte) set_.bytes += static_cast<char>(byte);
    return 3;
  }

 private:
  std::size_t Repeat(std::string_view bytes, std::string_view plain) {
    const std::size_t close = plain.find(']', 3);
    if (plain[2] != '*' || close == std::string_view::npos ||
        bytes.substr(3, close - 3) != plain.substr(3, close - 3))
      return 0;
    const std::string_view digits = bytes.substr(3, close - 3);
    const auto count =
        digits.empty() ? 0 : ParseInteger<std::size_t>(digits, digits.starts_with('0') ? 8 : 10);
    if (!count) Die("invalid repeat count {} in [c*n] construct", QuoteValue(digits));
    RequireMemory(*count);
    RequireMemory(set_.bytes.size() + *count);
    set_.bytes.append(*count, bytes[1]);
    if (*count == 0) {
      ++set_.fills;
      set_.fill_offset = set_.bytes.size();
      set_.fill_byte = bytes[1];
    }
    return close + 1;
  }

  void AddClass(CharClass which) {
    set_.classes.push_back({set_.bytes.size(), which});
    set_.ends_in_class = true;
    for (char32_t code = 0; code < 0x80; ++code) {
      if (IsInClass(code, which)) set_.bytes += static_cast<char>(code);
    }
  }

  ByteSet& set_;
};

}  // namespace

ByteSet ByteSet::Parse(Context& ctx, std::string_view text) {
  const Unescaped unescaped = Unescape(ctx, text);
  ByteSet set;
  Parser parser(set);
  for (std::size_t at = 0; at < unescaped.bytes.size();) {
    CheckBudget();
    const std::string_view bytes = std::string_view(unescaped.bytes).substr(at);
    const std::string_view plain = std::string_view(unescaped.plain).substr(at);
    set.ends_in_class = false;
    std::size_t taken = parser.Bracket(bytes, plain);
    if (taken == 0) taken = parser.Range(bytes, plain);
    if (taken == 0) set.bytes += bytes.front();
    at += std::max<std::size_t>(taken, 1);
  }
  return set;
}

void ByteSet::Fill(std::size_t size) {
  if (fills == 0 || size <= bytes.size()) return;
  const std::size_t added = size - bytes.size();
  bytes.insert(fill_offset, added, fill_byte);
  for (Class& named : classes) named.offset += named.offset >= fill_offset ? added : 0;
}

}  // namespace shunt::commands
