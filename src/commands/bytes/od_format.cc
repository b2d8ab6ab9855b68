#include "commands/bytes/od_format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text/text.h"
#include "commands/bytes/notation.h"
#include "toolkit/context.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

// Removes the size from the start of `rest`.
std::size_t TakeSize(std::string_view& rest, bool is_float, std::string_view text) {
  const std::string_view names = is_float ? "FDL" : "CSIL";
  const std::size_t smallest = is_float ? sizeof(float) : 1;
  if (!rest.empty() && names.contains(rest.front())) {
    const std::size_t size = smallest << names.find(rest.front());
    rest.remove_prefix(1);
    return size;
  }
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  if (digits.empty()) return is_float ? sizeof(double) : sizeof(int);
  rest.remove_prefix(digits.size());
  const std::optional<std::size_t> size = ParseInteger<std::size_t>(digits);
  if (!size) Die("invalid type string {}", QuoteValue(text));
  if (!std::has_single_bit(*size) || *size < smallest || *size >= smallest << names.size()) {
    Die("invalid type string {};\nthis system doesn't provide a {}-byte {} type", QuoteValue(text),
        *size, is_float ? "floating point" : "integral");
  }
  return *size;
}

// As %g, with no more digits than it takes to tell the number from its neighbours.
template <typename Float>
std::string Shortest(long double wide) {
  using Limits = std::numeric_limits<Float>;
  const auto value = static_cast<Float>(wide);
  std::array<char, 64> text{};
  for (int digits = std::abs(value) < Limits::min() ? 1 : Limits::digits10;; ++digits) {
    char* const end =
        std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
    Float again{};
    std::from_chars(text.data(), end, again);
    if (again == value || digits >= Limits::max_digits10) return {text.data(), end};
  }
}

std::string FloatField(std::string bytes, std::endian order) {
  if (order == std::endian::big) std::reverse(bytes.begin(), bytes.end());
  const long double value = LoadFloat(bytes);
  if (bytes.size() == sizeof(float)) return Shortest<float>(value);
  return bytes.size() == sizeof(double) ? Shortest<double>(value) : Shortest<long double>(value);
}

std::string NamedField(char byte) {
  const auto ascii = static_cast<char>(byte & 0x7f);
  if (ascii == ' ') return "sp";
  if (ascii == '\n') return "nl";
  return IsPrintableByte(ascii) ? std::string{ascii} : std::string(ControlName(ascii));
}

std::string Field(const OdFormat& format, std::string_view bytes, std::endian order) {
  if (format.letter == 'a') return NamedField(bytes.front());
  if (format.letter == 'c') return CharacterNotation(bytes.front());
  if (format.letter == 'f') return FloatField(std::string(bytes), order);
  std::uint64_t value = LoadUnsigned(bytes, order);
  if (format.letter == 'd') return std::to_string(SignExtend(value, format.size));
  if (format.letter == 'u') return std::to_string(value);
  const unsigned bits = format.letter == 'x' ? 4 : 3;
  std::string digits(format.FieldWidth() - 1, '0');
  for (std::size_t i = digits.size(); value != 0; value >>= bits) {
    digits[--i] = "0123456789abcdef"[value & ((1U << bits) - 1)];
  }
  return digits;
}

}  // namespace

void OdFormat::Parse(std::string_view text, std::vector<OdFormat>& formats) {
  for (std::string_view rest = text; !rest.empty();) {
    OdFormat format{rest.front(), 1};
    rest.remove_prefix(1);
    if (std::string_view("dfoux").contains(format.letter)) {
      format.size = TakeSize(rest, format.letter == 'f', text);
    } else if (format.letter != 'a' && format.letter != 'c') {
      Die("invalid character '{}' in type string {}", format.letter, QuoteValue(text));
    }
    format.shows_text = rest.starts_with('z');
    if (format.shows_text) rest.remove_prefix(1);
    formats.push_back(format);
  }
}

std::size_t OdFormat::FieldWidth() const {
  using Widths = std::array<std::size_t, 5>;
  const auto rank = static_cast<std::size_t>(std::countr_zero(size));
  switch (letter) {
    case 'd': return Widths{5, 7, 12, 21}[rank];
    case 'f': return Widths{0, 0, 16, 25, 30}[rank];
    case 'o': return Widths{4, 7, 12, 23}[rank];
    case 'u': return Widths{4, 6, 11, 21}[rank];
    case 'x': return (2 * size) + 1;
    default: return 4;
  }
}

void OdFormat::Write(Output& out, std::string_view block, std::size_t block_size,
                     std::size_t line_width, std::endian order) const {
  const std::size_t fields = block_size / size;
  const std::size_t width = FieldWidth();
  const std::size_t spare = line_width - (fields * width);
  const auto spare_for = [&](std::size_t count) { return spare == 0 ? 0 : spare * count / fields; };
  std::size_t left = fields;
  std::string padded;
  for (std::size_t at = 0; at < block.size(); at += size, --left) {
    std::string_view bytes = block.substr(at, size);
    if (bytes.size() < size) bytes = padded.assign(bytes).append(size - bytes.size(), '\0');
    const std::string text = Field(*this, bytes, order);
    const std::size_t room = width + spare_for(left) - spare_for(left - 1);
    out.Repeat(' ', room > text.size() ? room - text.size() : 1);
    out.Write(text);
  }
  if (!shows_text) return;
  out.Repeat(' ', (left * width) + spare_for(left));
  out.Write("  >");
  for (const char byte : block) out.Put(PrintableOrDot(byte));
  out.Put('<');
}

}  // namespace shunt::commands
