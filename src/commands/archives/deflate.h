#pragma once

#include <string>
#include <string_view>

namespace shunt::commands {

// The raw format, by zlib, whose result for a short input is the same as GNU gzip's.
std::string Deflate(std::string_view bytes, int level);

// Whether deflating makes `bytes` smaller.
bool Shrinks(std::string_view bytes, int level);

}  // namespace shunt::commands
