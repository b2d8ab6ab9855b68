#include "base/regex/perl_words.h"

#include <fmt/core.h>

#include <algorithm>

namespace shunt::regex {
namespace {

constexpr std::string_view kMembers = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200c}\x{200d})";

std::size_t SizeOfToken(std::string_view rest, bool in_brackets) {
  const auto up_to = [rest](std::string_view end) {
    return std::min(rest.find(end, 2), rest.size()) + end.size();
  };
  if (rest.starts_with("\\Q")) return up_to("\\E");
  if (in_brackets && rest.starts_with("[:") && rest.contains(":]")) return up_to(":]");
  if (rest.starts_with("\\c") || (!in_brackets && rest.starts_with("[^]"))) return 3;
  return rest.starts_with('\\') || (!in_brackets && rest.starts_with("[]")) ? 2 : 1;
}

}  // namespace

std::string WithUnicodeWords(std::string_view pattern) {
  std::string spelled;
  for (bool in_brackets = false; !pattern.empty();) {
    const std::string_view token = pattern.substr(0, SizeOfToken(pattern, in_brackets));
    pattern.remove_prefix(token.size());
    if (in_brackets) {
      spelled += token == "\\w" ? kMembers : token;
    } else if (token == "\\w" || token == "\\W") {
      spelled += fmt::format("[{}{}]", token == "\\W" ? "^" : "", kMembers);
    } else if (token == "\\b") {
      spelled += fmt::format("(?(?<=[{0}])(?![{0}])|(?=[{0}]))", kMembers);
    } else if (token == "\\B") {
      spelled += fmt::format("(?(?<=[{0}])(?=[{0}])|(?![{0}]))", kMembers);
    } else {
      spelled += token;
    }
    in_brackets = in_brackets ? token != "]" : token.starts_with('[');
  }
  return spelled;
}

}  // namespace shunt::regex
