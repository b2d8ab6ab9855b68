#include "toolkit/printf.h"

#include <algorithm>
#include <charconv>
#include <climits>

#include "base/tasks/budget.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/conversion.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"

namespace shunt {
namespace {

using Place = EscapeRules::Place;

bool TakeIf(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

struct ParsedInteger {
  std::uint64_t value = 0;
  bool out_of_range = false;
};

// As strtoimax(3) or strtoumax(3) in base 0. Leaves `text` alone if it starts with no number.
ParsedInteger TakeInteger(std::string_view& text, bool is_signed) {
  std::string_view rest = text;
  while (!rest.empty() && IsSpace(rest.front())) rest.remove_prefix(1);
  const bool negative = TakeIf(rest, '-');
  if (!negative) TakeIf(rest, '+');
  int base = rest.starts_with('0') ? 8 : 10;
  if (base == 8 && rest.size() > 2 && (rest[1] == 'x' || rest[1] == 'X') &&
      ParseInteger(rest.substr(2, 1), 16)) {
    base = 16;
    rest.remove_prefix(2);
  }
  std::uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(rest.begin(), rest.end(), magnitude, base);
  if (stop == rest.begin()) return {};
  text = {stop, rest.end()};
  const std::uint64_t most = is_signed ? std::uint64_t{INT64_MAX} + (negative ? 1 : 0) : UINT64_MAX;
  if (error != std::errc{} || magnitude > most) return {most, true};
  return {negative ? -magnitude : magnitude};
}

// GNU refuses the combinations that C leaves undefined.
bool IsDefinedByC(const Conversion& conversion) {
  const auto is_any = [&](std::string_view letters) { return letters.contains(conversion.letter); };
  return is_any("aAcdeEfFgGiosuxX") && !(conversion.grouped && is_any("aAceEosxX")) &&
         !(conversion.alternate && is_any("cdisu")) && !(conversion.zero_padded && is_any("cs")) &&
         !(conversion.precision && is_any("c"));
}

class Formatter {
 public:
  Formatter(Output& out, std::span<const std::string> arguments, Dialect dialect, PrintfHost& host)
      : out_(out), arguments_(arguments), dialect_(dialect), host_(host) {}

  int Run(std::string_view format) {
    do {
      rest_ = format;
      written_ = 0;
      while (!rest_.empty() && !done_) WritePiece();
    } while (!done_ && next_ > 0 && next_ < arguments_.size());
    if (!done_ && !is_bash() && next_ < arguments_.size()) {
      host_.Warn("warning: ignoring excess arguments, starting with " + QuoteValue(NextArgument()));
    }
    return status_;
  }

 private:
  bool is_bash() const { return dialect_ == Dialect::kBash; }

  std::string_view NextArgument() {
    return next_ < arguments_.size() ? std::string_view(arguments_[next_++]) : std::string_view();
  }

  void Complain(std::string_view message) {
    host_.Warn(message);
    status_ = 1;
  }

  void GiveUp(std::string_view message) {
    Complain(message);
    done_ = true;
  }

  void WritePiece() {
    CheckBudget();
    if (TakeIf(rest_, '%')) return WriteDirective();
    if (TakeIf(rest_, '\\')) {
      Decoded decoded;
      DecodeEscape(rest_,
                   {dialect_, Place::kFormat,
                    (rest_.starts_with('u') || rest_.starts_with('U')) && host_.UsesBytes()},
                   decoded);
      return WriteDecoded({}, decoded);
    }
    const auto is_special = [](char c) { return c == '%' || c == '\\'; };
    const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, is_special));
    rest_.remove_prefix(text.size());
    Write({}, text);
  }

  void Write(const Conversion& conversion, std::string_view text) {
    written_ += WriteString(out_, conversion, text);
  }

  void WriteDecoded(const Conversion& conversion, const Decoded& decoded) {
    if (is_bash() && !decoded.problem.empty()) host_.Warn(decoded.problem);
    Write(conversion, decoded.bytes);
    if (!is_bash() && !decoded.problem.empty()) GiveUp(decoded.problem);
    if (!decoded.stopped) return;
    done_ = true;
    status_ = 0;
  }

  void WriteDirective() {
    const char* const start = rest_.data() - 1;
    if (TakeIf(rest_, '%')) return Write({}, "%");
    const bool is_bare = rest_.starts_with('b') || rest_.starts_with('q');
    Conversion conversion = TakeModifiers();
    if (done_) return;
    const bool has_letter = !rest_.empty();
    conversion.letter = has_letter ? rest_.front() : '\0';
    if (has_letter) rest_.remove_prefix(1);
    const std::string_view directive(start, rest_.data());
    if (!is_bash() && !is_bare && !IsDefinedByC(conversion)) {
      return GiveUp(fmt::format("{}: invalid conversion specification", directive));
    }
    if (!has_letter) return GiveUp(fmt::format("`{}': missing format character", directive));
    if (conversion.letter == '(') return WriteTime(conversion, directive);
    Convert(conversion);
  }

  Conversion TakeModifiers() {
    Conversion conversion;
    while (!rest_.empty() && conversion.AddFlag(rest_.front())) rest_.remove_prefix(1);
    const std::int64_t width = TakeSize("field width");
    conversion.left_aligned |= width < 0;
    conversion.width = std::abs(width);
    if (TakeIf(rest_, '.')) {
      const std::int64_t precision = TakeSize("precision");
      if (precision >= 0) conversion.precision = precision;
    }
    rest_.remove_prefix(std::min(rest_.find_first_not_of("hjlLtz"), rest_.size()));
    return conversion;
  }

