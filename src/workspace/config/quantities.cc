#include "workspace/config/quantities.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::workspace::config {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr Unit kSizeUnits[] = {
    {"B", 1},      {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
    {"kB", 1e3},   {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},    {"K", 0x1p10},
    {"M", 0x1p20}, {"G", 0x1p30},   {"T", 0x1p40},
};
constexpr Unit kTimeUnits[] = {{"ms", 1e-3}, {"s", 1},    {"m", 60},
                               {"min", 60},  {"h", 3600}, {"d", 86400}};

// Sums of sizes, and deadlines in nanoseconds, stay far from overflow.
constexpr double kLargestSize = 0x1p50;
constexpr double kLongestTime = 3650 * 86400.0;

// A number without a unit has the factor 1.
double ReadQuantity(const Value& value, std::span<const Unit> units, std::string_view example) {
  const std::string text = value.Text();
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  const std::string_view unit = TrimSpace({stop, end});
  if (error != std::errc{} || IsAlpha(text.front()) || !std::ranges::all_of(unit, IsAlpha)) {
    value.Reject(fmt::format("expected {}, found '{}'", example, text));
  }
  if (!(number > 0)) value.Reject("must be more than zero");
  if (unit.empty()) return number;
  std::vector<std::string_view> names;
  for (const Unit& known : units) {
    if (ToLower(known.name) == ToLower(unit)) return number * known.factor;
    names.push_back(known.name);
  }
  return number * units[value.Choose("unit", unit, names)].factor;
}

}  // namespace

std::size_t ReadCount(const Value& value) {
  const std::string text = value.Text();
  const std::optional<int> count = ParseInteger<int>(text);
  if (!count) value.Reject(fmt::format("expected a whole number below 2^31, found '{}'", text));
  if (*count <= 0) value.Reject("must be more than zero");
  return *count;
}

std::size_t ReadSize(const Value& value) {
  const double bytes = ReadQuantity(value, kSizeUnits, "a size such as 512MiB");
  if (bytes < 1 || bytes > kLargestSize) value.Reject("must be between 1B and 1024TiB");
  return static_cast<std::size_t>(bytes);
}

std::chrono::duration<double> ReadDuration(const Value& value) {
  const double seconds = ReadQuantity(value, kTimeUnits, "seconds, or a time such as 10m");
  if (seconds > kLongestTime) value.Reject("must be at most 3650d");
  return std::chrono::duration<double>(seconds);
}

}  // namespace shunt::workspace::config
