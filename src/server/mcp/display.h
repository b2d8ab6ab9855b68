#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Any bytes, as text for a model. NUL and what is not UTF-8 are written as \xNN.

namespace shunt::server::mcp {

// The most text that one result carries, apart from notices.
inline constexpr std::size_t kMostShown = std::size_t{32} << 10;
inline constexpr std::string_view kEscapeNotice =
    "[\\xNN stands for a byte that is NUL or not UTF-8]\n";

struct Census {
  bool is_binary() const { return escaped * 10 > bytes; }

  std::size_t bytes = 0;
  std::size_t escaped = 0;    // Bytes.
  std::size_t multibyte = 0;  // Characters.
  std::size_t shown = 0;      // The size of the text.
};

Census TakeCensus(std::string_view bytes);

std::string Show(std::string_view bytes);

// The longest start or end that is shown in `room` bytes. Neither splits a character.
std::string_view Head(std::string_view bytes, std::size_t room);
std::string_view Tail(std::string_view bytes, std::size_t room);

// Shows the start alone of what needs more than `room`, and says so.
std::string Abridge(std::string_view bytes, std::size_t room = 4096);

// Turns each \x80 to \xff back into its byte.
std::string Unescape(std::string_view text);

}  // namespace shunt::server::mcp
