#include "commands/awk/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace shunt::commands::awk {

Tree Parse(std::span<const Source> sources, const Warner& warn) {
  return Parser(Tokenize(sources, warn)).Run();
}

Parser::Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {
  tree_.globals.reserve(2 * kSpecialCount);
  tree_.globals.assign(kSpecialNames.begin(), kSpecialNames.end());
  tree_.may_be_array.resize(kSpecialCount);
  for (const Special array : {kArgv, kEnviron, kProcinfo}) tree_.may_be_array[array] = true;
}

Tree Parser::Run() {
  for (SkipTerminators(); Peek().kind != Token::Kind::kEnd; SkipTerminators()) ParseItem();
  for (const Tree::Function& function : tree_.functions) {
    if (function.body == nullptr || !IsGlobal(function.routine.name)) continue;
    DieOfError(function.body->position,
               fmt::format("function `{}' called with space between name and `(',\n"
                           "or used as a variable or an array",
                           function.routine.name));
  }
  return std::move(tree_);
}

const Token& Parser::Peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::Take() {
  if (Peek().kind == Token::Kind::kEnd) Unexpected();
  return tokens_[next_++];
}

bool Parser::At(std::string_view symbol, std::size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Token::Kind::kSymbol && token.text[0] == symbol.front() &&
         token.text == symbol;
}

bool Parser::Accept(std::string_view symbol) {
  if (!At(symbol)) return false;
  ++next_;
  return true;
}

void Parser::Expect(std::string_view symbol) {
  if (!Accept(symbol)) Unexpected();
}

void Parser::SkipNewlines() {
  while (At("\n")) ++next_;
}

void Parser::SkipTerminators() {
  while (At("\n") || At(";")) ++next_;
}

bool Parser::AtStatementEnd() const { return At("\n") || At(";") || At("}"); }

void Parser::Unexpected() const {
  const bool at_end = At("\n") || Peek().kind == Token::Kind::kEnd;
  DieOfSyntax(Peek().position, at_end ? "unexpected newline or end of string" : "syntax error");
}

Node* Parser::Make(Kind kind, std::vector<Node*> children) {
  CheckBudget();
  tree_.charge.Add(2 * sizeof(Node));  // With its bytecode.
  Node& node = tree_.nodes.emplace_back(
      Node{kind, tokens_[next_ == 0 ? 0 : next_ - 1].position, std::move(children)});
  node.has_effects = kind == Kind::kAssign || kind == Kind::kUpdate || kind == Kind::kPostAdd ||
                     kind == Kind::kCall || kind == Kind::kCallByName || kind == Kind::kGetline;
  for (const Node* child : node.children) node.has_effects |= child && child->has_effects;
  return &node;
}

Node* Parser::MakeNumber(double number) {
  Node* const node = Make(Kind::kNumber);
  node->number = number;
  return node;
}

Node* Parser::MakeRecord() { return Make(Kind::kField, {MakeNumber(0)}); }

Node* Parser::MakeVariable(const Token& name) {
  Node* const node = Make(Kind::kVariable);
  const auto parameter = std::ranges::find(parameters_, name.text);
  if (parameter != parameters_.end()) {
    node->index = LocalOperand(parameter - parameters_.begin());
    return node;
  }
  if (name.text == "SYMTAB" || name.text == "FUNCTAB") {
    DieOfError(name.position, name.text + " is not supported");
  }
  const std::uint32_t index = GlobalIndex(name.text);
  if (index < kSpecialCount) tree_.mentions[index] = true;
  node->index = GlobalOperand(index);
  return node;
}

bool Parser::IsGlobal(const std::string& name) const {
  return globals_.contains(name) || std::ranges::count(kSpecialNames, name) > 0;
}

std::uint32_t Parser::GlobalIndex(const std::string& name) {
  const auto* const special = std::ranges::find(kSpecialNames, name);
  if (special != kSpecialNames.end()) return special - kSpecialNames.begin();
  const auto [entry, added] = globals_.emplace(name, tree_.globals.size());
  if (added) {
    tree_.globals.push_back(name);
    tree_.may_be_array.push_back(false);
  }
  return entry->second;
}

std::uint32_t Parser::FunctionIndex(const std::string& name) {
  const auto [entry, added] = functions_.emplace(name, tree_.functions.size());
  if (added) tree_.functions.push_back({{name}});
  return entry->second;
}

void Parser::NoteMayBeArray(const Node& node) {
  if (node.kind == Kind::kVariable && !IsLocal(node.index)) {
    tree_.may_be_array[node.index / 2] = true;
  }
}

