#include "commands/grep/rg/expression.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/grep/searcher.h"

namespace shunt::commands::rg {
namespace {

constexpr std::string_view kCrlfLineEnd = R"((?!(?<=\r)\n)(?=\r?$))";

// What one pass over the patterns finds out.
struct Survey {
  void Add(std::string_view pattern);
  void AddEscape(char letter, bool in_brackets);

  std::vector<std::string> extended;  // With no marks that only decide where a match lies.
  bool is_posix = true;               // Those match the same lines, as extended expressions.
  bool is_plain = true;               // They have no operator but . ^ and $.
  bool has_capital = false;
  bool has_newline = false;
  bool needs_perl = false;
  bool has_crlf_flag = false;  // To PCRE2 that is an endless recursion.
};

void Survey::AddEscape(char letter, bool in_brackets) {
  has_newline |= letter == 'n' && !in_brackets;
  needs_perl |= IsDigit(letter) || letter == 'K' || letter == 'G';
  const bool is_shared = IsAlnum(letter) ? std::string_view("bwWsS").contains(letter)
                                         : letter != '`' && letter != '\'';
  is_posix &= is_shared && !in_brackets;
}

void Survey::Add(std::string_view pattern) {
  is_plain &= pattern.find_first_of("\\[*+?(){|") == std::string_view::npos;
  has_crlf_flag |= pattern.starts_with("(?R)");
  std::string& plain = extended.emplace_back();
  bool in_brackets = false;
  bool in_interval = false;
  while (!pattern.empty()) {
    const auto starts = [&](auto... texts) { return (pattern.starts_with(texts) || ...); };
    const Rune rune = DecodeRune(pattern);
    std::size_t size = rune.size;
    std::size_t dropped = 0;
    if (starts("\\b{", "\\p{", "\\P{", "\\x{", "(?P<")) {
      is_posix = false;
      size = std::min(pattern.find_first_of("}>"), pattern.size());
    } else if (starts('\\') && pattern.size() > 1) {
      AddEscape(pattern[1], in_brackets);
      size = 2;
    } else if (in_brackets) {
      is_posix &= !starts('[');
      in_brackets = !starts(']');
    } else if (starts('[')) {
      in_brackets = true;
      size = starts("[^]") ? 3 : starts("[]") ? 2 : 1;
    } else if (starts("(?:", "+?") || (in_interval && starts("}?"))) {
      dropped = starts('(') ? 2 : 1;
    } else {
      needs_perl |= starts("(?=", "(?!", "(?<=", "(?<!", "(?<*", "(*");
      is_posix &= !starts("(?", "(*", "*+", "++", "?+", "}+", "{,");
    }
    in_interval = starts('{') ? !in_brackets : in_interval && (IsDigit(pattern[0]) || starts(','));
    has_capital |= rune.valid && IsInClass(rune.code, CharClass::kUpper);
    plain += pattern.substr(0, size);
    pattern.remove_prefix(size + dropped);
  }
}

// In ripgrep, a class such as [:alpha:] holds only ASCII. Empty if `pattern` starts with none.
std::string TakeAsciiClass(std::string_view& pattern) {
  const std::size_t end =
      pattern.starts_with("[:") ? pattern.find(":]", 2) : std::string_view::npos;
  const std::optional<CharClass> known =
      end == std::string_view::npos ? std::nullopt : FindCharClass(pattern.substr(2, end - 2));
  std::string members;
  for (unsigned code = 0; known && code < 0x80; ++code) {
    if (IsInClass(code, *known)) members += fmt::format("\\x{:02x}", code);
  }
  if (known) pattern.remove_prefix(end + 2);
  return members;
}

// To PCRE2, a bare \p{Han} also means what that script shares with others, such as 。
std::string TakeScript(std::string_view& pattern) {
  const std::size_t end = pattern.starts_with("\\p{") || pattern.starts_with("\\P{")
                              ? pattern.find('}')
                              : std::string_view::npos;
  if (end == std::string_view::npos) return {};
  std::string script = fmt::format("{}sc={}}}", pattern.substr(0, 3), pattern.substr(3, end - 3));
  if (!Regex::Compile(script, {.syntax = RegexSyntax::kPerl})) return {};
  pattern.remove_prefix(end + 1);
  return script;
}

// PCRE2's spelling of an escape that it lacks, or reads otherwise. Empty for any other start.
std::string TakeOwnEscape(std::string_view& pattern, bool in_brackets) {
  static constexpr auto kSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {R"(\<)", R"(\b(?=\w))"},
      {R"(\>)", R"(\b(?<=\w))"},
      {R"(\b{start})", R"(\b(?=\w))"},
      {R"(\b{end})", R"(\b(?<=\w))"},
      {R"(\b{start-half})", R"((?<!\w))"},
      {R"(\b{end-half})", R"((?!\w))"},
      {R"(\v)", R"(\x0b)"},
      {R"(\u{)", R"(\x{)"},
      {R"(\U{)", R"(\x{)"},
  });
  for (const auto& [own, perl] : kSpellings) {
    if (!pattern.starts_with(own) || (in_brackets && !perl.starts_with("\\x"))) continue;
    pattern.remove_prefix(own.size());
    return std::string(perl);
  }
  if (std::string script = TakeScript(pattern); !script.empty()) return script;
  const std::size_t digits = pattern.starts_with("\\u") ? 4 : pattern.starts_with("\\U") ? 8 : 0;
  if (digits == 0 || pattern.size() < 2 + digits) return {};
  const std::string_view escape = std::exchange(pattern, pattern.substr(2 + digits));
  return fmt::format("\\x{{{}}}", escape.substr(2, digits));
}

