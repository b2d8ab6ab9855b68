// break, continue, return, exit and caller.
#include <algorithm>

#include "shell/builtins/arguments.h"
#include "shell/builtins/control.h"
#include "shell/errors.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

std::span<const std::string> Operands(const Invocation& call) {
  return call.args.subspan(!call.args.empty() && call.args.front() == "--" ? 1 : 0);
}

// The one number that these builtins take. None, after a message, if it is no number.
std::optional<int64_t> ReadNumber(Invocation& call, int64_t otherwise) {
  const std::span<const std::string> operands = Operands(call);
  if (operands.empty()) return otherwise;
  const std::optional<int64_t> number = ParseNumber(operands.front());
  if (!number) {
    call.Warn("{}: numeric argument required", operands.front());
  } else if (operands.size() > 1) {
    call.Warn("too many arguments");
    throw ShellError{ShellError::Reach::kInput};
  }
  return number;
}

int ReadStatus(Invocation& call, int otherwise) {
  return static_cast<int>(ReadNumber(call, otherwise).value_or(kUsageStatus) & 0xFF);
}

int LeaveLoops(Invocation& call, Flow flow) {
  Shell& shell = call.shell;
  if (shell.loop_depth == 0) {
    if (!shell.options.posix) call.Warn("only meaningful in a `for', `while', or `until' loop");
    return 0;
  }
  const std::optional<int64_t> count = ReadNumber(call, 1);
  if (!count) {
    shell.flow = Flow::kExit;
    return shell.status | 128;
  }
  if (*count <= 0) {
    call.Warn("{}: loop count out of range", Operands(call).front());
    shell.flow = Flow::kBreak;
    shell.flow_levels = shell.loop_depth;
    return 1;
  }
  shell.flow = flow;
  shell.flow_levels = static_cast<uint32_t>(std::min<int64_t>(*count, shell.loop_depth));
  return 0;
}

}  // namespace

int BreakBuiltin(Invocation& call) { return LeaveLoops(call, Flow::kBreak); }

int ContinueBuiltin(Invocation& call) { return LeaveLoops(call, Flow::kContinue); }

int ReturnBuiltin(Invocation& call) {
  Shell& shell = call.shell;
  const bool in_trap = shell.traps.running.any() && !shell.traps.running[kDebugTrap] &&
                       shell.traps.function_depth == shell.function_depth;
  const int status = ReadStatus(call, in_trap ? shell.traps.status_before : shell.status);
  if (shell.call_stack.empty() || shell.call_stack.back().kind == Frame::Kind::kScript) {
    call.Warn("can only `return' from a function or sourced script");
    return FailSpecially(shell, kUsageStatus);
  }
  shell.flow = Flow::kReturn;
  shell.traps.status_before_return = shell.status;
  return status;
}

int ExitBuiltin(Invocation& call) {
  Shell& shell = call.shell;
  shell.status =
      ReadStatus(call, shell.traps.running[kExitTrap] ? shell.traps.status_before : shell.status);
  // As in bash, the trap mostly sees the locals and redirections that are in force here.
  if (shell.in_function() || shell.is_subshell || shell.options.input != 'c') RunExitTrap(shell);
  shell.flow = Flow::kExit;
  return shell.status;
}

int CallerBuiltin(Invocation& call) {
  const std::vector<Frame>& stack = call.shell.call_stack;
  if (stack.empty()) return 1;
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  if (options->operands.empty()) {
    call.out.Print("{} {}\n", stack.back().call_line,
                   stack.size() > 1 ? stack[stack.size() - 2].source : "NULL");
    return 0;
  }
  const std::optional<int64_t> level = ParseNumber(options->operands.front());
  if (!level) {
    call.Warn("{}: invalid number", options->operands.front());
    return PrintUsage(call);
  }
  if (*level < 0 || *level >= std::ssize(stack) - 1) return 1;
  const auto frame = stack.rbegin() + *level;
  call.out.Print("{} {} {}\n", frame->call_line, frame[1].name, frame[1].source);
  return 0;
}

}  // namespace shunt::shell
