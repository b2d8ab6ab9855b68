#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolkit/context.h"

namespace shunt::commands::bc {

struct Token {
  // Keywords and the newline are symbols.
  enum class Kind { kEnd, kSymbol, kName, kNumber, kString };

  Kind kind = Kind::kEnd;
  std::string text;
};

// Reads no further than the line of the token that is asked for, so each line can run at once.
class Lexer {
 public:
  Lexer(Context& ctx, Reader& in, std::string_view name) : ctx_(ctx), in_(in), name_(name) {}

  const Token& Peek();
  Token Take();
  bool At(std::string_view symbol);
  bool Accept(std::string_view symbol);

  // Prints a message about the current line, and sets `failed`.
  void Report(std::string_view message);

  bool failed = false;

 private:
  bool NextLine();
  bool SkipContinuation();
  std::optional<std::string> TakeUntil(std::string_view closer);
  Token Scan();
  Token ScanNumber();
  Token ScanWord();
  Token ScanOperator();

  Context& ctx_;
  Reader& in_;
  const std::string_view name_;
  std::string line_;
  std::string_view rest_;
  std::size_t line_number_ = 1;
  std::optional<Token> next_;
};

}  // namespace shunt::commands::bc
