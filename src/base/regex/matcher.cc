#include "base/regex/matcher.h"

#include "base/tasks/budget.h"
#include "base/text/scan.h"

namespace shunt::regex {

std::optional<RegexSpan> Matcher::FindLine(std::string_view lines, std::size_t from,
                                           char delimiter) const {
  while (from < lines.size()) {
    bool is_certain = false;
    const std::size_t hit = FindCandidate(lines, from, delimiter, is_certain);
    if (hit == std::string_view::npos) break;
    const std::size_t begin = from + (FindLastByte(lines.substr(from, hit - from), delimiter) + 1);
    if (begin == lines.size()) break;  // No line follows the last delimiter.
    const RegexSpan line{begin, std::min(lines.find(delimiter, hit), lines.size())};
    if (is_certain || Contains(line.In(lines))) return line;
    CheckBudget();
    from = line.end + 1;
  }
  return std::nullopt;
}

std::size_t Matcher::FindLines(std::string_view lines, std::size_t from, char delimiter,
                               std::vector<RegexSpan>& found) const {
  const std::optional<RegexSpan> line = FindLine(lines, from, delimiter);
  if (line) found.push_back(*line);
  return line ? std::min(line->end + 1, lines.size()) : lines.size();
}

}  // namespace shunt::regex
