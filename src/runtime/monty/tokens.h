#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"

namespace shunt::runtime::monty {

struct Token {
  enum class Kind : std::uint8_t {
    kName,  // Keywords too.
    kLiteral,
    kSymbol,
    kEnd,  // Of a logical line.
  };

  Kind kind = Kind::kEnd;
  std::string_view text;
  std::size_t partner = 0;     // The index of the matching bracket; the token's own if it has none.
  std::string_view literal{};  // All of a string as written, unless it is an f-string.
};

// Python source as tokens, without comments. An f-string gives its fields, each in its braces. Any
// text is accepted, since judging the syntax is left to Monty.
class Tokens {
 public:
  explicit Tokens(std::string_view source);

  std::size_t size() const { return tokens_.size(); }
  // An index out of range gives a kEnd, so that a pattern can look to both sides of a token.
  Token operator[](std::size_t index) const {
    return index < size() ? tokens_[index] : Token{.partner = index};
  }
  bool Is(std::size_t index, std::string_view text) const { return (*this)[index].text == text; }
  bool IsName(std::size_t index) const { return (*this)[index].kind == Token::Kind::kName; }
  // A name that does not follow a dot.
  bool IsVariable(std::size_t index) const { return IsName(index) && !Is(index - 1, "."); }
  bool EndsStatement(std::size_t index) const {
    return (*this)[index].kind == Token::Kind::kEnd || Is(index, ";");
  }
  // The index after this token, or after its closing bracket.
  std::size_t Skip(std::size_t index) const { return std::max(index, (*this)[index].partner) + 1; }
  // Whether `text` stands directly inside the bracket at `open`.
  bool Encloses(std::size_t open, std::string_view text) const;

 private:
  std::vector<Token> tokens_;
  MemoryCharge charge_;
};

}  // namespace shunt::runtime::monty
