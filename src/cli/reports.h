#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shunt/results.h"

// Text for people to read.

namespace shunt::cli {

// With control characters spelled out, so that an agent's words cannot steer the terminal.
std::string Printable(std::string_view text);

// The same for each line of `text`, behind `indent`. Tabs stay.
std::string PrintableLines(std::string_view text, std::string_view indent = {});
// A script that an ask shows.
std::string FormatScript(std::string_view path, std::string_view text);
std::string FormatChange(const Change& change);
// Printable, and quoted where the ends of a word would not show.
std::string FormatWords(const std::vector<std::string>& words);
std::string FormatExplanation(const Explanation& explanation);
std::string FormatFindings(const std::vector<Finding>& findings);

}  // namespace shunt::cli
