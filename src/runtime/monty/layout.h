#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "runtime/monty/tokens.h"

namespace shunt::runtime::monty {

// Whether `word` is in `words`, which spaces separate.
bool IsAmong(std::string_view word, std::string_view words);

// The tokens from `first` to just before `end`.
struct Range {
  std::size_t first = 0;
  std::size_t end = 0;
};

// The arguments of the call whose bracket is at `open`.
std::vector<Range> ArgumentsOf(const Tokens& tokens, std::size_t open);

// Where `key=OBJECT.METHOD` ends, if `first` is such an OBJECT and METHOD one that looks an item
// up. Otherwise zero.
std::size_t LookUpKeyEnd(const Tokens& tokens, std::size_t first);

// How the tokens of a program that parses nest in brackets and blocks.
class Layout {
 public:
  static constexpr std::size_t kNone = SIZE_MAX / 2;

  explicit Layout(const Tokens& tokens);

  // The bracket that directly holds a token, or kNone.
  std::size_t Bracket(std::size_t index) const { return index < size() ? brackets_[index] : kNone; }
  // The name that the bracket at `open` calls, or nothing.
  std::string_view Callee(std::size_t open) const;
  bool StartsLine(std::size_t index) const { return tokens_[index - 1].kind == Token::Kind::kEnd; }
  // The first token of the line whose block directly holds the line that starts at `index`.
  std::size_t Header(std::size_t index) const { return index < size() ? headers_[index] : kNone; }
  // From `index` to the end of the block that its line opens.
  Range Block(std::size_t index) const;

 private:
  std::size_t size() const { return brackets_.size(); }

  const Tokens& tokens_;
  MemoryCharge charge_;
  std::vector<std::size_t> brackets_;
  std::vector<std::size_t> headers_;
  std::vector<std::size_t> lines_;       // The first token of each token's line.
  std::vector<std::size_t> block_ends_;  // For the first token of a line.
};

}  // namespace shunt::runtime::monty
