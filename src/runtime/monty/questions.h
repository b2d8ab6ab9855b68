#pragma once

#include <string>
#include <vector>

#include "runtime/monty/layout.h"
#include "runtime/monty/outline.h"

namespace shunt::runtime::monty {

// What to ask Monty about the modules, members, methods and arguments that a program names.
struct Questions {
  // A program of ours, whose value is the index of the first question that Monty fails, or -1.
  std::string source;
  std::vector<std::string> reasons;  // One for each question.
};

Questions MakeQuestions(const Tokens& tokens, const Outline& outline, const Layout& layout);

}  // namespace shunt::runtime::monty
