// Functions and sourced files: the two things that `return` leaves.
#include <algorithm>

#include "base/scope_exit.h"
#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

// Takes traps out of force for a call, and puts back those that the call does not set itself.
class HiddenTraps {
 public:
  explicit HiddenTraps(Shell& shell) : traps_(shell.traps) {}
  ~HiddenTraps() {
    for (auto& [number, action] : hidden_) {
      if (traps_.armed[number]) continue;
      traps_.actions.Write()[number] = std::move(action);
      traps_.armed[number] = true;
    }
  }
  HiddenTraps(const HiddenTraps&) = delete;
  HiddenTraps& operator=(const HiddenTraps&) = delete;

  void Hide(int number) {
    if (!traps_.armed[number]) return;
    hidden_.emplace_back(number, std::move(traps_.actions.Write().extract(number).mapped()));
    traps_.armed[number] = false;
  }

 private:
  Traps& traps_;
  std::vector<std::pair<int, std::string>> hidden_;
};

class FrameScope {
 public:
  FrameScope(Shell& shell, Frame::Kind kind, std::string_view name, std::string_view source)
      : shell_(shell) {
    shell.call_stack.push_back({kind, std::string(name), std::string(source), shell.line});
  }
  ~FrameScope() {
    shell_.line = shell_.call_stack.back().call_line;
    shell_.call_stack.pop_back();
  }
  FrameScope(const FrameScope&) = delete;
  FrameScope& operator=(const FrameScope&) = delete;

 private:
  DepthGuard depth_;
  Shell& shell_;
};

// Ends a `return` and runs the RETURN trap.
int Leave(Shell& shell) {
  const int status = shell.status;
  if (shell.flow == Flow::kReturn) {
    shell.flow = Flow::kNext;
    shell.status = shell.traps.status_before_return;
  }
  if (shell.flow == Flow::kNext) RunTrap(shell, kReturnTrap);
  if (shell.flow == Flow::kNext) shell.status = status;
  if (shell.flow == Flow::kReturn) shell.flow = Flow::kNext;
  return shell.status;
}

void CheckFunctionNesting(Shell& shell, std::string_view name) {
  if (shell.function_depth == 0) return;
  static constexpr syntax::Name kLimitName("FUNCNEST");
  const std::optional<std::string> text = GetVariable(shell, kLimitName);
  const uint32_t limit = text ? ParseInteger<uint32_t>(*text).value_or(0) : 0;
  if (limit > 0 && shell.function_depth >= limit) {
    AbortStatement(shell, "{}: maximum function nesting level exceeded ({})", name, limit);
  }
}

void Store(Shell& shell, Function& function, const syntax::Function& definition) {
  // A script's functions share one arena. Only the first is charged all of a large one.
  constexpr size_t kSmall = 64 << 10;
  const auto pays_already = [&](const auto& other) {
    return other.second.definition->arena == definition.arena &&
           other.first != definition.name.text;
  };
  const size_t bytes = definition.arena->bytes();
  const bool is_paid = bytes > kSmall && std::ranges::any_of(*shell.functions, pays_already);
  function.charge.Set(sizeof(function) + (is_paid ? 0 : bytes));
  function.definition = definition.arena->Share(definition);
  function.source = shell.call_stack.empty() ? "environment" : shell.call_stack.back().source;
}

}  // namespace

int DefineFunction(Shell& shell, const syntax::Function& definition) {
  shell.line = definition.line;
  const std::string_view name = definition.name.text;
  if (definition.name.has_quotes || name.contains('$') || !definition.name.is_constant) {
    Warn(shell, "`{}': not a valid identifier", name);
    return Conclude(shell, definition, 1);
  }
  if (const Builtin* builtin = shell.options.posix ? FindBuiltin(shell, name) : nullptr;
      builtin != nullptr && builtin->is_special) {
    Warn(shell, "`{}': is a special builtin", name);
    shell.flow = Flow::kExit;
    return 2;
  }
  const auto existing = shell.functions->find(name);
  Function function = existing == shell.functions->end() ? Function() : existing->second;
  if (function.readonly) {
    Warn(shell, "{}: readonly function", name);
    return 1;
  }
  shell.command = nullptr;  // It may point into the old definition.
  Store(shell, function, definition);
  function.exported = function.exported || shell.options.allexport;
  shell.functions.Write().insert_or_assign(std::string(name), std::move(function));
  return 0;
}

