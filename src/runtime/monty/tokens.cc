#include "runtime/monty/tokens.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::runtime::monty {
namespace {

using namespace std::string_view_literals;
using Kind = Token::Kind;

bool IsNameByte(char c) { return IsAlnum(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

bool IsStringPrefix(std::string_view word) {
  return word.size() <= 2 && word.find_first_not_of("rRbBuUfFtT") == std::string_view::npos;
}

class Scanner {
 public:
  Scanner(std::string_view source, std::vector<Token>& tokens, MemoryCharge& charge)
      : rest_(source), tokens_(tokens), charge_(charge) {}

  void ScanAll() {
    while (!rest_.empty()) ScanToken();
  }

 private:
  void Skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  void Emit(Kind kind, std::size_t size) {
    charge_.Add(2 * sizeof(Token));
    tokens_.push_back({kind, rest_.substr(0, size), tokens_.size()});
    Skip(size);
  }

  void ScanToken() {
    CheckBudget();
    const char c = rest_.front();
    if ((c == '\n' || c == '\r') && open_.empty()) return Emit(Kind::kEnd, 1);
    if (IsSpace(c)) return Skip(1);
    if (c == '\\') return SkipEscape();
    if (c == '#') return Skip(rest_.find_first_of("\r\n"));
    if (IsQuote(c)) return ScanString("");
    if (IsNameByte(c)) return ScanWord();
    if ("([{"sv.contains(c)) return Open();
    if (")]}"sv.contains(c)) return Close();
    Emit(Kind::kSymbol, "=!<>+-*/%&|^@:"sv.contains(c) && rest_.substr(1).starts_with('=') ? 2 : 1);
  }

  void SkipEscape() { Skip(rest_.starts_with("\\\r\n") ? 3 : 2); }

  void Open() {
    open_.push_back(tokens_.size());
    Emit(Kind::kSymbol, 1);
  }

  void Close() {
    Emit(Kind::kSymbol, 1);
    if (open_.empty()) return;
    std::swap(tokens_[open_.back()].partner, tokens_.back().partner);
    open_.pop_back();
  }

  void ScanWord() {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, IsNameByte));
    if (word.size() < rest_.size() && IsQuote(rest_[word.size()]) && IsStringPrefix(word)) {
      Skip(word.size());
      return ScanString(word);
    }
    Emit(IsDigit(word.front()) ? Kind::kLiteral : Kind::kName, word.size());
  }

  // The token is the opening quote alone.
  void ScanString(std::string_view prefix) {
    const bool has_fields = prefix.find_first_of("fF") != std::string_view::npos;
    const bool triple = rest_.starts_with("'''") || rest_.starts_with(R"(""")");
    const std::string_view quote = rest_.substr(0, triple ? 3 : 1);
    const std::size_t index = tokens_.size();
    Emit(Kind::kLiteral, quote.size());
    while (!rest_.empty() && !rest_.starts_with(quote)) {
      if (has_fields && rest_.starts_with("{{")) {
        Skip(2);
      } else if (has_fields && rest_.front() == '{') {
        ScanField();
      } else if (rest_.front() == '\\' && !rest_.starts_with("\\{")) {
        SkipEscape();
      } else {
        Skip(1);
      }
    }
    Skip(quote.size());
    if (!has_fields) tokens_[index].literal = {quote.begin() - prefix.size(), rest_.begin()};
  }

  void ScanField() {
    CheckStack();
    const std::size_t outside = open_.size();
    Open();
    bool in_format = false;
    while (!rest_.empty() && open_.size() > outside) {
      in_format = in_format || (rest_.front() == ':' && open_.size() == outside + 1);
      if (!in_format || rest_.front() == '}') {
        ScanToken();
      } else if (rest_.front() == '{') {
        ScanField();
      } else {
        Skip(1);
      }
    }
  }

  std::string_view rest_;
  std::vector<Token>& tokens_;
  MemoryCharge& charge_;
  std::vector<std::size_t> open_;
};

}  // namespace

Tokens::Tokens(std::string_view source) { Scanner(source, tokens_, charge_).ScanAll(); }

bool Tokens::Encloses(std::size_t open, std::string_view text) const {
  for (std::size_t i = open + 1; i < (*this)[open].partner; i = Skip(i)) {
    if (Is(i, text)) return true;
  }
  return false;
}

}  // namespace shunt::runtime::monty
