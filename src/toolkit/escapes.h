#pragma once

#include <string>
#include <string_view>

// Backslash escapes, of which echo and printf each have their own set, in bash and in GNU's tools.

namespace shunt {

enum class Dialect { kBash, kGnu };

struct EscapeRules {
  enum class Place { kEcho, kFormat, kArgument };  // kArgument is that of printf's %b.

  Dialect dialect;
  Place place;
  bool only_ascii = false;  // The locale has no other characters for \u to name.
};

struct Decoded {
  std::string bytes;
  bool stopped = false;  // By \c, which asks for no further output.
  std::string problem;   // printf's complaint. With kGnu, decoding stopped there.
};

// Decodes the escape whose backslash came just before `rest`, and removes it from there.
void DecodeEscape(std::string_view& rest, EscapeRules rules, Decoded& decoded);

Decoded DecodeEscapes(std::string_view text, EscapeRules rules);

}  // namespace shunt
