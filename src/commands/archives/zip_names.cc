#include "commands/archives/zip_names.h"

#include <algorithm>

#include "base/tasks/budget.h"

namespace shunt::commands {

NamePatterns::NamePatterns(std::span<const std::string> texts, bool ignore_case)
    : texts_(texts), matched_(texts.size()) {
  for (const std::string& text : texts)
    patterns_.emplace_back(text, PatternOptions{.ignore_case = ignore_case});
}

bool NamePatterns::Match(std::string_view name) {
  bool any = false;
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    CheckBudget();
    if (patterns_[i].Matches(name)) matched_[i] = any = true;
  }
  return any;
}

std::vector<std::string_view> NamePatterns::Unmatched() const {
  std::vector<std::string_view> texts;
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    if (!matched_[i]) texts.emplace_back(texts_[i]);
  }
  return texts;
}

void SpreadLists(std::vector<std::string>& words, std::span<const std::string_view> options) {
  std::vector<std::string> spread;
  std::string option;
  for (std::string& word : words) {
    if (word.starts_with('-') || word == "@") {
      const bool ends_list = word == "@" && !option.empty();
      option = std::ranges::find(options, word) != options.end() ? word : "";
      if (ends_list) continue;
    } else if (!option.empty() && spread.back() != option) {
      spread.push_back(option);
    }
    spread.push_back(std::move(word));
  }
  words = std::move(spread);
}

}  // namespace shunt::commands
