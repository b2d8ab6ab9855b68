#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "commands/files/find/primaries.h"

namespace shunt::commands::find {

// Null for an operator, and for a word that find does not know.
const Primary* FindPrimary(std::string_view name);
// Whether `word` ends the list of paths.
bool StartsExpression(std::string_view word);
// Removes the first term from `words`. Dies if it is unknown, or lacks an argument.
Term TakeTerm(std::span<const std::string>& words);

class Expression {
 public:
  // Also applies the options among the words, and adds the -print that they may imply.
  Expression(Search& search, std::span<const std::string> words);

  void Evaluate() const;

 private:
  enum class Kind : std::uint8_t { kList, kOr, kAnd, kNot, kPrimary };

  // What a part looks at, if it does nothing else.
  enum class Needs : std::uint8_t { kName, kStatus, kMore };

  struct Node {
    Kind kind;
    std::vector<std::size_t> operands;
    Predicate predicate;
    Needs needs = Needs::kName;
  };

  static Needs NeedsOf(std::string_view primary);
  std::size_t ParseChain(Kind kind);
  bool TakeOperator(Kind kind);
  std::size_t ParseOperand();
  std::size_t ParseGroup();
  std::size_t Add(Node node);
  bool Evaluate(std::size_t index) const;

  Search& search_;
  std::vector<Term> terms_;
  std::size_t next_ = 0;
  bool prints_ = true;
  std::vector<Node> nodes_;  // The root comes last.
};

}  // namespace shunt::commands::find
