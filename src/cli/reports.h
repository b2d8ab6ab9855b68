#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shunt/results.h"

// Text for people to read.

namespace shunt::cli {

// With control characters spelled out, so that an agent's words cannot steer the terminal.
std::string Printable(std::string_view text);

std::string FormatExplanation(const Explanation& explanation);
std::string FormatFindings(const std::vector<Finding>& findings);

}  // namespace shunt::cli
