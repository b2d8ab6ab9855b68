#include "base/regex/bracket.h"

namespace shunt::regex {
namespace {

constexpr const char* kUnmatched = "Unmatched [, [^, [:, [., or [=";
constexpr const char* kBadRange = "Invalid range end";
constexpr const char* kBadCollation = "Invalid collation character";

// Takes "[:name:]" and its like, and returns the name.
std::string_view TakeName(std::string_view& rest) {
  const std::size_t end = rest.find(std::string{rest[1], ']'}, 2);
  if (end == std::string_view::npos) throw SyntaxError{kUnmatched};
  const std::string_view name = rest.substr(2, end - 2);
  rest.remove_prefix(end + 2);
  return name;
}

Rune TakeMember(std::string_view& rest, const RegexOptions& options) {
  if (rest.starts_with("[.") || rest.starts_with("[=")) {
    std::string_view name = TakeName(rest);
    if (name.empty()) throw SyntaxError{kBadCollation};
    const Rune rune = TakeRune(name, options);
    if (!name.empty()) throw SyntaxError{kBadCollation};
    return rune;
  }
  if (options.syntax == RegexSyntax::kAwk && rest.starts_with('\\')) rest.remove_prefix(1);
  if (rest.empty()) throw SyntaxError{kUnmatched};
  return TakeRune(rest, options);
}

bool StartsRange(std::string_view rest) {
  return rest.size() >= 2 && rest[0] == '-' && rest[1] != ']';
}

void AddClass(CharSet& set, std::string_view name, const RegexOptions& options) {
  const bool any_case = options.ignore_case && (name == "upper" || name == "lower");
  const std::optional<CharClass> char_class = FindCharClass(any_case ? "alpha" : name);
  if (!char_class) throw SyntaxError{"Invalid character class name"};
  set.AddClass(*char_class);
}

void AddRange(CharSet& set, std::string_view& rest, const RegexOptions& options) {
  const Rune first = TakeMember(rest, options);
  Rune last = first;
  if (StartsRange(rest)) {
    rest.remove_prefix(1);
    if (rest.starts_with("[:") || rest.starts_with("[=")) throw SyntaxError{kBadRange};
    last = TakeMember(rest, options);
  }
  if (last.code < first.code) throw SyntaxError{kBadRange};
  if (last.size > 1 && !first.valid) throw SyntaxError{kBadCollation};
  if (last.valid) return set.AddCharacters(first.code, last.code);
  set.AddBytes(first.code, last.code);
}

// grep and sed refuse "[:space:]", which is nearly always a slip.
bool IsBareClass(std::string_view members, const RegexOptions& options) {
  const bool refuses = options.sed_escapes || options.syntax == RegexSyntax::kGrepBasic ||
                       options.syntax == RegexSyntax::kGrepExtended;
  return refuses && members.starts_with(':') && members.ends_with(':') &&
         members.find_first_not_of(':') != std::string_view::npos &&
         members.find_first_of("-[") == std::string_view::npos;
}

}  // namespace

Rune TakeRune(std::string_view& rest, const RegexOptions& options) {
  const auto byte = static_cast<unsigned char>(rest.front());
  const Rune rune = options.bytes ? Rune{byte, 1, byte < 0x80} : DecodeRune(rest);
  rest.remove_prefix(rune.size);
  return rune;
}

CharSet TakeBracket(std::string_view& rest, const RegexOptions& options) {
  const bool negated = rest.starts_with('^');
  if (negated) rest.remove_prefix(1);
  if (rest.empty()) throw SyntaxError{"Invalid regular expression"};
  const char* const start = rest.data();
  CharSet set;
  do {
    if (rest.empty()) throw SyntaxError{kUnmatched};
    if (rest.starts_with("[:")) {
      AddClass(set, TakeName(rest), options);
    } else {
      AddRange(set, rest, options);
    }
    if (StartsRange(rest) && options.syntax != RegexSyntax::kAwk) throw SyntaxError{kBadRange};
  } while (!rest.starts_with(']'));
  if (IsBareClass({start, rest.data()}, options)) {
    throw SyntaxError{"character class syntax is [[:space:]], not [:space:]"};
  }
  rest.remove_prefix(1);
  set.Finish(negated, options);
  if (negated && options.newlines != RegexNewlines::kOrdinary) set.RemoveNewline();
  return set;
}

}  // namespace shunt::regex