  std::int64_t TakeSize(std::string_view what) {
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, IsDigit));
    rest_.remove_prefix(digits.size());
    if (digits.empty() && !TakeIf(rest_, '*')) return 0;
    const std::string_view word = digits.empty() ? NextArgument() : digits;
    const std::int64_t size = digits.empty() ? static_cast<std::int64_t>(ToInteger(word, true))
                                             : ParseInteger(digits).value_or(INT64_MAX);
    if (size >= INT_MIN && size <= INT_MAX) return size;
    GiveUp(fmt::format("invalid {}: {}", what, QuoteValue(word)));
    return 0;
  }

  void Convert(Conversion& conversion) {
    const char letter = conversion.letter;
    if (letter == 's') return Write(conversion, NextArgument());
    if (std::string_view("diouxX").contains(letter)) {
      const bool is_signed = letter == 'd' || letter == 'i';
      written_ += WriteInteger(out_, conversion, ToInteger(NextArgument(), is_signed));
    } else if (std::string_view("aAeEfFgG").contains(letter)) {
      written_ += WriteFloat(out_, conversion, ToFloat(NextArgument()));
    } else if (letter == 'c') {
      const std::string_view word = NextArgument();
      conversion.precision.reset();
      Write(conversion, word.empty() ? std::string_view("\0", 1) : word.substr(0, 1));
    } else if (letter == 'b') {
      WriteDecoded(conversion,
                   DecodeEscapes(NextArgument(), {dialect_, Place::kArgument, host_.UsesBytes()}));
    } else if (letter == 'q') {
      if (is_bash() || next_ < arguments_.size()) Write(conversion, host_.Quote(NextArgument()));
    } else if (letter == 'Q') {
      const std::size_t most = std::exchange(conversion.precision, {}).value_or(SIZE_MAX);
      Write(conversion, host_.Quote(NextArgument().substr(0, most)));
    } else if (letter == 'n') {
      const std::string_view name = NextArgument();
      done_ = !name.empty() && !host_.StoreCount(name, written_);
      if (done_) status_ = 1;
    } else {
      GiveUp(fmt::format("`{}': invalid format character", letter));
    }
  }

  // What follows "%(" is FORMAT)T. Parentheses may nest in FORMAT.
  void WriteTime(const Conversion& conversion, std::string_view directive) {
    std::size_t end = 0;
    for (int depth = 1; end < rest_.size(); ++end) {
      if (rest_[end] == '(') ++depth;
      if (rest_[end] == ')' && --depth == 0) break;
    }
    const std::string_view letter = rest_.substr(std::min(end + 1, rest_.size()), 1);
    if (letter != "T") {
      host_.Warn(fmt::format("warning: `{}': invalid time format specification", letter));
      return Write({}, directive);
    }
    const std::int64_t time =
        next_ < arguments_.size() ? static_cast<std::int64_t>(ToInteger(NextArgument(), true)) : -1;
    Write(conversion, host_.FormatTime(end == 0 ? "%X" : rest_.substr(0, end), time));
    rest_.remove_prefix(end + 2);
  }

  // A word that starts with a quote stands for the code of its next character.
  std::optional<std::uint64_t> ToCharacterCode(std::string_view word) {
    if (!TakeIf(word, '\'') && !TakeIf(word, '"')) return std::nullopt;
    if (word.empty()) return is_bash() ? std::optional(0) : std::nullopt;
    const Rune rune = DecodeRune(host_.UsesBytes() ? word.substr(0, 1) : word);
    if (!is_bash() && word.size() > rune.size) {
      host_.Warn(
          fmt::format("warning: {}: character(s) following character constant have been ignored",
                      word.substr(rune.size)));
    }
    return rune.code;
  }

  std::uint64_t ToInteger(std::string_view word, bool is_signed) {
    if (const std::optional<std::uint64_t> code = ToCharacterCode(word)) return *code;
    std::string_view rest = word;
    const ParsedInteger parsed = TakeInteger(rest, is_signed);
    CheckNumber(word, rest, parsed.out_of_range);
    return parsed.value;
  }

  long double ToFloat(std::string_view word) {
    if (const std::optional<std::uint64_t> code = ToCharacterCode(word)) return *code;
    std::string_view rest = word;
    errno = 0;
    const long double value = TakeFloat(rest).value_or(0);
    CheckNumber(word, rest, errno == ERANGE);
    return value;
  }

  void CheckNumber(std::string_view word, std::string_view rest, bool out_of_range) {
    if (rest.empty() && !out_of_range) return;
    const std::string too_large = ErrorText(ERANGE);
    if (!is_bash()) {
      const std::string_view fault = rest.size() == word.size() ? "expected a numeric value"
                                                                : "value not completely converted";
      return Complain(fmt::format("{}: {}", QuoteValue(word), out_of_range ? too_large : fault));
    }
    if (rest.empty()) return host_.Warn(fmt::format("warning: {}: {}", word, too_large));
    const bool is_octal = word.size() > 1 && word[0] == '0' && IsDigit(word[1]);
    const std::string_view base = word.starts_with("0x") ? "hex " : is_octal ? "octal " : "";
    Complain(fmt::format("{}: invalid {}number", word, base));
  }

  Output& out_;
  const std::span<const std::string> arguments_;
  const Dialect dialect_;
  PrintfHost& host_;
  std::string_view rest_;  // Of the format.
  std::size_t next_ = 0;
  std::uint64_t written_ = 0;  // In this pass over the format.
  int status_ = 0;
  bool done_ = false;
};

}  // namespace

int WritePrintf(Output& out, std::string_view format, std::span<const std::string> arguments,
                Dialect dialect, PrintfHost& host) {
  return Formatter(out, arguments, dialect, host).Run(format);
}

}  // namespace shunt