void Parser::ParseItem() {
  if (Accept("function") || Accept("func")) return ParseFunction();
  const std::string& word = Peek(1).text;
  if (At("@") && (word == "include" || word == "load" || word == "namespace")) {
    DieOfError(Peek().position, fmt::format("@{} is not supported", word));
  }
  for (const Phase phase : {kBegin, kBeginFile, kEndFile, kEnd}) {
    if (!Accept(kPhaseNames[phase])) continue;
    phase_ = phase;
    tree_.rules[phase].push_back(ParseBlock());
    phase_ = kMain;
    return;
  }
  ParseRule();
}

void Parser::ParseFunction() {
  if (Peek().kind == Token::Kind::kBuiltin) {
    DieOfSyntax(Peek().position,
                fmt::format("`{}' is a built-in function, it cannot be redefined", Peek().text));
  }
  if (Peek().kind != Token::Kind::kName && Peek().kind != Token::Kind::kCall) Unexpected();
  const Token& name = Take();
  const std::uint32_t index = FunctionIndex(name.text);
  if (tree_.functions[index].body != nullptr) {
    DieOfError(name.position, fmt::format("function name `{}' previously defined", name.text));
  }
  Expect("(");
  while (!Accept(")")) {
    CheckBudget();
    if (!parameters_.empty()) Expect(",");
    SkipNewlines();
    if (Peek().kind != Token::Kind::kName) Unexpected();
    const std::string& parameter = Take().text;
    if (parameter == name.text || std::ranges::count(parameters_, parameter) != 0 ||
        std::ranges::count(kSpecialNames, parameter) != 0) {
      DieOfError(name.position, fmt::format("function `{}': cannot use `{}' as a parameter name",
                                            name.text, parameter));
    }
    parameters_.push_back(parameter);
  }
  SkipNewlines();
  in_function_ = true;
  Node* const body = ParseBlock();
  in_function_ = false;
  tree_.functions[index] = {{name.text, std::exchange(parameters_, {})}, body};
}

void Parser::ParseRule() {
  if (At("{")) return tree_.rules[kMain].push_back(ParseBlock());
  Node* const first = ParseExpression();
  Node* last = nullptr;
  if (Accept(",")) {
    SkipNewlines();
    last = ParseExpression();
  }
  if (!At("{") && !At("\n") && !At(";")) Unexpected();
  Node* const action = At("{") ? ParseBlock() : Make(Kind::kPrint, {nullptr});
  if (last == nullptr)
    return tree_.rules[kMain].push_back(Make(Kind::kIf, {first, action, nullptr}));
  Node* const range = Make(Kind::kRange, {first, last, action});
  range->index = GlobalOperand(GlobalIndex(fmt::format("range {}", tree_.rules[kMain].size())));
  tree_.rules[kMain].push_back(range);
}

Node* Parser::ParseBlock() {
  Expect("{");
  std::vector<Node*> statements;
  for (SkipTerminators(); !Accept("}"); SkipTerminators()) statements.push_back(ParseStatement());
  return Make(Kind::kBlock, std::move(statements));
}

Node* Parser::ParseStatement() {
  CheckStack();
  if (At("{")) return ParseBlock();
  if (Accept(";")) return Make(Kind::kBlock);
  if (Accept("if")) return ParseIf();
  if (Accept("while"))
    return Make(Kind::kLoop, {nullptr, ParseCondition(), nullptr, ParseLoopBody()});
  if (Accept("do")) return ParseDo();
  if (Accept("for")) return ParseFor();
  if (Accept("switch")) return ParseSwitch();
  Node* const statement = ParseTerminated();
  if (!AtStatementEnd()) Unexpected();
  Accept(";");
  return statement;
}

Node* Parser::ParseBody() {
  SkipNewlines();
  return ParseStatement();
}

Node* Parser::ParseLoopBody() {
  ++loops_;
  Node* const body = ParseBody();
  --loops_;
  return body;
}

Node* Parser::ParseCondition() {
  Expect("(");
  Node* const condition = ParseExpression();
  Expect(")");
  return condition;
}

Node* Parser::ParseIf() {
  Node* const condition = ParseCondition();
  Node* const then = ParseBody();
  SkipNewlines();
  return Make(Kind::kIf, {condition, then, Accept("else") ? ParseBody() : nullptr});
}

