#include "toolkit/numbers.h"

#include <charconv>
#include <clocale>
#include <cstdlib>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/context.h"
#include "toolkit/quote.h"

namespace shunt {
namespace {

// `suffix` is not empty.
std::expected<std::uint64_t, NumberError> Scale(std::uint64_t count, std::string_view suffix) {
  constexpr std::string_view kPowers = "KMGTPEZY";
  const char letter = suffix.front();
  const std::string_view unit = suffix.substr(1);
  const std::size_t power = kPowers.find(static_cast<char>(ToUpper(letter)));
  const bool decimal = unit == "B" || unit == "D";
  if (!unit.empty() && !decimal && unit != "iB") return std::unexpected(NumberError::kBadSuffix);

  std::uint64_t factor = decimal ? 1000 : 1024;
  if (letter == 'b') factor = 512;
  if (letter == 'w') factor = 2;
  if (letter == 'c') factor = 1;
  for (std::size_t left = power == std::string_view::npos ? 1 : power + 1; left > 0; --left) {
    if (__builtin_mul_overflow(count, factor, &count)) {
      return std::unexpected(NumberError::kTooLarge);
    }
  }
  return count;
}

}  // namespace

std::expected<std::uint64_t, NumberError> ParseCount(std::string_view text,
                                                     std::string_view suffixes) {
  const std::size_t whole_size = text.size();
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  if (text.starts_with('+')) text.remove_prefix(1);

  std::uint64_t count = 1;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view suffix = text.substr(stop - text.data());
  const bool known_suffix = !suffix.empty() && suffixes.contains(suffix.front());
  if (error == std::errc::invalid_argument && !(known_suffix && suffix.size() == whole_size)) {
    return std::unexpected(NumberError::kInvalid);
  }
  if (!suffix.empty() && !known_suffix) return std::unexpected(NumberError::kBadSuffix);
  if (error == std::errc::result_out_of_range) return std::unexpected(NumberError::kTooLarge);
  if (suffix.empty()) return count;
  return Scale(count, suffix);
}

std::uint64_t ParseCountOrDie(std::string_view text, std::string_view complaint,
                              std::string_view suffixes, CountRange range) {
  const auto count = ParseCount(text, suffixes);
  if (count && *count >= range.least && *count <= range.most) return *count;
  if (!count && count.error() != NumberError::kTooLarge) Die("{}: {}", complaint, QuoteValue(text));
  const Error reason{.code = count && *count <= INT32_MAX / 2 ? ERANGE : EOVERFLOW};
  Die("{}: {}: {}", complaint, QuoteValue(text), reason.Message());
}

std::optional<long double> TakeFloat(std::string_view& text) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* stop = nullptr;
  const long double value = strtold_l(terminated.c_str(), &stop, kPlain);
  if (stop == terminated.c_str()) return std::nullopt;
  text.remove_prefix(stop - terminated.c_str());
  return value;
}

std::optional<long double> ParseFloat(std::string_view text) {
  const std::optional<long double> value = TakeFloat(text);
  return text.empty() ? value : std::nullopt;
}

}  // namespace shunt