// Whether a dot matches a newline, after the flags of the group that `rest` is the inside of.
bool ApplyDotFlag(std::string_view rest, bool is_any) {
  if (!rest.starts_with('?')) return is_any;
  const std::string_view flags = rest.substr(0, rest.find_first_not_of("imsxuUR-", 1));
  return flags.contains('s') ? flags.find('s') < flags.find('-') : is_any;
}

std::string ToPerl(std::string_view pattern, const Args& args) {
  std::string perl = args.multiline && args.dot_matches_newline ? "(?s)" : "";
  if (args.fixed) AppendRegexEscaped(perl, pattern);
  std::vector<bool> dot_is_any{args.dot_matches_newline};  // For each open group.
  for (bool in_brackets = false; !args.fixed && !pattern.empty();) {
    if (const std::string members = in_brackets && !args.perl ? TakeAsciiClass(pattern) : "";
        !members.empty()) {
      perl += members;
      continue;
    }
    if (const std::string escape = args.perl ? "" : TakeOwnEscape(pattern, in_brackets);
        !escape.empty()) {
      perl += escape;
      continue;
    }
    const std::string_view token = pattern.substr(0, pattern.starts_with('\\') ? 2 : 1);
    pattern.remove_prefix(token.size());
    if (token == "[" || token == "]") in_brackets = token == "[";
    if (in_brackets || !args.crlf || !args.multiline) {
      perl += token;
      continue;
    }
    if (token == "(") {
      const bool is_any = ApplyDotFlag(pattern, dot_is_any.back());
      // (?s) lasts beyond its own parentheses.
      if (pattern.find(')') < pattern.find(':')) dot_is_any.back() = is_any;
      dot_is_any.push_back(is_any);
    }
    if (token == ")" && dot_is_any.size() > 1) dot_is_any.pop_back();
    perl += token == "$" ? kCrlfLineEnd : token == "." && !dot_is_any.back() ? "[^\\r\\n]" : token;
  }
  return perl;
}

// Whether `perl` has an anchor, or an item that matches a newline.
bool HeedsNewlines(std::string_view perl) {
  const auto compile = [](std::string_view pattern) {
    const std::string text(pattern);
    return Regex::CompileAny({&text, 1}, {.syntax = RegexSyntax::kPerl,
                                          .newlines = RegexNewlines::kMultiline,
                                          .unicode_rules = true});
  };
  const Regex items = *compile(R"(\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]])*+\]|)"
                               R"(\\[pPx]\{[^}]*\}|\\x..|\\[pP]?.|\(\?[a-zA-Z]*s|[.^$\n])");
  bool dot_is_any = false;
  bool heeds = false;
  ForEachMatch(items, perl, [&](RegexSpan span) {
    if (heeds) return;
    const std::string_view item = span.In(perl);
    if (item.starts_with('(')) {
      dot_is_any = true;
    } else if (item == "." || item == "^" || item == "$" || item == "\\A" || item == "\\z") {
      heeds = item != "." || dot_is_any;
    } else if (const Expected<Regex> one = compile(item)) {
      heeds = one->Search("\n", 0).value_or(RegexSpan{0, 0}).size() == 1;
    }
  });
  return heeds;
}

// Else ripgrep searches line by line also under -U, which shows in its counts and columns.
bool SpansLines(std::span<const std::string> perl, const Args& args) {
  if (!args.multiline || args.perl || args.whole_line) return args.multiline;
  return std::ranges::any_of(perl, [&](const std::string& pattern) {
    return args.fixed ? pattern.contains('\n') : HeedsNewlines(pattern);
  });
}