Node* Parser::ParseDo() {
  Node* const body = ParseLoopBody();
  SkipNewlines();
  Expect("while");
  Node* const loop = Make(Kind::kDo, {nullptr, ParseCondition(), nullptr, body});
  Accept(";");
  return loop;
}

Node* Parser::ParseFor() {
  Expect("(");
  Node* const start = At(";") ? nullptr : ParseSimpleStatement();
  if (start != nullptr && start->kind == Kind::kIn && (*start)[0].kind == Kind::kVariable &&
      Accept(")")) {
    return Make(Kind::kForIn, {start->children[0], start->children[1], ParseLoopBody()});
  }
  Expect(";");
  SkipNewlines();
  Node* const condition = At(";") ? nullptr : ParseExpression();
  Expect(";");
  SkipNewlines();
  Node* const step = At(")") ? nullptr : ParseSimpleStatement();
  Expect(")");
  return Make(Kind::kLoop, {start, condition, step, ParseLoopBody()});
}

Node* Parser::ParseSwitch() {
  std::vector<Node*> children{ParseCondition()};
  SkipNewlines();
  Expect("{");
  SkipNewlines();
  ++switches_;
  while (!Accept("}")) {
    Node* label = nullptr;
    if (!Accept("default")) {
      Expect("case");
      label = ParseUnary();
      if (label->kind > Kind::kTypedRegex) DieOfSyntax(label->position, "syntax error");
    }
    Expect(":");
    std::vector<Node*> statements;
    for (SkipTerminators(); !At("case") && !At("default") && !At("}"); SkipTerminators()) {
      statements.push_back(ParseStatement());
    }
    children.push_back(label);
    children.push_back(Make(Kind::kBlock, std::move(statements)));
  }
  --switches_;
  return Make(Kind::kSwitch, std::move(children));
}

Node* Parser::ParseTerminated() {
  const Position position = Peek().position;
  if (Accept("break")) {
    if (loops_ + switches_ > 0) return Make(Kind::kBreak);
    DieOfError(position, "`break' is not allowed outside a loop or switch");
  }
  if (Accept("continue")) {
    if (loops_ > 0) return Make(Kind::kContinue);
    DieOfError(position, "`continue' is not allowed outside a loop");
  }
  if (At("next") || At("nextfile")) return ParseNext();
  if (!At("exit") && !At("return")) return ParseSimpleStatement();
  const Kind kind = Take().text == "exit" ? Kind::kExit : Kind::kReturn;
  if (kind == Kind::kReturn && !in_function_) {
    DieOfSyntax(position, "`return' used outside function context");
  }
  return Make(kind, {AtStatementEnd() ? nullptr : ParseExpression()});
}

Node* Parser::ParseNext() {
  const Token& word = Take();
  const Kind kind = word.text == "next" ? Kind::kNext : Kind::kNextFile;
  if (phase_ == kMain || (phase_ == kBeginFile && kind == Kind::kNextFile)) return Make(kind);
  DieOfError(word.position, fmt::format("`{}' used in {} action", word.text, kPhaseNames[phase_]));
}

Node* Parser::ParseSimpleStatement() {
  if (At("print") || At("printf")) return ParsePrint();
  if (!Accept("delete")) return ParseExpression();
  const bool enclosed = Accept("(");
  Node* const target = ParseArray();
  if (enclosed) Expect(")");
  return Make(Kind::kDelete, {target});
}

Node* Parser::ParsePrint() {
  const Op op = Take().text == "print" ? Op::kPrint : Op::kPrintf;
  const auto redirection = [this] {
    if (At(">")) return Redirect::kFile;
    if (At(">>")) return Redirect::kAppend;
    if (At("|")) return Redirect::kPipe;
    return At("|&") ? Redirect::kCoprocess : Redirect::kNone;
  };
  in_print_ = true;
  std::vector<Node*> children;
  if (!AtStatementEnd() && !At(")") && redirection() == Redirect::kNone) {
    children.push_back(ParseExpression());
    while (Accept(",")) {
      SkipNewlines();
      children.push_back(ParseExpression());
    }
  }
  if (children.size() == 1 && children[0]->kind == Kind::kList) children = children[0]->children;
  const Redirect redirect = redirection();
  if (redirect != Redirect::kNone) Take();
  children.insert(children.begin(), redirect == Redirect::kNone ? nullptr : ParseBinary(kConcat));
  in_print_ = false;
  Node* const node = Make(Kind::kPrint, std::move(children));
  node->op = op;
  node->redirect = redirect;
  return node;
}

}  // namespace shunt::commands::awk
