#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/memory_stream.h"
#include "toolkit/context.h"

namespace shunt::commands::split {

inline constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kHexDigits = "0123456789abcdef";

// How the pieces are named, and where they go.
struct PieceOptions {
  std::string_view alphabet = kLetters;
  std::size_t suffix_length = 0;  // If 0, it grows as needed.
  std::optional<std::string> first_suffix;
  std::string ending;
  std::optional<std::string> filter;
  bool verbose = false;
};

// One output file, or the input of one run of the filter.
class Piece {
 public:
  Piece(Context& ctx, const PieceOptions& options, std::string name);

  void Write(std::string_view bytes);
  void Close();

 private:
  Context& ctx_;
  const PieceOptions& options_;
  const std::string name_;
  CaptureStream captured_;
  StreamPtr file_;
};

// Hands out the names of the pieces.
class Namer {
 public:
  // `count` is the number of pieces, or 0 if that is not known.
  Namer(const PieceOptions& options, std::string prefix, std::uint64_t count);

  // Dies when there are no more.
  std::string Next();

 private:
  void Advance();

  const PieceOptions& options_;
  std::string prefix_;
  std::string suffix_;
  bool grows_;
  bool started_ = false;
};

}  // namespace shunt::commands::split
