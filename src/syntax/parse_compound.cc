// Groups, subshells, loops, if and case.
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool IsBlankText(const Arithmetic& arithmetic) {
  return arithmetic.word.text.find_first_not_of(" \t\n") == std::string_view::npos;
}

}  // namespace

Command* Parser::ParseCompound() {
  const size_t offset = SourceOffset();
  Command* command = ParseBareCompound();
  if (command == nullptr) return nullptr;
  command->offset = static_cast<uint32_t>(offset);
  std::vector<Redirection> redirections;
  do {
    SkipBlanks();
  } while (ParseRedirection(redirections));
  command->redirections = Keep(redirections);
  return command;
}

Command* Parser::ParseBareCompound() {
  if (Peek() == '(') return ParseParenthesized();
  if (AcceptKeyword("{")) return ParseGroup();
  if (AcceptKeyword("if")) return ParseIf();
  if (AcceptKeyword("while")) return ParseWhile(false);
  if (AcceptKeyword("until")) return ParseWhile(true);
  if (AcceptKeyword("for")) return ParseFor(false);
  if (AcceptKeyword("select")) return ParseFor(true);
  if (AcceptKeyword("case")) return ParseCase();
  if (AcceptKeyword("[[")) return ParseConditional();
  return nullptr;
}

Command* Parser::ParseParenthesized() {
  if (const Arithmetic* arithmetic = TryDoubleParentheses()) {
    ArithmeticCommand* command = NewCommand<ArithmeticCommand>();
    command->arithmetic = arithmetic;
    return command;
  }
  Subshell* subshell = NewCommand<Subshell>();
  ++position_;
  subshell->body = ParseRequiredList();
  Expect(")");
  subshell->line = Line();  // As bash counts it.
  return subshell;
}

Command* Parser::ParseGroup() {
  Group* group = NewCommand<Group>();
  group->body = ParseRequiredList();
  ExpectKeyword("}");
  return group;
}

Command* Parser::ParseIf() {
  If* command = NewCommand<If>();
  std::vector<If::Branch> branches;
  do {
    const Command* condition = ParseRequiredList();
    ExpectKeyword("then");
    branches.push_back({condition, ParseRequiredList()});
  } while (AcceptKeyword("elif"));
  if (AcceptKeyword("else")) command->otherwise = ParseRequiredList();
  ExpectKeyword("fi");
  command->branches = Keep(branches);
  return command;
}

Command* Parser::ParseWhile(bool until) {
  While* loop = NewCommand<While>();
  loop->until = until;
  loop->condition = ParseRequiredList();
  ExpectKeyword("do");
  loop->body = ParseRequiredList();
  ExpectKeyword("done");
  return loop;
}

Command* Parser::ParseFor(bool select) {
  SkipBlanks();
  if (!select && LooksAt("((")) return ParseArithmeticFor();
  For* loop = NewCommand<For>();
  loop->select = select;
  loop->variable = ParseRequiredWord().text;
  SkipLines();
  const size_t base = words_.size();
  if (AcceptKeyword("in")) {
    for (SkipBlanks(); AtWord(); SkipBlanks()) words_.push_back(ParseWord());
    if (Peek() != ';' && Peek() != '\n') FailUnexpected();
  } else {
    words_.push_back(Parser(arena_, "\"$@\"").ParseWholeWord());
  }
  loop->words = Take(words_, base);
  loop->body = ParseLoopBody();
  return loop;
}

Command* Parser::ParseArithmeticFor() {
  ArithmeticFor* loop = NewCommand<ArithmeticFor>();
  position_ += 2;
  for (const Arithmetic** clause : {&loop->start, &loop->condition, &loop->step}) {
    while (IsBlank(Peek())) ++position_;
    const Arithmetic* arithmetic = ParseArithmeticText(QuotedUntil::kSemicolon);
    if (!IsBlankText(*arithmetic)) *clause = arithmetic;
    if (AtEnd()) FailUnclosed(')');
    if (clause == &loop->step) break;
    if (!Accept(";")) Fail("syntax error: arithmetic expression required");
  }
  if (Peek() == ';') Fail("syntax error: `;' unexpected");
  if (!Accept("))")) FailUnexpected();
  loop->body = ParseLoopBody();
  return loop;
}

const Command* Parser::ParseLoopBody() {
  SkipBlanks();
  if (Peek(1) != ';') Accept(";");
  SkipLines();
  const bool braces = AcceptKeyword("{");
  if (!braces) ExpectKeyword("do");
  const Command* body = ParseRequiredList();
  ExpectKeyword(braces ? "}" : "done");
  return body;
}

Command* Parser::ParseCase() {
  Case* command = NewCommand<Case>();
  command->subject = ParseRequiredWord();
  SkipLines();
  ExpectKeyword("in");
  std::vector<Case::Clause> clauses;
  for (SkipLines(); !AcceptKeyword("esac"); SkipLines()) clauses.push_back(ParseCaseClause());
  command->clauses = Keep(clauses);
  command->is_plain = std::ranges::all_of(clauses, [](const Case::Clause& clause) {
    return clause.ending == Case::Ending::kBreak &&
           std::ranges::all_of(clause.patterns, &Word::is_constant);
  });
  return command;
}

Case::Clause Parser::ParseCaseClause() {
  Case::Clause clause;
  Accept("(");
  const size_t base = words_.size();
  do {
    words_.push_back(ParseRequiredWord());
    SkipBlanks();
  } while (Accept("|"));
  Expect(")");
  clause.patterns = Take(words_, base);
  clause.body = ParseList();
  if (Accept(";;&")) {
    clause.ending = Case::Ending::kTestNext;
  } else if (Accept(";&")) {
    clause.ending = Case::Ending::kFallThrough;
  } else if (!Accept(";;") && PeekBareWord() != "esac") {
    FailUnexpected();
  }
  return clause;
}

}  // namespace shunt::syntax
