// Reading tokens, following aliases and reporting errors.
#include "syntax/grammar.h"

#include <algorithm>

#include "base/tasks/budget.h"
#include "base/text/short_names.h"

namespace shunt::syntax {

Parser::Parser(Arena& arena, std::string_view text, size_t offset, uint32_t line,
               const AliasLookup* aliases, bool extglob)
    : arena_(arena),
      source_(text),
      text_(text),
      position_(offset),
      counted_offset_(offset),
      counted_line_(line),
      aliases_(aliases),
      extglob_(extglob) {}

size_t Parser::SourceOffset() const {
  return suspended_.empty() ? position_ : suspended_.front().position;
}

uint32_t Parser::Line() {
  const size_t offset = SourceOffset();
  for (; counted_offset_ < offset; ++counted_offset_) {
    if (source_[counted_offset_] == '\n') ++counted_line_;
  }
  while (counted_offset_ > offset) {
    if (source_[--counted_offset_] == '\n') --counted_line_;
  }
  return counted_line_;
}

void Parser::SkipContinuations() {
  while (Peek() == '\\' && Peek(1) == '\n') {
    position_ += 2;
    if (AtEnd()) open_ended_ = true;
  }
}

// A backslash and newline may split even an operator or a name. Moved to the start of the token,
// they mean the same, and no offset changes.
void Parser::JoinSplitToken() {
  constexpr size_t kLongest = 64;
  for (SkipContinuations(); suspended_.empty(); SkipContinuations()) {
    if (line_end_ <= position_) line_end_ = std::min(text_.find('\n', position_), text_.size());
    if (line_end_ <= position_ + 1 || text_[line_end_ - 1] != '\\' || line_end_ + 1 >= text_.size())
      return;
    const std::string_view before = text_.substr(position_, line_end_ - 1 - position_);
    if (before.size() > kLongest || IsBlank(text_[line_end_ + 1]) ||
        before.find_first_of(" \t\n'\"\\$`#") != std::string_view::npos)
      return;
    char* const start = const_cast<char*>(before.data());  // The arena's own copy.
    std::rotate(start, start + before.size(), start + before.size() + 2);
  }
}

void Parser::SkipBlanks() {
  if (Peek() == '\n' || (AtEnd() && suspended_.empty())) return;
  // The usual case: no alias, and no backslash at the end of the line.
  if (suspended_.empty() && line_end_ > position_ && line_end_ <= text_.size() &&
      text_[line_end_ - 1] != '\\') {
    while (IsBlank(Peek())) ++position_;
    if (Peek() != '#') return;
  }
  bool in_comment = false;  // One that starts in an alias goes on after it.
  while (true) {
    if (!in_comment) JoinSplitToken();
    if (IsBlank(Peek())) {
      ++position_;
    } else if (AtEnd() && !suspended_.empty()) {
      alias_follows_ = alias_follows_ || (!text_.empty() && IsBlank(text_.back()));
      text_ = suspended_.back().text;
      position_ = suspended_.back().position;
      suspended_.pop_back();
    } else if (Peek() == '#' || in_comment) {
      position_ = std::min(text_.find('\n', position_), text_.size());
      in_comment = AtEnd() && !suspended_.empty();
      if (!in_comment) return;
    } else {
      return;
    }
  }
}

bool Parser::AcceptNewline() {
  if (Peek() != '\n') return false;
  ++position_;
  if (!pending_.empty()) ReadHereDocuments();
  return true;
}

void Parser::SkipLines() {
  do {
    SkipBlanks();
  } while (AcceptNewline());
}

bool Parser::AtWord() const {
  if (AtEnd()) return false;
  return !IsMetacharacter(Peek()) || ((Peek() == '<' || Peek() == '>') && Peek(1) == '(');
}

// The text up to the next metacharacter, cut short where it is too long for a keyword or an alias.
std::string_view Parser::PeekBareWord() const {
  constexpr size_t kLongest = 256;
  const size_t limit = std::min(text_.size(), position_ + kLongest);
  size_t end = position_;
  while (end < limit && !IsMetacharacter(text_[end])) ++end;
  std::string_view word = text_.substr(position_, end - position_);
  if (IsOneOf(word, "!") && Peek(1) == '(') {
    ++extglob_places_;
    if (extglob_) return text_.substr(position_, 2);
  }
  // The next line's text would continue the word, unless it starts with a blank.
  if (word.ends_with('\\') && end + 1 < limit && text_[end] == '\n' && IsBlank(text_[end + 1])) {
    word.remove_suffix(1);
  }
  return word;
}

void Parser::ExpectKeyword(std::string_view keyword) {
  SkipBlanks();
  if (!AcceptKeyword(keyword)) FailUnexpected();
}

void Parser::Expect(std::string_view token) {
  SkipBlanks();
  if (!Accept(token)) FailUnexpected();
}

void Parser::ExpandAliases() {
  while (aliases_ != nullptr) {
    CheckBudget();
    alias_follows_ = false;
    const std::string_view name = PeekBareWord();
    const auto is_active = [&](const Suspended& outer) { return outer.alias == name; };
    if (name.empty() || std::ranges::any_of(suspended_, is_active)) return;
    const std::optional<std::string_view> value = (*aliases_)(name);
    if (!value) return;
    suspended_.push_back({text_, position_ + name.size(), name});
    text_ = arena_.Copy(*value);
    position_ = 0;
    SkipBlanks();
  }
}

std::string_view Parser::PeekToken() const {
  if (AtEnd() || Peek() == '\n') return "newline";
  for (const std::string_view token : {";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&",
                                       "<<", ">>", "<&", ">&", "<>", ">|", "&>"}) {
    if (LooksAt(token)) return token;
  }
  return IsMetacharacter(Peek()) ? text_.substr(position_, 1) : PeekBareWord();
}

void Parser::Fail(std::string message) {
  throw SyntaxError{.message = std::move(message), .line = Line()};
}

void Parser::FailUnexpected() {
  if (AtEnd() && substitution_depth_ > 0) FailUnclosed(')');
  if (AtEnd()) {
    throw SyntaxError{.message = "syntax error: unexpected end of file",
                      .line = Line() + (source_.ends_with('\n') ? 0 : 1),
                      .incomplete = true};
  }
  const size_t offset = SourceOffset();
  const size_t start = source_.substr(0, offset).rfind('\n') + 1;
  throw SyntaxError{
      .message = "syntax error near unexpected token `" + std::string(PeekToken()) + "'",
      .source_line = std::string(source_.substr(start, source_.find('\n', offset) - start)),
      .line = Line()};
}

void Parser::FailUnclosed(char closer) {
  throw SyntaxError{
      .message = std::string("unexpected EOF while looking for matching `") + closer + "'",
      .line = Line(),
      .incomplete = true};
}

}  // namespace shunt::syntax