bool IsNameCharacter(char c) { return IsAlnum(c) || c == '_'; }

}  // namespace

Expression Expression::Compile(Context& ctx, const Args& args) {
  MemoryCharge charge;
  std::vector<std::string> patterns = ReadPatterns(ctx, args, charge, /*drops_returns=*/true);
  constexpr std::string_view kAnyCase = "(?i)";
  const bool asks_any_case =
      !args.fixed && patterns.size() == 1 && patterns.front().starts_with(kAnyCase);
  if (asks_any_case) patterns.front().erase(0, kAnyCase.size());
  Survey survey;
  std::vector<std::string> perl;
  for (const std::string& pattern : patterns) {
    perl.push_back(ToPerl(pattern, args));
    survey.Add(args.fixed ? perl.back() : pattern);
  }
  if (survey.needs_perl && !args.perl && !args.chooses_engine)
    Die("regex parse error: look-around and back-references need -P");
  if (survey.has_crlf_flag && !args.perl)
    Die("regex parse error: (?R) is not supported; use --crlf");
  if (survey.has_newline && !args.multiline && !args.perl) {
    Die("the literal \"\\n\" is not allowed in a regex without -U (--multiline)");
  }
  RegexOptions options{.syntax = args.fixed ? RegexSyntax::kFixed : RegexSyntax::kExtended,
                       .ignore_case = asks_any_case || args.letter_case == Case::kIgnored ||
                                      (args.letter_case == Case::kSmart && !survey.has_capital),
                       .newlines = RegexNewlines::kLines,
                       .whole_words = args.whole_words,
                       .whole_line = args.whole_line,
                       .bytes = args.ascii,
                       .unicode_rules = !args.ascii};
  const bool spans_lines = SpansLines(perl, args) || (args.multiline && survey.needs_perl);
  const auto posix = survey.is_posix && !args.perl && !spans_lines
                         ? Regex::CompileAny(args.fixed ? patterns : survey.extended, options)
                         : Fail("");
  // Only PCRE2 takes the first alternative, but a long list takes it long to compile.
  if (posix && (args.fixed || survey.is_plain) && !args.needs_matches()) return {*posix, *posix};
  options.syntax = RegexSyntax::kPerl;
  options.is_ripgreps_own = !args.perl && !survey.needs_perl;
  if (spans_lines && args.crlf && std::exchange(options.whole_line, false)) {
    for (std::string& pattern : perl) pattern = fmt::format("^(?:{}){}", pattern, kCrlfLineEnd);
  }
  options.newlines = spans_lines ? RegexNewlines::kMultiline : RegexNewlines::kLines;
  const auto regex = Regex::CompileAny(perl, options);
  if (!regex) Die("regex parse error: {}", regex.error().message);
  Expression expression{*regex, posix.value_or(*regex), spans_lines};
  options.is_open_ended = true;
  if (spans_lines && options.is_ripgreps_own)
    expression.open_ended = *Regex::CompileAny(perl, options);
  return expression;
}

void Expression::Expand(std::string_view replacement, std::string_view text, std::size_t from,
                        RegexSpan match, std::string& out) const {
  std::vector<RegexSpan> groups;
  // \K can move a match's start, so the search may have to begin earlier.
  bool found = !replacement.contains('$') ||
               (matches.Search(text, match.begin, groups) && groups.front().end == match.end);
  while (!found && matches.Search(text, from, groups)) {
    found = groups.front().end >= match.end;
    from = std::max(groups.front().end, from + 1);
  }
  for (std::size_t dollar = 0; (dollar = replacement.find('$')) != std::string_view::npos;) {
    out += replacement.substr(0, dollar);
    replacement.remove_prefix(dollar + 1);
    const bool braced = replacement.starts_with('{');
    const std::string_view rest = replacement.substr(braced ? 1 : 0);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, IsNameCharacter));
    if (name.empty() || (braced && !rest.substr(name.size()).starts_with('}'))) {
      out += '$';
      if (replacement.starts_with('$')) replacement.remove_prefix(1);
      continue;
    }
    replacement.remove_prefix(name.size() + (braced ? 2 : 0));
    const auto index =
        IsDigit(name.front()) ? ParseInteger<std::size_t>(name) : matches.FindGroup(name);
    if (index && *index < groups.size()) out += groups[*index].In(text);
    RequireMemory(out.size());
  }
  out += replacement;
}

}  // namespace shunt::commands::rg
