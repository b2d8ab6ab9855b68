#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "shell/expand/braces.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// The fields of a `for` loop's words, all expanded before the first turn. A long list is mostly
// {1..N} or $(command), and those are kept as they are and not as a string for each turn.
class LoopWords {
 public:
  struct Field {
    std::string_view text;          // It lasts as long as the list.
    std::optional<int64_t> number;  // Stands for the text.
  };

  LoopWords(Shell& shell, syntax::Nodes<syntax::Word> words);
  LoopWords(const LoopWords&) = delete;
  LoopWords& operator=(const LoopWords&) = delete;

  // False if none is left.
  bool Next(Field& field);

 private:
  // At most one of these three holds anything.
  std::optional<NumberRange> numbers_;
  std::string output_;  // Of fields between blanks.
  std::vector<std::string> fields_;

  size_t position_ = 0;
  MemoryCharge charge_;
};

}  // namespace shunt::shell
