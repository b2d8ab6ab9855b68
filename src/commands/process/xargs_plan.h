#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/process/xargs_input.h"

namespace shunt::commands {

// How xargs makes command lines of items.
struct BatchRules {
  static constexpr std::size_t kUsualBytes = 128 << 10;
  static constexpr std::size_t kMostBytes = (2 << 20) - 2048;

  std::vector<std::string> command;
  std::optional<std::string> placeholder;  // Each item replaces it, in a command line of its own.
  std::size_t most_items = 0;              // 0 means any number, here and in the next.
  std::size_t most_lines = 0;
  std::size_t most_bytes = kUsualBytes;  // Each word counts one more than its size.
  bool must_fit = false;                 // Fewer items than were asked for are an error.
  bool runs_if_empty = true;
};

class BatchPlanner {
 public:
  using Words = std::vector<std::string>;

  // Dies if the command alone is too long.
  BatchPlanner(Context& ctx, ItemReader& items, const BatchRules& rules);

  // The next command line, or nothing at the end. Dies on bad input, but first gives what it has.
  std::optional<Words> Next();

 private:
  std::optional<Words> Substitute();
  void Gather(Words& words);

  Context& ctx_;
  ItemReader& items_;
  const BatchRules& rules_;
  std::size_t command_bytes_ = 0;
  std::optional<ItemReader::Item> left_over_;
  bool failed_ = false;
  bool is_first_ = true;
};

}  // namespace shunt::commands
