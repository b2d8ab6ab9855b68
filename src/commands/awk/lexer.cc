#include "commands/awk/lexer.h"

#include <algorithm>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "commands/awk/fatal.h"
#include "commands/awk/number.h"
#include "toolkit/context.h"

namespace shunt::commands::awk {
namespace {

using Kind = Token::Kind;

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"BEGIN",    "BEGINFILE", "END",    "ENDFILE", "break", "case",     "continue",
     "default",  "delete",    "do",     "else",    "exit",  "for",      "func",
     "function", "getline",   "if",     "in",      "next",  "nextfile", "print",
     "printf",   "return",    "switch", "while"});

// Longer ones come first.
constexpr auto kOperators = std::to_array<std::string_view>(
    {"**=", "**", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~",
     "&&", "||", ">>", "|&"});
constexpr std::string_view kPunctuation = "\n{}()[];,+-*/%^!<>|?:~$=@";

bool IsNameByte(char byte) { return IsAlnum(byte) || byte == '_'; }

// Removes up to `most` digits from `rest`. Returns false if there are none.
bool TakeCode(std::string_view& rest, int base, std::size_t most, std::string& decoded) {
  unsigned code = 0;
  const char* const stop =
      std::from_chars(rest.data(), rest.data() + std::min(most, rest.size()), code, base).ptr;
  if (stop == rest.data()) return false;
  rest.remove_prefix(stop - rest.data());
  decoded += static_cast<char>(code);
  return true;
}

class Lexer {
 public:
  Lexer(const Source& source, const Warner& warn, std::vector<Token>& tokens)
      : source_(source), warn_(warn), tokens_(tokens), rest_(source.text) {}

  void Run() {
    for (SkipBlanks(); !rest_.empty(); SkipBlanks()) {
      CheckBudget();
      RequireMemory(tokens_.size() * sizeof(Token) * 2);
      Token token{.position = Here()};
      Scan(token);
      tokens_.push_back(std::move(token));
    }
    tokens_.push_back({Kind::kSymbol, "\n", Here()});
  }

 private:
  Position Here() const { return {&source_, source_.text.size() - rest_.size()}; }

  std::string_view Take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void SkipBlanks() {
    while (!rest_.empty()) {
      if (IsBlank(rest_.front()) || rest_.front() == '\r') {
        Take(1);
      } else if (rest_.front() == '#') {
        Take(rest_.find('\n'));
      } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
        Take(rest_.find('\n') + 1);
      } else {
        return;
      }
    }
  }

  void Scan(Token& token) {
    const char first = rest_.front();
    if (IsDigit(first) || (first == '.' && rest_.size() > 1 && IsDigit(rest_[1]))) {
      const ParsedNumber parsed = ParseAnyBase(rest_);
      token.kind = Kind::kNumber;
      token.number = parsed.value;
      Take(parsed.size);
    } else if (IsNameByte(first)) {
      ScanWord(token);
    } else if (first == '"') {
      ScanString(token);
    } else if (first == '/' && !FollowsOperand()) {
      ScanRegex(token);
    } else {
      ScanOperator(token);
    }
  }

  // Whether a slash here divides.
  bool FollowsOperand() const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    return last.kind != Kind::kSymbol || (last.text == ")" && !closed_condition_) ||
           last.text == "]" || last.text == "++" || last.text == "--";
  }

  void ScanWord(Token& token) {
    token.text = Take(std::ranges::find_if_not(rest_, IsNameByte) - rest_.begin());
    const auto* const signature = std::ranges::find(kSignatures, token.text, &Signature::name);
    if (signature != kSignatures.end()) {
      token.kind = Kind::kBuiltin;
      token.builtin = static_cast<Builtin>(signature - kSignatures.begin());
    } else if (std::ranges::find(kKeywords, token.text) != kKeywords.end()) {
      token.kind = Kind::kSymbol;
    } else {
      if (token.text == "inplace" && rest_.starts_with("::suffix")) token.text += Take(8);
      token.kind = rest_.starts_with('(') ? Kind::kCall : Kind::kName;
    }
  }

  void ScanString(Token& token) {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size() || rest_[end] != '"') DieOfSyntax(Here(), "unterminated string");
    token.kind = Kind::kString;
    token.text = Unescape(Take(end + 1).substr(1, end - 1), [&](const std::string& message) {
      warn_(fmt::format("{}: {}", token.position.Describe(), message));
    });
  }

  void ScanRegex(Token& token) {
    Take(1);
    const Position start = Here();
    token.kind = Kind::kRegex;
    std::size_t open_brackets = 0;
    std::size_t first_member = 0;  // A bracket there does not close the set.
    while (open_brackets > 0 || !rest_.starts_with('/')) {
      if (rest_.empty() || rest_.front() == '\n') DieOfSyntax(start, "unterminated regexp");
      if (rest_.front() == '[' && (open_brackets == 0 || rest_.starts_with("[:"))) {
        if (open_brackets++ == 0) first_member = Here().offset + (rest_.starts_with("[^") ? 2 : 1);
      } else if (rest_.front() == ']' && open_brackets > 0 && Here().offset != first_member) {
        --open_brackets;
      }
      const std::string_view piece = Take(rest_.front() == '\\' ? 2 : 1);
      if (piece != "\\\n") token.text += piece;
    }
    Take(1);
  }

  void ScanOperator(Token& token) {
    token.kind = Kind::kSymbol;
    const auto* const pair = std::ranges::find_if(kOperators, [&](auto spelling) {
      return rest_[0] == spelling[0] && rest_.starts_with(spelling);
    });
    if (pair == kOperators.end() && !kPunctuation.contains(rest_.front())) {
      if (rest_.front() == '\\') DieOfSyntax(Here(), "backslash not last character on line");
      if (rest_.front() == '.' || rest_.front() == '&') DieOfSyntax(Here(), "syntax error");
      DieOfSyntax(Here(), fmt::format("invalid char '{}' in expression", rest_.front()));
    }
    token.text = Take(pair == kOperators.end() ? 1 : pair->size());
    if (token.text.starts_with("**")) token.text.replace(0, 2, "^");
    if (token.text == "(") {
      const std::string_view before = tokens_.empty() ? std::string_view() : tokens_.back().text;
      conditions_.push_back(before == "if" || before == "while" || before == "for");
    } else if (token.text == ")" && !conditions_.empty()) {
      closed_condition_ = conditions_.back();
      conditions_.pop_back();
    }
  }

  const Source& source_;
  const Warner& warn_;
  std::vector<Token>& tokens_;
  std::string_view rest_;
  std::vector<bool> conditions_;  // For each open parenthesis, whether a statement follows it.
  bool closed_condition_ = false;
};

}  // namespace

