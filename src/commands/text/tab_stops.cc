#include "commands/text/tab_stops.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/context.h"
#include "toolkit/quote.h"

namespace shunt::commands {

void TabStops::Add(std::string_view list) {
  char prefix = '\0';
  while (!list.empty()) {
    const char first = list.front();
    if (!IsDigit(first)) {
      if (first == '/' || first == '+') {
        prefix = first;
      } else if (first != ',' && !IsBlank(first)) {
        Die("tab size contains invalid character(s): {}", QuoteValue(list));
      }
      list.remove_prefix(1);
      continue;
    }
    const std::string_view digits = list.substr(0, list.find_first_not_of("0123456789"));
    list.remove_prefix(digits.size());
    if (list.starts_with('/') || list.starts_with('+')) {
      Die("'{}' specifier not at start of number: {}", list.front(), QuoteValue(list));
    }
    const auto value = ParseInteger(digits);
    if (!value) Die("tab stop is too large {}", QuoteValue(digits));
    AddItem(prefix, *value);
  }
}

void TabStops::AddItem(char prefix, std::uint64_t value) {
  if (prefix == '\0') {
    if (value == 0) Die("tab size cannot be 0");
    if (!stops_.empty() && value <= stops_.back()) Die("tab sizes must be ascending");
    stops_.push_back(value);
    return;
  }
  std::uint64_t& step = prefix == '/' ? multiple_ : increment_;
  if (step != 0) Die("'{}' specifier only allowed with the last value", prefix);
  step = value;
  if (multiple_ != 0 && increment_ != 0) Die("'/' specifier is mutually exclusive with '+'");
}

std::optional<std::uint64_t> TabStops::After(std::uint64_t column) const {
  const auto next_multiple = [&](std::uint64_t step, std::uint64_t origin = 0) {
    return column + step - (column - origin) % step;
  };
  if (multiple_ == 0 && increment_ == 0 && stops_.size() < 2) {
    return next_multiple(stops_.empty() ? 8 : stops_[0]);
  }
  const auto stop = std::upper_bound(stops_.begin(), stops_.end(), column);
  if (stop != stops_.end()) return *stop;
  if (multiple_ != 0) return next_multiple(multiple_);
  if (increment_ != 0) return next_multiple(increment_, stops_.empty() ? 0 : stops_.back());
  return std::nullopt;
}

}  // namespace shunt::commands