int CallFunction(Shell& shell, const Function& function, std::vector<std::string> words) {
  CheckFunctionNesting(shell, words.front());
  // The call may redefine or unset the function.
  const std::shared_ptr<const syntax::Function> definition = function.definition;
  const ScopeExit forget_command([&] {
    const auto current = shell.functions->find(definition->name.text);
    const bool stays =
        current != shell.functions->end() && current->second.definition == definition;
    if (!stays) shell.command = nullptr;
  });

  const FrameScope frame(shell, Frame::Kind::kFunction, words.front(), function.source);
  const Override positionals(shell.positionals, Positionals(std::move(words), 1));
  if (shell.options.extdebug) shell.call_stack.back().arguments = shell.positionals;
  const Override loops(shell.loop_depth, 0U);
  const Override depth(shell.function_depth, shell.function_depth + 1);
  shell.variables.PushScope(ScopeKind::kFunction);
  const ScopeExit drop_locals([&] { PopFunctionScope(shell); });
  // With an OPTIND of its own, the function leaves its caller's getopts where it was.
  const ScopeExit keep_getopts_place([&, offset = shell.builtins.getopts_offset] {
    if (offset == shell.builtins.getopts_offset) return;
    const bool is_local = shell.variables.Find("OPTIND").level == shell.variables.innermost();
    if (is_local) shell.builtins.getopts_offset = offset;
  });
  HiddenTraps traps(shell);
  if (!shell.options.errtrace) traps.Hide(kErrTrap);
  if (!shell.options.functrace && !function.traced) {
    traps.Hide(kDebugTrap);
    traps.Hide(kReturnTrap);
  }
  shell.line = definition->body->line;
  RunTrap(shell, kDebugTrap);
  if (shell.flow == Flow::kNext) Execute(shell, *definition->body);
  return Leave(shell);
}

int RunSourcedText(Shell& shell, std::string_view path, std::string_view text,
                   std::span<const std::string> arguments) {
  const Positionals outer = shell.positionals;
  if (!arguments.empty()) shell.positionals = Positionals({arguments.begin(), arguments.end()});
  const Positionals given = shell.positionals;
  // As in bash, parameters that the file sets outside any function stay.
  const ScopeExit restore([&] {
    const std::span<const std::string> now = shell.positionals.all();
    const bool were_set = std::to_address(now.end()) != std::to_address(given.all().end());
    if (!arguments.empty() && (!were_set || shell.in_function())) shell.positionals = outer;
  });
  {
    const FrameScope frame(shell, Frame::Kind::kSource, "source", path);
    if (arguments.empty() || shell.options.extdebug)
      shell.call_stack.back().arguments =
          arguments.empty() ? Positionals({std::string(path)}) : given;
    const Override trace(shell.trace_depth, shell.trace_depth + 1);
    HiddenTraps traps(shell);
    if (!shell.options.functrace) traps.Hide(kDebugTrap);
    RunText(shell, text, "", 1);
  }
  return Leave(shell);
}

void ImportFunctions(Shell& shell, const Environment& environment) {
  constexpr std::string_view kPrefix = "BASH_FUNC_";
  constexpr std::string_view kSuffix = "%%";
  for (const auto& [key, value] : environment.variables()) {
    if (!key.starts_with(kPrefix) || !key.ends_with(kSuffix)) continue;
    const std::string name =
        key.substr(kPrefix.size(), key.size() - kPrefix.size() - kSuffix.size());
    // Only a lone definition counts: nothing in a variable may run.
    const syntax::Parsed<syntax::Program> program = syntax::Parse(name + ' ' + value);
    const syntax::Command* command =
        program && program->statements.size() == 1 ? program->statements.front().command : nullptr;
    if (command == nullptr || command->kind != syntax::CommandKind::kFunction ||
        command->As<syntax::Function>().name.text != name) {
      Warn(shell, "error importing function definition for `{}'", name);
      continue;
    }
    Function function{.exported = true};
    Store(shell, function, command->As<syntax::Function>());
    shell.functions.Write().insert_or_assign(name, std::move(function));
  }
}

}  // namespace shunt::shell
