// test and [, and the operators that they share with [[ ]].
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/builtins/test_operators.h"
#include "shell/shell.h"
#include "toolkit/test_expression.h"

namespace shunt::shell {
namespace {

bool TestShell(Shell& shell, char letter, std::string_view operand) {
  if (letter == 'v') return IsReferenceSet(shell, operand);
  if (letter == 'R') return IsNameref(shell, operand);
  const OptionName* option = FindOption(SetOptions(), operand);
  return option != nullptr && shell.options.*option->member;
}

int Test(Invocation& call, std::span<const std::string> words) {
  const Expected<bool> result =
      EvaluateTest(words, call.shell.files(), call.shell.services->commands.catalog,
                   [&](char letter, std::string_view operand) {
                     return TestShell(call.shell, letter, operand);
                   });
  if (result) return *result ? 0 : 1;
  const bool met_bracket = call.name == "[" && result.error().message == "`)' expected";
  call.Warn("{}{}", result.error().message, met_bracket ? ", found ]" : "");
  return kUsageStatus;
}

}  // namespace

bool UnaryTest(Shell& shell, std::string_view op, std::string_view operand) {
  const char letter = op.back();
  if (letter == 'n') return !operand.empty();
  if (letter == 'z') return operand.empty();
  if (letter == 't') return false;  // No descriptor of a session is a terminal.
  return IsFileTest(letter)
             ? TestFile(shell.files(), shell.services->commands.catalog, letter, operand)
             : TestShell(shell, letter, operand);
}

bool CompareFiles(Shell& shell, std::string_view op, std::string_view left,
                  std::string_view right) {
  return shunt::CompareFiles(shell.files(), op, left, right);
}

int TestBuiltin(Invocation& call) { return Test(call, call.args); }

int BracketBuiltin(Invocation& call) {
  if (!call.args.empty() && call.args.back() == "]") {
    return Test(call, call.args.first(call.args.size() - 1));
  }
  call.Warn("missing `]'");
  return kUsageStatus;
}

}  // namespace shunt::shell
