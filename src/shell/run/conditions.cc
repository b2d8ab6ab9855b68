// case, [[ ]] and the inside of (( )).
#include <algorithm>

#include "base/regex/regex.h"
#include "base/text/pattern.h"
#include "shell/builtins/test_operators.h"
#include "shell/run/run.h"
#include "shell/variables/plain_text.h"

namespace shunt::shell {
namespace {

using syntax::ConditionKind;

constexpr int kBadRegexStatus = 2;

bool Selects(Shell& shell, const syntax::Case::Clause& clause, std::string_view subject) {
  return std::ranges::any_of(clause.patterns, [&](const syntax::Word& pattern) {
    const auto matches = shell.options.nocasematch ? std::nullopt : MatchesSimply(pattern, subject);
    return matches ? *matches : MatchesCasePattern(shell, pattern, subject);
  });
}

int MatchRegex(Shell& shell, std::string_view subject, std::string_view pattern) {
  const auto regex = Regex::Compile(
      pattern, {.ignore_case = shell.options.nocasematch, .bytes = UsesBytes(shell)});
  if (!regex) return kBadRegexStatus;
  std::vector<RegexSpan> groups;
  std::vector<std::string> texts;
  const bool matches = regex->Search(subject, 0, groups);
  for (size_t i = 0; matches && i < groups.size(); ++i) {
    RequireMemory(groups[i].In(subject).size() * (i + 1));
    texts.emplace_back(groups[i].In(subject));
  }
  SetArray(shell, "BASH_REMATCH", std::move(texts));
  return matches ? 0 : 1;
}

bool CompareNumbers(Shell& shell, std::string_view op, std::string_view left_text,
                    std::string_view right_text) {
  const std::optional<int64_t> left = TryEvaluate(shell, left_text, "[[");
  const std::optional<int64_t> right = left ? TryEvaluate(shell, right_text, "[[") : std::nullopt;
  if (!right) return false;
  if (op == "-eq") return *left == *right;
  if (op == "-ne") return *left != *right;
  if (op == "-lt") return *left < *right;
  if (op == "-le") return *left <= *right;
  return op == "-gt" ? *left > *right : *left >= *right;
}

bool IsPatternOperator(std::string_view op) { return op == "==" || op == "=" || op == "!="; }

// `right` is expanded as `op` needs it: to a pattern, a regular expression or a plain string.
int Compare(Shell& shell, std::string_view op, std::string_view left, std::string_view right) {
  if (op == "=~") return MatchRegex(shell, left, right);
  bool holds = false;
  if (IsPatternOperator(op)) {
    const Pattern pattern(right, {.extended = true, .ignore_case = shell.options.nocasematch});
    holds = pattern.Matches(left) != (op == "!=");
  } else if (op == "<" || op == ">") {
    holds = op == "<" ? left < right : left > right;
  } else if (op == "-nt" || op == "-ot" || op == "-ef") {
    holds = CompareFiles(shell, op, left, right);
  } else {
    holds = CompareNumbers(shell, op, left, right);
  }
  return holds ? 0 : 1;
}

std::string_view Shown(std::string_view operand) { return operand.empty() ? "''" : operand; }

int TestBinary(Shell& shell, const syntax::Condition& test, std::string_view negation) {
  const std::string left = ExpandToString(shell, test.left);
  const MemoryCharge charge = ChargeFor({&left, 1});
  const bool takes_pattern = IsPatternOperator(test.op);
  if (takes_pattern && !shell.options.xtrace) {
    return MatchesPattern(shell, test.right, left) != (test.op == "!=") ? 0 : 1;
  }
  const std::string right = takes_pattern     ? ExpandToPattern(shell, test.right)
                            : test.op == "=~" ? ExpandToRegex(shell, test.right)
                                              : ExpandToString(shell, test.right);
  if (shell.options.xtrace) {
    Trace(shell, fmt::format("[[ {}{} {} {} ]]", negation, Shown(left), test.op, Shown(right)));
  }
  return Compare(shell, test.op, left, right);
}

int TestUnary(Shell& shell, const syntax::Condition& test, std::string_view negation) {
  const std::string operand =
      test.op == "-v" ? ExpandToReference(shell, test.left) : ExpandToString(shell, test.left);
  if (shell.options.xtrace) {
    Trace(shell, fmt::format("[[ {}{} {} ]]", negation, test.op, Shown(operand)));
  }
  return UnaryTest(shell, test.op, operand) ? 0 : 1;
}

// `negation` is only for the trace.
int Test(Shell& shell, const syntax::Condition& test, std::string_view negation = {}) {
  CheckStack();
  if (test.kind == ConditionKind::kUnary) return TestUnary(shell, test, negation);
  if (test.kind == ConditionKind::kBinary) return TestBinary(shell, test, negation);
  if (test.kind == ConditionKind::kNot) {
    return Test(shell, *test.children.front(), negation.empty() ? "! " : "") == 0 ? 1 : 0;
  }
  int status = 0;
  for (const syntax::Condition* child : test.children) {
    status = Test(shell, *child);
    if ((status == 0) == (test.kind == ConditionKind::kOr)) break;
  }
  return status;
}

[[gnu::always_inline]] inline int RunClauses(Shell& shell, const syntax::Case& command,
                                             std::string_view subject) {
  int status = 0;
  bool falls_through = false;
  for (const syntax::Case::Clause& clause : command.clauses) {
    if (!falls_through && !Selects(shell, clause, subject)) continue;
    status = clause.body != nullptr ? Execute(shell, *clause.body) : 0;
    if (shell.flow != Flow::kNext || clause.ending == syntax::Case::Ending::kBreak) break;
    falls_through = clause.ending == syntax::Case::Ending::kFallThrough;
  }
  return status;
}

[[gnu::noinline]] int ExpandAndRunClauses(Shell& shell, const syntax::Case& command) {
  const std::string subject = ExpandToString(shell, command.subject);
  const MemoryCharge charge = ChargeFor({&subject, 1});
  return RunClauses(shell, command, subject);
}

}  // namespace

int RunCase(Shell& shell, const syntax::Case& command) {
  shell.line = command.line;
  if (shell.options.xtrace) TraceHeading(shell, command);
  if (!Announce(shell, command)) return shell.status;
  // A variable's own text will do if nothing can change it before the last comparison.
  const Text* const text =
      command.is_plain ? FindShortText(shell, command.subject.variable) : nullptr;
  return text != nullptr ? RunClauses(shell, command, text->view())
                         : ExpandAndRunClauses(shell, command);
}

int RunConditional(Shell& shell, const syntax::Conditional& command) {
  if (!Announce(shell, command)) return shell.status;
  return Conclude(shell, command, Test(shell, *command.condition));
}

std::optional<int64_t> EvaluateTraced(Shell& shell, const syntax::Arithmetic& arithmetic) {
  if (!shell.options.xtrace) return TryEvaluate(shell, arithmetic);
  const std::string text = ExpandArithmeticText(shell, arithmetic);
  Trace(shell, fmt::format("(( {} ))", text));
  return TryEvaluate(shell, text, "((");
}

}  // namespace shunt::shell
