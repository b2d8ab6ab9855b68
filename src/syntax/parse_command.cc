// Lists, pipelines and function definitions.
#include "base/tasks/budget.h"
#include "base/text/short_names.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool EndsList(std::string_view word) {
  return IsOneOf(word, "}", "then", "do", "done", "fi", "else", "elif", "esac");
}

}  // namespace

const Command* Parser::ParseStatement() {
  const size_t base = commands_.size();
  while (true) {
    SkipBlanks();
    ExpandAliases();
    if (AtEnd()) break;
    if (AcceptNewline()) {
      // An alias's value may hold several lines; all of them belong to this statement.
      if (commands_.size() > base && suspended_.empty()) break;
    } else if (!ParseListItem() && !AtEnd() && Peek() != '\n') {
      FailUnexpected();
    }
  }
  ReadHereDocuments();
  return TakeList(base);
}

const Command* Parser::ParseAllStatements() {
  const size_t base = commands_.size();
  while (const Command* statement = ParseStatement()) commands_.push_back(statement);
  return TakeList(base);
}

const Command* Parser::TakeList(size_t base) {
  const Nodes<const Command*> commands = Take(commands_, base);
  if (commands.size() <= 1) return commands.empty() ? nullptr : commands.front();
  List* list = NewCommand<List>();
  list->line = commands.front()->line;
  list->offset = commands.front()->offset;
  list->commands = commands;
  return list;
}

bool Parser::AtListEnd() {
  do {
    SkipLines();
    ExpandAliases();
  } while (Peek() == '\n');
  return AtEnd() || Peek() == ')' || LooksAt(";;") || LooksAt(";&") || EndsList(PeekBareWord());
}

const Command* Parser::ParseList() {
  const size_t base = commands_.size();
  while (!AtListEnd()) {
    if (!ParseListItem() && Peek() != '\n') break;
  }
  return TakeList(base);
}

const Command* Parser::ParseRequiredList() {
  const Command* list = ParseList();
  if (list == nullptr) FailUnexpected();
  return list;
}

// Pushes one and-or list onto commands_. Returns whether a ; or & followed it.
bool Parser::ParseListItem() {
  const Command* command = ParseAndOr();
  SkipBlanks();
  if (Accept("&")) {
    commands_.push_back(InBackground(*command));
    return true;
  }
  commands_.push_back(command);
  return Peek(1) != ';' && Peek(1) != '&' && Accept(";");
}

const Command* Parser::InBackground(const Command& command) {
  Background* background = NewCommand<Background>();
  background->line = command.line;
  background->offset = command.offset;
  background->body = &command;
  background->arena = &arena_;
  return background;
}

const Command* Parser::ParseAndOr() {
  const Command* first = ParsePipeline();
  SkipBlanks();
  if (!LooksAt("&&") && !LooksAt("||")) return first;
  std::vector<AndOr::Link> links = {{true, first}};
  while (LooksAt("&&") || LooksAt("||")) {
    const bool on_success = Peek() == '&';
    position_ += 2;
    SkipLines();
    links.push_back({on_success, ParsePipeline()});
    SkipBlanks();
  }
  AndOr* chain = NewCommand<AndOr>();
  chain->line = first->line;
  chain->offset = first->offset;
  chain->links = Keep(links);
  return chain;
}

// Reads any number of ! and time. Returns whether there was one.
bool Parser::ParsePipelinePrefix(Pipeline& pipeline) {
  for (bool found = false;; found = true) {
    SkipBlanks();
    ExpandAliases();
    if (AcceptKeyword("!")) {
      pipeline.negated = !pipeline.negated;
    } else if (AcceptKeyword("time")) {
      pipeline.timed = true;
      SkipBlanks();
      pipeline.posix_time = AcceptKeyword("-p");
      SkipBlanks();
      if (AcceptKeyword("--")) pipeline.posix_time = true;
    } else {
      return found;
    }
  }
}

const Command* Parser::ParsePipeline() {
  Pipeline pipeline;
  pipeline.kind = Pipeline::kKind;
  pipeline.line = Line();
  pipeline.offset = static_cast<uint32_t>(SourceOffset());
  const bool prefixed = ParsePipelinePrefix(pipeline);
  if (prefixed && (AtEnd() || Peek() == '\n' || Peek() == ';')) return arena_.New(pipeline);

  const size_t base = commands_.size();
  while (true) {
    Command* stage = ParseCommand();
    SkipBlanks();
    const bool piped = Peek(1) != '|' && Accept("|");
    if (!piped && !prefixed && commands_.size() == base) return stage;
    stage->follows_negation = pipeline.negated && !piped && commands_.size() == base;
    commands_.push_back(stage);
    if (!piped) break;
    if (Accept("&")) JoinStandardError(*stage);
    SkipLines();
    ExpandAliases();
  }
  pipeline.stages = Take(commands_, base);
  return arena_.New(pipeline);
}

void Parser::JoinStandardError(Command& command) {
  std::vector<Redirection> all(command.redirections.begin(), command.redirections.end());
  all.push_back({.op = RedirectOp::kDuplicateOutput,
                 .fd = 2,
                 .explicit_fd = true,
                 .target = Parser(arena_, "1").ParseWholeWord()});
  command.redirections = Keep(all);
}

Command* Parser::ParseCommand() {
  CheckStack();
  CheckBudget();
  if (Command* compound = ParseCompound()) return compound;
  if (AcceptKeyword("function")) return ParseFunctionKeyword();
  if (AcceptKeyword("coproc")) return ParseCoprocess();
  const std::string_view word = PeekBareWord();
  if (EndsList(word) || IsOneOf(word, "in", "]]", "!")) FailUnexpected();
  return ParseSimpleCommand();
}

Command* Parser::ParseFunctionKeyword() {
  const Word name = ParseRequiredWord();
  SkipBlanks();
  const size_t after_name = position_;
  if (Accept("(")) {
    while (IsBlank(Peek())) ++position_;
    if (!Accept(")")) position_ = after_name;  // The body is a subshell.
  }
  return ParseFunctionBody(name);
}

Command* Parser::ParseFunctionBody(const Word& name) {
  Function* function = NewCommand<Function>();
  function->name = name;
  function->arena = &arena_;
  SkipLines();
  function->body = ParseCompound();
  if (function->body == nullptr) FailUnexpected();
  return function;
}

Command* Parser::ParseCoprocess() {
  Coprocess* coprocess = NewCommand<Coprocess>();
  coprocess->name = "COPROC";
  coprocess->arena = &arena_;
  SkipBlanks();
  coprocess->body = ParseCompound();
  if (coprocess->body != nullptr) return coprocess;

  // The first word is a name only if a compound command follows it.
  const size_t start = position_;
  if (const std::string_view name = PeekBareWord(); IsName(name)) {
    position_ += name.size();
    while (IsBlank(Peek())) ++position_;
    coprocess->body = ParseCompound();
    if (coprocess->body != nullptr) {
      coprocess->name = name;
      return coprocess;
    }
  }
  position_ = start;
  coprocess->body = ParseSimpleCommand();
  return coprocess;
}

}  // namespace shunt::syntax
