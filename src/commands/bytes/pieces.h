#pragma once

// Input in pieces of a bounded size, for the tools that work on bytes.

#include <cstddef>
#include <string_view>

#include "base/io/reader.h"

namespace shunt::commands {

// The bytes at hand, but few enough that what is made of them stays small and the budget is checked
// often: a file in memory comes as one chunk. None means the end.
inline std::string_view NextPiece(Reader& in) {
  constexpr std::size_t kMostBytes = 128 << 10;
  CheckBudget();
  const std::string_view piece = in.Peek().substr(0, kMostBytes);
  in.Consume(piece.size());
  return piece;
}

}  // namespace shunt::commands
