#include "policy/analysis/analysis.h"

#include <utility>

#include "policy/analysis/analyzer.h"

namespace shunt::policy {

using syntax::CommandKind;
using syntax::PartKind;

Analysis Analyze(const syntax::Program& program, const shell::SessionShell& shell, std::string cwd,
                 const std::vector<Environment::Variable>* env) {
  Analyzer analyzer(shell, std::move(cwd), env);
  analyzer.Walk(program);
  return analyzer.Finish();
}

Analyzer::Analyzer(const shell::SessionShell& shell, std::string cwd,
                   const std::vector<Environment::Variable>* env)
    : shell_(shell), known_(shell, std::move(cwd)) {
  if (env != nullptr) {
    for (const auto& [name, value] : *env) known_.Set(name, value);
    return;
  }
  known_.ForgetVariables();
  // These only say where the shell is and how it splits words.
  for (const char* name : {"IFS", "HOME", "PWD"}) known_.Set(name, shell.Variable(name));
}

Analysis Analyzer::Finish() {
  if (result_.commands.empty()) List({}, {}, true);
  return std::move(result_);
}

void Analyzer::Walk(const syntax::Program& program) {
  for (const syntax::Statement& statement : program.statements) Walk(statement.command);
}

void Analyzer::Walk(const syntax::Command* command) {
  if (command == nullptr) return;
  CheckStack();
  CheckBudget();
  ++steps_;
  if (command->kind == CommandKind::kSimple)
    return WalkSimple(command->As<syntax::SimpleCommand>());
  if (command->redirections.empty()) return WalkStructure(*command);

  // They are listed in source order, but they happen before the body can change anything.
  const auto first = static_cast<std::ptrdiff_t>(result_.commands.size());
  WalkRedirections(command->redirections);
  const auto body = static_cast<std::ptrdiff_t>(result_.commands.size());
  const bool inherited =
      std::exchange(inherits_text_, inherits_text_ || HasText(command->redirections));
  WalkStructure(*command);
  inherits_text_ = inherited;
  const auto move_to_end = [&](auto& list) {
    std::rotate(list.begin() + first, list.begin() + body, list.end());
  };
  move_to_end(result_.commands);
  move_to_end(result_.facts);
}

// Whatever one turn changes is unknown in the next, so a rehearsal first finds those changes.
template <typename Body>
void Analyzer::WalkLoop(Body body) {
  const Knowledge::Mark start = known_.Here();
  if (!rehearsing_) {
    rehearsing_ = true;
    body();
    rehearsing_ = false;
    known_.Doubt(start);
    if (known_.cwd() != start.cwd) {
      known_.ChangeDirectory({start.cwd});
      known_.DoubtDirectory();
    }
  }
  body();
  known_.Doubt(start);
}

void Analyzer::WalkStructure(const syntax::Command& command) {
  switch (command.kind) {
    case CommandKind::kSimple: return;
    case CommandKind::kPipeline: {
      const auto stages = command.As<syntax::Pipeline>().stages;
      if (stages.size() == 1) return Walk(stages.front());
      for (const syntax::Command* stage : stages) WalkInSubshell(stage);
      return;
    }
    case CommandKind::kAndOr: return WalkAndOr(command.As<syntax::AndOr>());
    case CommandKind::kList:
      for (const syntax::Command* item : command.As<syntax::List>().commands) Walk(item);
      return;
    case CommandKind::kBackground: return WalkInSubshell(command.As<syntax::Background>().body);
    case CommandKind::kCoprocess: return WalkInSubshell(command.As<syntax::Coprocess>().body);
    case CommandKind::kSubshell: return WalkInSubshell(command.As<syntax::Subshell>().body);
    case CommandKind::kGroup: return Walk(command.As<syntax::Group>().body);
    case CommandKind::kIf: return WalkIf(command.As<syntax::If>());
    case CommandKind::kCase: return WalkCase(command.As<syntax::Case>());
    case CommandKind::kWhile:
      return WalkLoop([this, &loop = command.As<syntax::While>()] {
        Walk(loop.condition);
        Walk(loop.body);
      });
    case CommandKind::kFor: {
      const auto& loop = command.As<syntax::For>();
      for (const syntax::Word& word : loop.words) Scan(word.parts);
      known_.Set(loop.variable.text, std::nullopt);
      return WalkLoop([&] { Walk(loop.body); });
    }
    case CommandKind::kArithmeticFor: {
      const auto& loop = command.As<syntax::ArithmeticFor>();
      for (const auto* clause : {loop.start, loop.condition, loop.step}) Scan(clause);
      return WalkLoop([&] { Walk(loop.body); });
    }
    case CommandKind::kArithmetic: return Scan(command.As<syntax::ArithmeticCommand>().arithmetic);
    case CommandKind::kConditional:
      return WalkCondition(*command.As<syntax::Conditional>().condition);
    case CommandKind::kFunction: return WalkDefinition(command.As<syntax::Function>());
  }
}

// In `a && cd x && b`, b runs only if the cd did. That stops being so where the operator changes.
void Analyzer::WalkAndOr(const syntax::AndOr& chain) {
  Walk(chain.links.front().command);
  const Knowledge::Mark after_first = known_.Here();
  bool on_success = true;
  for (const syntax::AndOr::Link& link : chain.links.subspan(1)) {
    if (std::exchange(on_success, link.on_success) != link.on_success) known_.Doubt(after_first);
    Walk(link.command);
  }
  known_.Doubt(after_first);
}

void Analyzer::WalkIf(const syntax::If& choice) {
  Walk(choice.branches.front().condition);
  const Knowledge::Mark after_first = known_.Here();
  for (const syntax::If::Branch& branch : choice.branches) {
    if (&branch != choice.branches.data()) Walk(branch.condition);
    WalkMaybe(branch.body);
  }
  Walk(choice.otherwise);
  known_.Doubt(after_first);
}

void Analyzer::WalkCase(const syntax::Case& choice) {
  Scan(choice.subject.parts);
  for (const syntax::Case::Clause& clause : choice.clauses) {
    for (const syntax::Word& pattern : clause.patterns) Scan(pattern.parts);
    WalkMaybe(clause.body);
  }
}

void Analyzer::WalkDefinition(const syntax::Function& function) {
  functions_[function.name.is_constant ? function.name.value : function.name.text] = &function;
  // Nobody knows yet with which variables and arguments it will be called.
  const Knowledge::Mark outside = known_.Here();
  known_.ForgetVariables();
  auto positional = std::exchange(known_.positional, std::nullopt);
  calls_.push_back(&function);
  Walk(function.body);
  calls_.pop_back();
  known_.positional = std::move(positional);
  known_.Undo(outside);
}

void Analyzer::WalkCondition(const syntax::Condition& condition) {
  CheckStack();
  Scan(condition.left.parts);
  Scan(condition.right.parts);
  for (const syntax::Condition* child : condition.children) WalkCondition(*child);
}

void Analyzer::WalkMaybe(const syntax::Command* command) {
  const Knowledge::Mark before = known_.Here();
  Walk(command);
  known_.Doubt(before);
}

void Analyzer::WalkInSubshell(const syntax::Command* command) {
  const Knowledge::Mark outside = known_.Here();
  Walk(command);
  known_.Undo(outside);
}

void Analyzer::Scan(syntax::Nodes<syntax::Part> parts) {
  CheckStack();
  for (const syntax::Part& part : parts) {
    switch (part.kind) {
      case PartKind::kLiteral:
      case PartKind::kQuoted: break;
      case PartKind::kDoubleQuoted: Scan(part.parts); break;
      case PartKind::kParameter: Scan(*part.parameter); break;
      case PartKind::kArithmetic: Scan(part.arithmetic); break;
      case PartKind::kCommand:
      case PartKind::kProcessInput:
      case PartKind::kProcessOutput: WalkInSubshell(part.command); break;
      case PartKind::kBadCommand:
      case PartKind::kMalformed: result_.dynamic = true; break;
    }
  }
}

void Analyzer::Scan(const syntax::Parameter& parameter) {
  for (const syntax::Word* word : {parameter.operand, parameter.replacement}) {
    if (word != nullptr) Scan(word->parts);
  }
  if (parameter.subscript != nullptr && parameter.subscript->all == 0) Scan(parameter.subscript);
  Scan(parameter.offset);
  Scan(parameter.length);
  if (parameter.op == syntax::ParameterOp::kAssign) known_.Set(parameter.name.text, std::nullopt);
  // A name or a prompt that comes from a variable can hold a command substitution.
  if (parameter.indirect || parameter.letter == 'P') result_.dynamic = true;
}

void Analyzer::Scan(const syntax::Arithmetic* arithmetic) {
  if (arithmetic == nullptr) return;
  Scan(arithmetic->word.parts);
  Scan(arithmetic->compiled);
  if (arithmetic->compiled != nullptr) return;
  known_.ForgetVariables();
  result_.dynamic = true;
}

void Analyzer::Scan(const syntax::Expression* expression) {
  using syntax::Operator;
  if (expression == nullptr) return;
  CheckStack();
  if (expression->op >= Operator::kAssign && expression->op <= Operator::kPostDecrement) {
    known_.Set(expression->name.text, std::nullopt);
  }
  // A variable's value is evaluated in turn, and a subscript in it can run commands.
  if (expression->op == Operator::kVariable || expression->op == Operator::kOperand) {
    result_.dynamic |= known_.Get(expression->name.text).value_or("[").contains('[');
  }
  for (const auto* part : {expression->condition, expression->left, expression->right}) Scan(part);
}

void Analyzer::Scan(const syntax::Assignment& assignment) {
  Scan(assignment.subscript);
  Scan(assignment.value.parts);
  for (const syntax::ArrayElement& element : assignment.elements) Scan(element.word.parts);
}

void Analyzer::Scan(syntax::Nodes<syntax::Redirection> redirections) {
  for (const syntax::Redirection& redirection : redirections) {
    Scan(redirection.here != nullptr ? redirection.here->body.parts : redirection.target.parts);
    if (!redirection.variable.empty()) known_.Set(redirection.variable, std::nullopt);
  }
}

}  // namespace shunt::policy
