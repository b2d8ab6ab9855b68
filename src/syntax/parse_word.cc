// Words: literal text and the kinds of quoting.
#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"
#include "syntax/ansi_quotes.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool IsExtendedGlobPrefix(char c) {
  return c == '?' || c == '*' || c == '+' || c == '@' || c == '!';
}

// Tracks nesting. Returns whether `c` is a closer that matches nothing.
bool ClosesOutermost(char c, char opener, char closer, int& depth) {
  if (c == opener) ++depth;
  return c == closer && depth-- == 0;
}

}  // namespace

// No quote, expansion, pattern or operator has a use for these.
constexpr std::array<bool, 256> kIsOrdinary = [] {
  std::array<bool, 256> table{};
  for (size_t byte = '!'; byte < table.size(); ++byte)
    table[byte] = !std::string_view("\\'\"$`|&;()<>*?[{~").contains(static_cast<char>(byte));
  return table;
}();

Word Parser::ParseWord(Until until) {
  const size_t start = position_;
  // Most words mean nothing but their own text.
  size_t end = start;
  while (end < text_.size() && kIsOrdinary[static_cast<unsigned char>(text_[end])]) ++end;
  if (until == Until::kMetacharacter && end > start &&
      (end == text_.size() || IsBlank(text_[end]) || text_[end] == '\n' || text_[end] == ';')) {
    CheckBudget();
    position_ = end;
    const std::string_view text = TextFrom(start);
    const Part* part = arena_.New(Part{.kind = PartKind::kLiteral, .text = text, .typed = nullptr});
    return {.parts = {part, 1}, .text = text, .value = text, .is_constant = true, .is_plain = true};
  }
  const size_t base = parts_.size();
  ScanUnquoted(until);
  return FinishWord(base, start);
}

Word Parser::ParseRequiredWord() {
  SkipBlanks();
  if (!AtWord()) FailUnexpected();
  return ParseWord();
}

Word Parser::ParseWholeWord() { return ParseWord(Until::kTextEnd); }

Word Parser::ParseHereText() {
  try {
    ScanQuoted(QuotedUntil::kTextEnd);
  } catch (const SyntaxError& error) {
    parts_.clear();
    PushText(PartKind::kMalformed, arena_.Copy(error.message));
    suspended_.clear();
    text_ = source_;
    position_ = text_.size();
  }
  const Part quoted{
      .kind = PartKind::kDoubleQuoted, .text = text_, .parts = TakeParts(0), .typed = nullptr};
  parts_.push_back(quoted);
  return FinishWord(0, 0);
}

Word Parser::FinishWord(size_t base, size_t start) {
  Word word{.parts = TakeParts(base), .text = TextFrom(start)};
  Classify(arena_, word);
  return word;
}

// Joins neighbouring literal parts, so that readers find a tilde prefix or a range in one piece.
Nodes<Part> Parser::TakeParts(size_t base) {
  size_t kept = base;
  for (size_t next = base; next < parts_.size(); ++kept) {
    parts_[kept] = parts_[next++];
    const auto joins = [&] {
      return parts_[kept].kind == PartKind::kLiteral && next < parts_.size() &&
             parts_[next].kind == PartKind::kLiteral;
    };
    if (!joins()) continue;
    std::string text(parts_[kept].text);
    while (joins()) text += parts_[next++].text;
    parts_[kept].text = arena_.Copy(text);
  }
  parts_.resize(kept);
  return Take(parts_, base);
}

void Parser::PushText(PartKind kind, std::string_view text) {
  if (parts_.size() == parts_.capacity()) {
    RequireMemory(2 * parts_.size() * sizeof(Part));
    parts_.reserve(std::max<size_t>(8, 2 * parts_.size()));
  }
  parts_.push_back({.kind = kind, .text = text, .typed = nullptr});
}

void Parser::PushLiteralFrom(size_t start) {
  if (position_ > start) PushText(PartKind::kLiteral, TextFrom(start));
}

void Parser::PushParts(Nodes<Part> parts) {
  parts_.insert(parts_.end(), parts.begin(), parts.end());
}

// `depth` counts the open brackets, or the open parentheses of an extended glob or a regex.
bool Parser::EndsUnquoted(Until until, int& depth) {
  const char c = Peek();
  switch (until) {
    case Until::kTextEnd: return false;
    case Until::kBrace: return c == '}';
    case Until::kSlashOrBrace: return c == '}' || c == '/';
    case Until::kBracket: return ClosesOutermost(c, '[', ']', depth);
    case Until::kBracketOrMetacharacter:
      return IsMetacharacter(c) || ClosesOutermost(c, '[', ']', depth);
    case Until::kMetacharacter:
    case Until::kPatternEnd:
    case Until::kRegexEnd: break;
  }
  if (!IsMetacharacter(c)) return false;
  const bool is_regex = until == Until::kRegexEnd;
  const bool may_open_glob =
      c == '(' && position_ > 0 && IsExtendedGlobPrefix(text_[position_ - 1]);
  if (may_open_glob && depth == 0 && until == Until::kMetacharacter) {
    ++extglob_places_;
    if (!extglob_) return true;
  }
  if (may_open_glob || (c == '(' && (depth > 0 || is_regex))) {
    ++depth;
    return false;
  }
  if (depth == 0) return !(is_regex && c == '|');
  if (c == ')') --depth;
  return false;
}

