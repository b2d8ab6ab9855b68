#include "commands/text/bc/lexer.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::commands::bc {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 19> kKeywords{
    "auto",   "break",  "continue", "define",   "else", "for",    "halt",
    "if",     "length", "limits",   "print",    "quit", "random", "read",
    "return", "sqrt",   "void",     "warranty", "while"};
constexpr std::array<std::string_view, 14> kPairs{
    "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "&&", "||"};

bool IsNumeral(char c) { return IsDigit(c) || (c >= 'A' && c <= 'Z'); }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

std::string Describe(unsigned char byte) {
  if (byte < ' ') return {'^', static_cast<char>(byte + '@')};
  return byte > '~' ? fmt::format("\\{:03o}", byte) : std::string(1, static_cast<char>(byte));
}

}  // namespace

const Token& Lexer::Peek() {
  if (!next_) next_ = Scan();
  return *next_;
}

Token Lexer::Take() {
  Peek();
  return *std::exchange(next_, std::nullopt);
}

bool Lexer::At(std::string_view symbol) {
  return Peek().kind == Kind::kSymbol && Peek().text == symbol;
}

bool Lexer::Accept(std::string_view symbol) {
  if (!At(symbol)) return false;
  next_.reset();
  return true;
}

void Lexer::Report(std::string_view message) {
  ctx_.WriteError(fmt::format("{} {}: {}\n", name_, line_number_, message));
  failed = true;
}

bool Lexer::NextLine() {
  const auto line = in_.NextLine();
  line_ = line.value_or("");
  if (line && !in_.missing_delimiter()) line_ += '\n';
  rest_ = line_;
  return line.has_value();
}

bool Lexer::SkipContinuation() {
  if (rest_ != "\\\n") return false;
  ++line_number_;
  NextLine();
  return true;
}

std::optional<std::string> Lexer::TakeUntil(std::string_view closer) {
  std::string text;
  while (!rest_.contains(closer)) {
    RequireMemory(text.size() + rest_.size());
    text += rest_;
    if (rest_.ends_with('\n')) ++line_number_;
    if (!NextLine()) return std::nullopt;
  }
  const std::size_t end = rest_.find(closer);
  text += rest_.substr(0, end);
  rest_.remove_prefix(end + closer.size());
  return text;
}

Token Lexer::Scan() {
  CheckBudget();
  while (!rest_.empty() || NextLine()) {
    const char first = rest_.front();
    if (SkipContinuation()) continue;
    if (IsBlank(first)) {
      rest_.remove_prefix(1);
    } else if (first == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      rest_.remove_prefix(2);
      if (!TakeUntil("*/")) ctx_.WriteError("EOF encountered in a comment.\n");
    } else if (first == '"') {
      rest_.remove_prefix(1);
      if (auto text = TakeUntil("\"")) return {Kind::kString, std::move(*text)};
      Report("illegal character: \"");
    } else if (IsNumeral(first) || first == '.') {
      return ScanNumber();
    } else if (IsLower(first)) {
      return ScanWord();
    } else if (std::string_view("\n+-*/%^=<>!&(){}[];,").contains(first) ||
               rest_.starts_with("||")) {
      return ScanOperator();
    } else {
      Report("illegal character: " + Describe(first));
      rest_.remove_prefix(1);
    }
  }
  return {};
}

Token Lexer::ScanNumber() {
  std::string text;
  while (!rest_.empty()) {
    if (SkipContinuation()) {
      RequireMemory(text.size());
      continue;
    }
    if (!IsNumeral(rest_[0]) && (rest_[0] != '.' || text.contains('.'))) break;
    text += rest_[0];
    rest_.remove_prefix(1);
  }
  if (text == ".") return {Kind::kName, "last"};
  if (text.ends_with('.')) text.pop_back();
  text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  return {Kind::kNumber, std::move(text)};
}

Token Lexer::ScanWord() {
  const auto in_name = [](char c) { return IsLower(c) || IsDigit(c) || c == '_'; };
  std::string word(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), in_name));
  rest_.remove_prefix(word.size());
  const bool keyword = std::binary_search(kKeywords.begin(), kKeywords.end(), word);
  return {keyword ? Kind::kSymbol : Kind::kName, std::move(word)};
}

Token Lexer::ScanOperator() {
  const bool pair = rest_.size() > 1 && !IsNumeral(rest_[1]) &&
                    std::find(kPairs.begin(), kPairs.end(), rest_.substr(0, 2)) != kPairs.end();
  std::string text(rest_.substr(0, pair ? 2 : 1));
  rest_.remove_prefix(text.size());
  if (text == "\n") ++line_number_;
  return {Kind::kSymbol, std::move(text)};
}

}  // namespace shunt::commands::bc
