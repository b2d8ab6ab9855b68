#include "commands/awk/format.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/scope_exit.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/awk/fatal.h"
#include "commands/awk/number.h"

namespace shunt::commands::awk {
namespace {

class BufferStream final : public Stream {
 public:
  explicit BufferStream(Buffer& buffer) : buffer_(buffer) {}
  void Write(std::string_view bytes) override { buffer_.Append(bytes); }

 private:
  Buffer& buffer_;
};

void Pad(Buffer& out, const Conversion& conversion, std::string_view text, std::size_t length) {
  if (length >= conversion.width) return out.Append(text);
  if (conversion.left_aligned) out.Append(text);
  out.Repeat(' ', conversion.width - length);
  if (!conversion.left_aligned) out.Append(text);
}

template <char... kLetters>
bool IsOneOf(char letter) {
  return ((letter == kLetters) || ...);
}

bool IsPlain(const Conversion& conversion) {
  return !conversion.plus && !conversion.space && !conversion.alternate && !conversion.zero_padded;
}

// False if the text is long.
template <typename... Args>
bool TryToChars(Buffer& out, const Conversion& conversion, Args... args) {
  std::array<char, 64> digits;
  const auto [end, error] = std::to_chars(digits.data(), digits.data() + digits.size(), args...);
  if (error != std::errc{}) return false;
  Pad(out, conversion, {digits.data(), end}, end - digits.data());
  return true;
}

template <typename Number>
void AppendVia(std::size_t (*write)(Output&, const Conversion&, Number), Buffer& out,
               const Conversion& conversion, std::type_identity_t<Number> number) {
  BufferStream stream(out);
  Output output(stream);
  write(output, conversion, number);
  output.Flush();
}

// For a few decimals of a number that is not near a tie, where one rounded product cannot mislead.
bool TryFewDecimals(Buffer& out, const Conversion& conversion, double number,
                    std::size_t decimals) {
  constexpr std::array kScales{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
  if (decimals >= kScales.size() || std::signbit(number)) return false;
  const double scaled = number * kScales[decimals];
  if (scaled >= 0x1p40) return false;
  auto units = static_cast<std::int64_t>(scaled);
  const double rest = scaled - static_cast<double>(units);
  if (std::abs(rest - 0.5) < 0x1p-10) return false;
  units += rest > 0.5 ? 1 : 0;
  std::array<char, 24> digits;
  char* start = digits.end();
  for (std::size_t place = 0; place <= decimals || units > 0; ++place, units /= 10) {
    if (place == decimals && place > 0) *--start = '.';
    *--start = static_cast<char>('0' + units % 10);
  }
  Pad(out, conversion, {start, digits.end()}, digits.end() - start);
  return true;
}

void AppendFloat(Buffer& out, const Conversion& conversion, double number) {
  if (!std::isfinite(number)) {
    std::string word = std::signbit(number) ? "-" : "+";
    word += std::isnan(number) ? "nan" : "inf";
    return out.Append(conversion.letter < 'a' ? ToUpper(word) : word);
  }
  const char letter = conversion.letter;
  const std::size_t precision = conversion.precision.value_or(6);
  if (IsPlain(conversion) && (letter == 'f' || letter == 'g') && precision < 32) {
    if (letter == 'f' && TryFewDecimals(out, conversion, number, precision)) return;
    const auto style = letter == 'f' ? std::chars_format::fixed : std::chars_format::general;
    if (TryToChars(out, conversion, number, style, static_cast<int>(precision))) return;
  }
  AppendVia(WriteFloat, out, conversion, number);
}

void AppendInteger(Buffer& out, Conversion conversion, double number) {
  const bool is_signed = conversion.letter == 'd' || conversion.letter == 'i';
  if (!(number >= -0x1p63 && number < (is_signed ? 0x1p63 : 0x1p64))) {
    conversion.letter = is_signed ? 'f' : 'g';
    if (is_signed) conversion.precision = 0;
    return AppendFloat(out, conversion, number);
  }
  if (is_signed && IsPlain(conversion) && !conversion.precision) {
    TryToChars(out, conversion, ToInteger(number));
    return;
  }
  AppendVia(WriteInteger, out, conversion,
            number < 0 ? ToInteger(number) : static_cast<std::uint64_t>(number));
}

// Walks through a format and its arguments.
class FormatReader {
 public:
  FormatReader(std::string_view format, std::span<Value* const> arguments)
      : format_(format), arguments_(arguments) {}

  // Copies what precedes the next conversion. False if there is none.
  bool CopyLiteral(Buffer& out) {
    const std::size_t from = at_;
    while (at_ < format_.size() && format_[at_] != '%') ++at_;
    out.Append(format_.substr(from, at_ - from));
    start_ = at_++;
    return start_ < format_.size();
  }

  Conversion ReadConversion() {
    Conversion conversion;
    position_ = ReadPosition();
    while (conversion.AddFlag(Peek())) ++at_;
    const std::int64_t width = ReadAmount();
    conversion.left_aligned |= width < 0;
    conversion.width = std::abs(width);
    if (Peek() == '.') {
      ++at_;
      if (const std::int64_t precision = ReadAmount(); precision >= 0)
        conversion.precision = precision;
    }
    while (IsOneOf<'h', 'l', 'L', 'j', 'z', 't'>(Peek())) ++at_;
    conversion.letter = Peek();
    at_ = std::min(at_ + 1, format_.size());
    return conversion;
  }

  std::string_view spelling() const { return format_.substr(start_, at_ - start_); }
  const Value& TakeArgument() { return Argument(position_); }

 private:
  char Peek() const { return at_ < format_.size() ? format_[at_] : '\0'; }

  std::int64_t ReadDigits() {
    std::int64_t number = 0;
    for (; IsDigit(Peek()); ++at_) number = std::min(number * 10 + (Peek() - '0'), kMostAmount);
    return number;
  }

  // The N of "N$", or 0.
  std::size_t ReadPosition() {
    const std::size_t before = at_;
    const std::int64_t position = ReadDigits();
    const bool found = position > 0 && Peek() == '$';
    at_ = found ? at_ + 1 : before;
    return found ? position : 0;
  }

  std::int64_t ReadAmount() {
    if (Peek() != '*') return ReadDigits();
    ++at_;
    return std::clamp(ToInteger(Argument(ReadPosition()).ToNumber()), -kMostAmount, kMostAmount);
  }

  const Value& Argument(std::size_t position) {
    has_positions_ |= position != 0;
    const std::size_t index = position != 0 ? position - 1 : taken_++;
    if (has_positions_ && taken_ != 0) Fatal("must use `count$' on all formats or none");
    if (index < arguments_.size()) return *arguments_[index];
    Fatal("not enough arguments to satisfy format string\n\t`{}'\n\t{}^ ran out for this one",
          format_, std::string(at_ - 1, ' '));
  }

  static constexpr std::int64_t kMostAmount = std::int64_t{1} << 40;

  const std::string_view format_;
  const std::span<Value* const> arguments_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
  std::size_t taken_ = 0;
  std::size_t position_ = 0;
  bool has_positions_ = false;
};

}  // namespace

std::string_view Formatter::TextOfOther(const Value& value) {
  Buffer& text = recent_[turn_++ % recent_.size()];
  text.Clear();
  AppendOther(text, value, conversion_format);
  return text.view();
}

void Formatter::AppendOther(Buffer& out, const Value& value, std::string_view format) {
  if (!value.is_number()) return value.RequireScalar();
  const double number = value.number();
  if (number == std::trunc(number) || std::isnan(number)) {
    return AppendInteger(out, {.letter = 'd'}, number);
  }
  if (converting_ || format == kDefaultFormat) return AppendFloat(out, {.letter = 'g'}, number);
  converting_ = true;
  const ScopeExit done([this] { converting_ = false; });
  Value copy = value;
  Value* const argument = &copy;
  Printf(out, format, {&argument, 1});
}

void Formatter::Printf(Buffer& out, std::string_view format, std::span<Value* const> arguments) {
  FormatReader reader(format, arguments);
  while (reader.CopyLiteral(out)) {
    const Conversion conversion = reader.ReadConversion();
    if (IsOneOf<'s', 'd', 'f', 'c', 'g', 'i', 'o', 'u', 'x', 'X', 'e', 'E', 'F', 'G', 'a', 'A'>(
            conversion.letter)) {
      Convert(out, conversion, reader.TakeArgument());
    } else {
      out.Append(conversion.letter == '%' ? "%" : reader.spelling());
    }
  }
}

void Formatter::Convert(Buffer& out, Conversion conversion, const Value& value) {
  switch (conversion.letter) {
    case 's': {
      if (value.has_text()) return AppendPadded(out, conversion, value.UseText());
      Buffer text(heap_);
      Append(text, value);
      return AppendPadded(out, conversion, text.view());
    }
    case 'c': conversion.precision = 1; return AppendCharacter(out, conversion, value);
    case 'd':
    case 'i':
    case 'o':
    case 'u':
    case 'x':
    case 'X': return AppendInteger(out, conversion, value.ToNumber());
    default: return AppendFloat(out, conversion, value.ToNumber());
  }
}

void Formatter::AppendPadded(Buffer& out, const Conversion& conversion,
                             std::string_view text) const {
  if (conversion.precision) text = text.substr(0, Offset(text, *conversion.precision));
  Pad(out, conversion, text, conversion.width == 0 ? 0 : Length(text));
}

void Formatter::AppendCharacter(Buffer& out, const Conversion& conversion,
                                const Value& value) const {
  if (!value.IsNumeric() && !value.text().empty())
    return AppendPadded(out, conversion, value.text());
  const std::int64_t code = ToInteger(value.ToNumber());
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  std::string character;
  if (bytes_ || code < 0 || code > 0x10FFFF || is_surrogate) {
    character += static_cast<char>(code);
  } else {
    AppendRune(character, static_cast<char32_t>(code));
  }
  Pad(out, conversion, character, 1);
}

bool Formatter::IsNarrow(const Value& value) const {
  if (bytes_) return true;
  if (!value.has_text()) return false;
  String::Known& known = value.string().is_ascii;
  if (known == String::Known::kNotYet) {
    known = IsAscii(value.text()) ? String::Known::kYes : String::Known::kNo;
  }
  return known == String::Known::kYes;
}

std::size_t Formatter::Length(std::string_view text) const {
  return bytes_ ? text.size() : CountRunes(text);
}

std::size_t Formatter::Offset(std::string_view text, std::size_t index) const {
  return bytes_ ? std::min(index, text.size()) : RuneOffset(text, index);
}

}  // namespace shunt::commands::awk
