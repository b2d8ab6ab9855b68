#include "commands/process/xargs_plan.h"

namespace shunt::commands {

BatchPlanner::BatchPlanner(Context& ctx, ItemReader& items, const BatchRules& rules)
    : ctx_(ctx), items_(items), rules_(rules) {
  for (const std::string& word : rules.command) command_bytes_ += word.size() + 1;
  if (command_bytes_ > rules.most_bytes && !rules.placeholder) {
    Die("cannot fit single argument within argument list size limit");
  }
}

std::optional<BatchPlanner::Words> BatchPlanner::Next() {
  if (rules_.placeholder) return Substitute();
  Words words = rules_.command;
  const bool needs_a_run = std::exchange(is_first_, false) && rules_.runs_if_empty;
  try {
    if (!failed_) Gather(words);
  } catch (const CommandError& error) {
    if (rules_.must_fit) throw;
    ctx_.Warn("{}", error.message);
    failed_ = true;
  }
  if (words.size() > rules_.command.size()) return words;
  if (failed_) throw CommandError();
  return needs_a_run ? std::optional(std::move(words)) : std::nullopt;
}

void BatchPlanner::Gather(Words& words) {
  std::size_t bytes = command_bytes_;
  std::size_t lines = 0;
  for (std::size_t count = 1; left_over_ || (left_over_ = items_.Next()); ++count) {
    bytes += left_over_->text.size() + 1;
    if (bytes > rules_.most_bytes) {
      if (count == 1) Die("argument line too long");
      if (rules_.must_fit && (rules_.most_items > 0 || rules_.most_lines > 0))
        Die("argument list too long");
      return;
    }
    ItemReader::Item item = *std::exchange(left_over_, std::nullopt);
    RequireMemory(bytes + 2 * words.size() * sizeof(std::string));
    words.push_back(std::move(item.text));
    if (count == rules_.most_items || (item.ends_line && ++lines == rules_.most_lines)) return;
  }
}

// As in GNU's, the command's name stays as it is.
std::optional<BatchPlanner::Words> BatchPlanner::Substitute() {
  const std::optional<ItemReader::Item> item = items_.Next();
  if (!item) return std::nullopt;
  const std::string& placeholder = *rules_.placeholder;
  Words words{rules_.command.front()};
  std::size_t bytes = words.front().size() + 1;
  for (std::string_view rest : std::span(rules_.command).subspan(1)) {
    std::string& word = words.emplace_back();
    for (std::size_t at = 0; (at = rest.find(placeholder)) != std::string_view::npos;) {
      word.append(rest.substr(0, at)).append(item->text);
      rest.remove_prefix(at + placeholder.size());
      if (word.size() > rules_.most_bytes || placeholder.empty()) Die("command too long");
    }
    word += rest;
    bytes += word.size() + 1;
    if (bytes > rules_.most_bytes) Die("argument list too long");
  }
  return words;
}

}  // namespace shunt::commands