void Parser::ScanUnquoted(Until until) {
  CheckBudget();
  int depth = 0;
  size_t start = position_;
  while (!AtEnd()) {
    const char c = Peek();
    const bool is_process =
        (c == '<' || c == '>') && Peek(1) == '(' && depth == 0 &&
        (until == Until::kMetacharacter || until == Until::kPatternEnd || until == Until::kBrace);
    if (c != '\\' && c != '\'' && c != '"' && c != '$' && c != '`' && !is_process) {
      if (EndsUnquoted(until, depth)) break;
      ++position_;
      continue;
    }
    PushLiteralFrom(start);
    if (c == '\\') {
      ScanEscape();
    } else if (c == '\'') {
      ScanSingleQuotes();
    } else if (c == '"') {
      ScanDoubleQuotes();
    } else if (c == '$') {
      ScanDollar(/*quoted=*/false, /*allow_dollar_quotes=*/true);
    } else if (c == '`') {
      ScanBackquotes(/*in_double_quotes=*/false);
    } else {
      ScanSubstitution(c == '<' ? PartKind::kProcessInput : PartKind::kProcessOutput, position_++);
    }
    start = position_;
  }
  PushLiteralFrom(start);
  if (depth > 0 && until <= Until::kRegexEnd) FailUnclosed(')');
}

// `depth` counts open parentheses or brackets; in a slice, also each ? that awaits its colon.
bool Parser::EndsQuoted(QuotedUntil until, int& depth) {
  const char c = Peek();
  switch (until) {
    case QuotedUntil::kQuote:
    case QuotedUntil::kInnerQuote: return c == '"';
    case QuotedUntil::kTextEnd: return false;
    case QuotedUntil::kBrace: return c == '}';
    case QuotedUntil::kParenthesis: return ClosesOutermost(c, '(', ')', depth);
    case QuotedUntil::kBracket: return ClosesOutermost(c, '[', ']', depth);
    case QuotedUntil::kSemicolon: return c == ';' || ClosesOutermost(c, '(', ')', depth);
    case QuotedUntil::kColonOrBrace: return c == '}' || ClosesOutermost(c, '?', ':', depth);
  }
  return false;
}

void Parser::ScanQuoted(QuotedUntil until) {
  CheckBudget();
  // Inside ${ } and arithmetic, double quotes nest, and single quotes hide the end although they
  // stay in the text.
  const bool is_nested = until > QuotedUntil::kTextEnd;
  const auto is_escapable = [&](char c) {
    return until == QuotedUntil::kInnerQuote || c == '$' || c == '`' || c == '\\' || c == '\n' ||
           (c == '"' && until != QuotedUntil::kTextEnd) ||
           (c == '}' && until == QuotedUntil::kBrace);
  };
  bool in_single_quotes = false;
  int depth = 0;
  size_t start = position_;
  while (!AtEnd()) {
    const char c = Peek();
    const bool opens_quotes = c == '"' && is_nested && !in_single_quotes;
    if (c == '\\' && !is_escapable(Peek(1))) {
      position_ = std::min(position_ + 2, text_.size());
    } else if (c != '\\' && c != '$' && c != '`' && !opens_quotes) {
      if (c == '\'' && is_nested) in_single_quotes = !in_single_quotes;
      if (!in_single_quotes && EndsQuoted(until, depth)) break;
      ++position_;
    } else {
      PushLiteralFrom(start);
      if (c == '\\') {
        ScanEscape();
      } else if (c == '$') {
        const bool may_quote = until == QuotedUntil::kBrace || (is_nested && Peek(1) == '"');
        ScanDollar(/*quoted=*/true, may_quote && !in_single_quotes);
      } else if (c == '`') {
        ScanBackquotes(until <= QuotedUntil::kInnerQuote);
      } else {
        ScanDoubleQuotes(until == QuotedUntil::kBrace ? QuotedUntil::kInnerQuote
                                                      : QuotedUntil::kQuote);
      }
      start = position_;
    }
  }
  PushLiteralFrom(start);
}

void Parser::ScanEscape() {
  if (Peek(1) == '\n') return SkipContinuations();
  if (position_ + 1 == text_.size()) {
    open_ended_ = true;
    return PushText(PartKind::kQuoted, text_.substr(position_++));
  }
  const size_t start = position_ + 1;
  position_ += 2;
  while (IsContinuation(Peek())) ++position_;
  PushText(PartKind::kQuoted, TextFrom(start));
}

void Parser::ScanSingleQuotes() {
  const size_t start = position_ + 1;
  const size_t end = text_.find('\'', start);
  if (end == std::string_view::npos) FailUnclosed('\'');
  PushText(PartKind::kQuoted, text_.substr(start, end - start));
  position_ = end + 1;
}

void Parser::ScanAnsiQuotes() {
  const size_t start = position_ + 1;
  size_t end = start;
  while (end < text_.size() && text_[end] != '\'') end += text_[end] == '\\' ? 2 : 1;
  if (end >= text_.size()) FailUnclosed('\'');
  PushText(PartKind::kQuoted, arena_.Copy(DecodeAnsiQuotes(text_.substr(start, end - start))));
  position_ = end + 1;
}

void Parser::ScanDoubleQuotes(QuotedUntil until) {
  const size_t start = position_++;
  const size_t base = parts_.size();
  ScanQuoted(until);
  if (!Accept("\"")) {
    position_ = start;
    FailUnclosed('"');
  }
  const Nodes<Part> parts = TakeParts(base);
  PushText(PartKind::kDoubleQuoted, TextFrom(start));
  parts_.back().parts = parts;
}

}  // namespace shunt::syntax
