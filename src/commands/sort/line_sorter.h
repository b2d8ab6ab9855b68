#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "commands/sort/keys.h"

namespace shunt::commands::sort {

// Lines that compare equal keep their order.
void SortLines(std::vector<std::string_view>& lines, const Ordering& ordering);

// The same, but it gives `use` the lowest lines before it sorts the higher ones. Lines that compare
// equal are in one part.
void SortInParts(std::span<const std::string_view> lines, const Ordering& ordering,
                 const std::function<void(std::span<const std::string_view>)>& use);

}  // namespace shunt::commands::sort