std::string Position::Describe() const {
  const std::size_t line = CountByte(std::string_view(source->text).substr(0, offset), '\n') + 1;
  return fmt::format("{}:{}", source->path.empty() ? "cmd. line" : source->path, line);
}

std::vector<Token> Tokenize(std::span<const Source> sources, const Warner& warn) {
  constexpr std::size_t kUsualTokens = 24;
  std::vector<Token> tokens;
  tokens.reserve(kUsualTokens);
  for (const Source& source : sources) Lexer(source, warn, tokens).Run();
  tokens.push_back({Kind::kEnd, "", tokens.back().position});
  return tokens;
}

std::string Unescape(std::string_view text, const Warner& warn) {
  constexpr std::string_view kLetters = "abfnrtv\\\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\\"";
  std::string decoded;
  std::string warned;
  while (!text.empty()) {
    const char first = text.front();
    text.remove_prefix(1);
    if (first != '\\' || text.empty()) {
      decoded += first;
      continue;
    }
    if (TakeCode(text, 8, 3, decoded)) continue;
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter == '\n' || (letter == 'x' && TakeCode(text, 16, 2, decoded))) continue;
    const std::size_t known = kLetters.find(letter);
    decoded += known == kLetters.npos ? letter : kMeanings[known];
    if (known != kLetters.npos || warned.contains(letter)) continue;
    warned += letter;
    warn(fmt::format("warning: escape sequence `\\{0}' treated as plain `{0}'", letter));
  }
  return decoded;
}

bool IsIdentifier(std::string_view text) {
  return !text.empty() && !IsDigit(text.front()) && std::ranges::all_of(text, IsNameByte);
}

bool IsReserved(std::string_view name) {
  return std::ranges::find(kKeywords, name) != kKeywords.end() ||
         std::ranges::find(kSignatures, name, &Signature::name) != kSignatures.end();
}

void DieOfSyntax(const Position& position, std::string_view problem) {
  const std::string_view text = position.source->text;
  const std::size_t start = text.substr(0, position.offset).rfind('\n') + 1;
  const std::string_view line = text.substr(start, text.find('\n', start) - start);
  std::string indent(line.substr(0, position.offset - start));
  std::ranges::replace_if(indent, [](char byte) { return byte != '\t'; }, ' ');
  throw CommandError{
      fmt::format("{0}: {1}\nawk: {0}: {2}^ {3}", position.Describe(), line, indent, problem),
      kSyntaxStatus};
}

void DieOfError(const Position& position, std::string_view problem) {
  throw CommandError{fmt::format("{}: error: {}", position.Describe(), problem), kSyntaxStatus};
}

}  // namespace shunt::commands::awk
