// The operators of ${ } that take a pattern.
#include "base/text/unicode.h"
#include "shell/expand/expand.h"
#include "shell/expand/operators.h"
#include "shell/expand/patterns.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

using Op = syntax::ParameterOp;

std::string_view Remove(const Pattern& pattern, Op op, std::string_view text) {
  const bool is_long = op == Op::kRemoveLongPrefix || op == Op::kRemoveLongSuffix;
  const Pattern::Length length = is_long ? Pattern::Length::kLongest : Pattern::Length::kShortest;
  if (op == Op::kRemoveShortPrefix || op == Op::kRemoveLongPrefix) {
    return text.substr(pattern.MatchPrefix(text, length).value_or(0));
  }
  return text.substr(0, text.size() - pattern.MatchSuffix(text, length).value_or(0));
}

class Replacer {
 public:
  Replacer(Op op, const Pattern& pattern, std::string_view replacement, bool expands_match)
      : op_(op),
        pattern_(pattern),
        replacement_(replacement),
        refers_to_match_(expands_match && replacement.find_first_of("\\&") != std::string::npos) {}

  std::string operator()(std::string_view text) {
    std::string result;
    size_t done = 0;
    do {
      const std::optional<Pattern::Span> match = Find(text, done);
      if (!match.has_value()) break;
      Append(result, text.substr(done, match->begin - done));
      AppendReplacement(result, text.substr(match->begin, match->end - match->begin));
      done = match->end;
      if (match->begin == done && done < text.size()) {
        const size_t size = DecodeRune(text.substr(done)).size;
        Append(result, text.substr(done, size));
        done += size;
      }
    } while (op_ == Op::kReplaceAll && done < text.size());
    return result += text.substr(done);
  }

 private:
  std::optional<Pattern::Span> Find(std::string_view text, size_t from) const {
    if (op_ == Op::kReplacePrefix) {
      const std::optional<size_t> size = pattern_.MatchPrefix(text, Pattern::Length::kLongest);
      return size.has_value() ? std::optional(Pattern::Span{0, *size}) : std::nullopt;
    }
    if (op_ == Op::kReplaceSuffix) {
      const std::optional<size_t> size = pattern_.MatchSuffix(text, Pattern::Length::kLongest);
      if (!size.has_value()) return std::nullopt;
      return Pattern::Span{text.size() - *size, text.size()};
    }
    if (pattern_.empty()) return std::nullopt;
    return pattern_.Search(text, from);
  }

  void Append(std::string& result, std::string_view text) {
    charge_.Add(text.size() + 1);
    result += text;
  }

  void AppendReplacement(std::string& result, std::string_view match) {
    if (!refers_to_match_) return Append(result, replacement_);
    for (std::string_view rest = replacement_; !rest.empty(); rest.remove_prefix(1)) {
      const bool is_escape = rest.starts_with("\\&") || rest.starts_with("\\\\");
      if (is_escape) rest.remove_prefix(1);
      Append(result, !is_escape && rest.front() == '&' ? match : rest.substr(0, 1));
    }
  }

  Op op_;
  const Pattern& pattern_;
  std::string_view replacement_;
  bool refers_to_match_;
  LazyCharge charge_;
};

char32_t ChangeCase(Op op, char32_t code) {
  if (op == Op::kLowerFirst || op == Op::kLowerAll) return ToLower(code);
  const bool toggles = op == Op::kToggleFirst || op == Op::kToggleAll;
  return toggles && ToUpper(code) == code ? ToLower(code) : ToUpper(code);
}

std::string ChangeCase(const Pattern& pattern, Op op, std::string_view text) {
  const bool is_all = op == Op::kUpperAll || op == Op::kLowerAll || op == Op::kToggleAll;
  std::string result;
  result.reserve(text.size());
  while (!text.empty() && (is_all || result.empty())) {
    if (text.size() % 4096 < 4) CheckBudget();
    const Rune rune = DecodeRune(text);
    const std::string_view bytes = text.substr(0, rune.size);
    if (rune.valid && (pattern.empty() || pattern.Matches(bytes))) {
      AppendRune(result, ChangeCase(op, rune.code));
    } else {
      result += bytes;
    }
    text.remove_prefix(rune.size);
  }
  return result += text;
}

bool Replaces(Op op) { return op >= Op::kReplaceFirst && op <= Op::kReplaceSuffix; }

// To replace with a pattern of fixed length, bash first counts its characters. It takes [^] for a
// whole bracket, and so never tries the right length.
bool IsMiscounted(std::string_view pattern) {
  const size_t at = std::min(pattern.find("[^]"), pattern.find("[!]"));
  return at != std::string_view::npos && !pattern.substr(0, at).ends_with('\\') &&
         pattern.substr(at + 3).contains(']') &&
         pattern.find_first_of("*(") == std::string_view::npos;
}

void Apply(Shell& shell, Op op, std::string_view pattern_text, std::string_view replacement,
           Value& value) {
  const Options& options = shell.options;
  const Pattern pattern = CompilePattern(
      shell, pattern_text,
      {.extended = options.extglob, .ignore_case = Replaces(op) && options.nocasematch});
  if (Replaces(op)) {
    ChangeEach(value, Replacer(op, pattern, replacement, options.patsub_replacement));
  } else if (op >= Op::kRemoveShortPrefix && op <= Op::kRemoveLongSuffix) {
    ChangeEach(value,
               [&](std::string_view text) { return std::string(Remove(pattern, op, text)); });
  } else {
    ChangeEach(value, [&](std::string_view text) { return ChangeCase(pattern, op, text); });
  }
}

}  // namespace

void ApplyPatternOperator(Shell& shell, const syntax::Parameter& parameter, Value& value) {
  if (!value.is_set) return;
  Op op = parameter.op;
  std::string pattern = ExpandToPattern(shell, *parameter.operand);
  // An unquoted expansion can supply the anchor.
  if (op == Op::kReplaceFirst && (pattern.starts_with('#') || pattern.starts_with('%')) &&
      parameter.operand->text.starts_with('$') && !parameter.operand->text.starts_with("$'")) {
    op = pattern.front() == '#' ? Op::kReplacePrefix : Op::kReplaceSuffix;
    pattern.erase(0, 1);
  }
  const auto reader =
      shell.options.patsub_replacement ? Fields::Reader::kReplacement : Fields::Reader::kNone;
  const std::string replacement =
      Replaces(op) ? ExpandFor(shell, *parameter.replacement, reader) : "";
  if (Replaces(op) && IsMiscounted(pattern)) return;
  if ((value.list == 0 && value.text.IsAscii()) || !UsesBytes(shell)) {
    return Apply(shell, op, pattern, replacement, value);
  }
  ChangeEach(value, Widen);
  Apply(shell, op, Widen(pattern), Widen(replacement), value);
  ChangeEach(value, Narrow);
}

}  // namespace shunt::shell
