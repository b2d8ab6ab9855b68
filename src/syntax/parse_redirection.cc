// Redirections and the bodies of here-documents.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/tasks/budget.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

struct RedirectSpelling {
  std::string_view token;
  RedirectOp op;
};

// A token comes before its own prefixes.
constexpr std::array<RedirectSpelling, 12> kSpellings = {{
    {"<<<", RedirectOp::kHereString},
    {"<<-", RedirectOp::kHereDocument},
    {"<<", RedirectOp::kHereDocument},
    {"<&", RedirectOp::kDuplicateInput},
    {"<>", RedirectOp::kReadWrite},
    {"<", RedirectOp::kRead},
    {">>", RedirectOp::kAppend},
    {">&", RedirectOp::kDuplicateOutput},
    {">|", RedirectOp::kClobber},
    {">", RedirectOp::kWrite},
    {"&>>", RedirectOp::kAppendBoth},
    {"&>", RedirectOp::kWriteBoth},
}};

// A delimiter loses its quotes, but nothing in it is expanded.
void AppendUnquoted(Nodes<Part> parts, std::string& out) {
  for (const Part& part : parts) {
    if (part.kind == PartKind::kDoubleQuoted) {
      AppendUnquoted(part.parts, out);
    } else {
      out += part.text;
    }
  }
}

bool EndsWithContinuation(std::string_view line) {
  const size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

}  // namespace

bool Parser::ParseRedirection(std::vector<Redirection>& redirections) {
  if (IsNameStart(Peek()) || Peek() == '-' || Peek() == '\n') return false;
  size_t prefix = 0;
  if (Peek() == '{' && IsNameStart(Peek(1))) {
    for (prefix = 1; IsNameCharacter(Peek(prefix));) ++prefix;
    if (Peek(prefix) == '[') {
      while (Peek(prefix) != '\0' && !IsMetacharacter(Peek(prefix)) && Peek(prefix++) != ']') {
      }
    }
    if (Peek(prefix++) != '}') return false;
  } else {
    while (IsDigit(Peek(prefix))) ++prefix;
  }
  const char first = Peek(prefix);
  const bool is_angle = (first == '<' || first == '>') && Peek(prefix + 1) != '(';
  if (!is_angle && !LooksAt("&>")) return false;

  Redirection redirection{.fd = first == '<' ? 0 : 1};
  if (Peek() == '{') {
    redirection.variable = text_.substr(position_ + 1, prefix - 2);
  } else if (prefix > 0) {
    const char* digits = text_.data() + position_;
    if (std::from_chars(digits, digits + prefix, redirection.fd).ec != std::errc()) return false;
    redirection.explicit_fd = true;
  }
  position_ += prefix;
  const RedirectSpelling& spelling = *std::ranges::find_if(
      kSpellings, [&](const RedirectSpelling& each) { return Accept(each.token); });
  redirection.op = spelling.op;
  SkipBlanks();
  if (AtEnd()) Fail("syntax error near unexpected token `newline'");
  redirection.target = ParseRequiredWord();
  if (redirection.op == RedirectOp::kHereDocument) {
    redirection.here = AwaitHereDocument(redirection.target, spelling.token == "<<-");
  }
  redirections.push_back(redirection);
  return true;
}

const HereDocument* Parser::AwaitHereDocument(const Word& delimiter, bool strip_tabs) {
  std::string text;
  AppendUnquoted(delimiter.parts, text);
  HereDocument* document = arena_.New(
      HereDocument{.delimiter = arena_.Copy(text), .strip_tabs = strip_tabs, .first_line = Line()});
  pending_.push_back({document, delimiter.has_quotes});
  return document;
}

void Parser::ReadHereDocuments() {
  for (const PendingHereDocument& pending : std::exchange(pending_, {})) {
    const uint32_t line = Line();
    const std::string_view body = arena_.Copy(ReadHereLines(pending));
    if (pending.quoted) {
      const size_t base = parts_.size();
      PushText(PartKind::kQuoted, body);
      pending.document->body = FinishWord(base, position_);
      pending.document->body.text = body;
    } else {
      pending.document->body = Parser(arena_, body, 0, line, aliases_).ParseHereText();
    }
  }
}

std::string Parser::ReadHereLines(const PendingHereDocument& pending) {
  const std::string_view delimiter = pending.document->delimiter;
  std::string body;
  size_t line_start = 0;  // In `body`: a continued line is compared as a whole.
  while (!AtEnd()) {
    CheckBudget();
    const bool is_continued = body.size() > line_start;
    while (pending.document->strip_tabs && !is_continued && Peek() == '\t') ++position_;
    const size_t end = std::min(text_.find('\n', position_), text_.size());
    const std::string_view line = text_.substr(position_, end - position_);
    if (substitution_depth_ > 0 && line.starts_with(delimiter) &&
        line.substr(delimiter.size()).starts_with(')')) {
      position_ += delimiter.size();
      return body;
    }
    position_ = std::min(end + 1, text_.size());
    body += line;
    if (!pending.quoted && EndsWithContinuation(line)) {
      body.pop_back();
      continue;
    }
    if (std::string_view(body).substr(line_start) == delimiter) {
      body.resize(line_start);
      return body;
    }
    body += '\n';
    line_start = body.size();
  }
  open_ended_ = true;
  pending.document->unclosed_line = Line() - (source_.ends_with('\n') ? 1 : 0);
  return body;
}

}  // namespace shunt::syntax
