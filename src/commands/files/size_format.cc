#include "commands/files/size_format.h"

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/context.h"
#include "toolkit/numbers.h"

namespace shunt::commands {
namespace {

std::uint64_t DivideUp(std::uint64_t amount, std::uint64_t unit) {
  return (amount / unit) + (amount % unit != 0 ? 1 : 0);
}

std::expected<SizeFormat, NumberError> Parse(std::string_view text) {
  // It asks for the locale's thousands separator, and C has none.
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text == "human-readable") return SizeFormat::Human();
  if (text == "si") return SizeFormat::Si();
  SizeFormat format{.unit = SHUNT_TRY(ParseCount(text, "eEgGkKmMpPtTyYzZ"))};
  if (format.unit == 0) return std::unexpected(NumberError::kInvalid);
  if (IsAlpha(text.front())) {
    format.suffix = text;
    format.suffix.front() = format.unit == 1000 ? 'k' : static_cast<char>(ToUpper(text.front()));
  }
  return format;
}

}  // namespace

SizeFormat SizeFormat::ParseOrDie(std::string_view text, std::string_view option) {
  const auto format = Parse(text);
  if (format) return *format;
  if (format.error() == NumberError::kTooLarge) Die("{} argument '{}' too large", option, text);
  Die("invalid {}{} argument '{}'", format.error() == NumberError::kBadSuffix ? "suffix in " : "",
      option, text);
}

std::optional<SizeFormat> SizeFormat::FromEnvironment(const Environment& env,
                                                      std::string_view variable) {
  const auto format = Parse(env.Get(variable).value_or(env.Get("BLOCK_SIZE").value_or("")));
  return format ? std::optional(*format) : std::nullopt;
}

SizeFormat SizeFormat::Blocks(const Environment& env) {
  return Parse(env.Get("BLOCKSIZE").value_or(""))
      .value_or(SizeFormat{.unit = env.Get("POSIXLY_CORRECT") ? 512U : 1024U});
}

std::string SizeFormat::Format(std::uint64_t bytes) const {
  if (base == 0 || bytes < base) return std::to_string(DivideUp(bytes, unit)) + suffix;
  std::string_view letters = base == 1000 ? "kMGTPE" : "KMGTPE";
  std::uint64_t power = base;
  for (; DivideUp(bytes, power) >= base; power *= base) letters.remove_prefix(1);
  const std::uint64_t tenths = (bytes / power * 10) + DivideUp(bytes % power * 10, power);
  if (tenths < 100) return fmt::format("{}.{}{}", tenths / 10, tenths % 10, letters.front());
  return fmt::format("{}{}", DivideUp(bytes, power), letters.front());
}

}  // namespace shunt::commands
