#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/awk/names.h"

namespace shunt::commands::awk {

// A piece of the program.
struct Source {
  std::string text;
  std::string path;  // Empty if it was given on the command line.
};

struct Position {
  // As "cmd. line:1".
  std::string Describe() const;

  const Source* source = nullptr;
  std::size_t offset = 0;
};

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,
    kSymbol,  // An operator, a keyword or a newline.
    kNumber,
    kString,
    kRegex,
    kName,
    kCall,  // A name with a parenthesis right after it.
    kBuiltin,
  };

  Kind kind = Kind::kEnd;
  std::string text;
  Position position;
  double number = 0;
  Builtin builtin{};
};

using Warner = std::function<void(const std::string& message)>;

// Each source ends with a newline, and the last token is kEnd.
std::vector<Token> Tokenize(std::span<const Source> sources, const Warner& warn);

// Decodes the escapes of a string constant.
std::string Unescape(std::string_view text, const Warner& warn);

bool IsIdentifier(std::string_view text);
bool IsReserved(std::string_view name);

// The first shows the line, with a caret under the place.
[[noreturn]] void DieOfSyntax(const Position& position, std::string_view problem);
[[noreturn]] void DieOfError(const Position& position, std::string_view problem);

}  // namespace shunt::commands::awk
