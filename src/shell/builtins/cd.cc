// cd and pwd.
#include "shell/builtins/cd.h"

#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

// `path` with each ".." applied to the text before it, provided that names a directory.
std::optional<std::string> ResolveLogically(const Shell& shell, std::string_view path) {
  std::string result = IsAbsolute(path) ? "/" : shell.cwd;
  bool has_descended = false;  // Until then, ".." also leads out of a directory that is gone.
  for (std::string_view part; !(part = TakeComponent(path)).empty();) {
    CheckBudget();
    if (part == ".." && has_descended && !shell.files().IsDirectory(result)) return std::nullopt;
    has_descended |= part != "." && part != "..";
    if (part != ".") result = part == ".." ? std::string(DirName(result)) : JoinPath(result, part);
  }
  if (!shell.files().IsDirectory(result)) return std::nullopt;
  return result;
}

// What the working directory would become.
Expected<std::string> Resolve(const Shell& shell, std::string_view path, bool physical) {
  const Files files = shell.files();
  std::optional<std::string> target = physical ? std::nullopt : ResolveLogically(shell, path);
  if (!target) {
    if (!SHUNT_TRY(files.Stat(path)).is_directory()) return Fail(ENOTDIR);
    target = SHUNT_TRY(files.RealPath(path));
  }
  SHUNT_TRY(files.Access(*target, Permission::kExecute));
  return *std::move(target);
}

struct Destination {
  std::string path;
  bool is_announced = false;  // The operand does not show it, so cd prints it.
};

Expected<Destination> GoStraight(const Shell& shell, std::string_view path, bool physical) {
  return Destination{SHUNT_TRY(Resolve(shell, path.empty() ? "." : path, physical))};
}

Expected<Destination> Search(Shell& shell, std::string_view operand, bool physical) {
  std::string_view rest = operand;
  const std::string_view first = TakeComponent(rest);
  const std::optional<std::string> roots = GetVariable(shell, "CDPATH");
  if (roots && !IsAbsolute(operand) && first != "." && first != "..") {
    for (const std::string_view root : Split(*roots, ':')) {
      Expected<std::string> path =
          Resolve(shell, JoinPath(root.empty() ? "." : root, operand), physical);
      if (path) return Destination{*std::move(path), !root.empty()};
    }
  }
  Expected<Destination> straight = GoStraight(shell, operand, physical);
  if (straight || !shell.options.cdable_vars || !syntax::IsName(operand)) return straight;
  const std::optional<std::string> value = GetVariable(shell, operand);
  if (!value) return straight;
  return Destination{SHUNT_TRY(Resolve(shell, *value, physical)), true};
}

// Unlike RealPath(), this only looks, and so leaves no mark in the audit.
std::string RealPathOf(const Shell& shell) {
  std::vector<std::string> reached;
  Caller caller = shell.files().caller();
  caller.reached = &reached;
  const bool exists =
      shell.services->commands.files.Access(caller, ".", Permission::kExecute).has_value();
  return exists && !reached.empty() ? reached.back() : shell.cwd;
}

bool Enter(Invocation& call, std::string_view name, Expected<Destination> destination) {
  if (!destination) {
    call.Warn("{}: {}", NeedsAnsiQuotes(name) ? AnsiQuote(name) : name,
              destination.error().Message());
    return false;
  }
  Shell& shell = call.shell;
  shell.cwd = std::move(destination->path);
  shell.whereabouts = {};
  if (std::string real = RealPathOf(shell); real != shell.cwd)
    shell.whereabouts.names = std::make_shared<Whereabouts::Names>(std::move(real), shell.cwd);
  FollowDirectory(shell);
  if (destination->is_announced) call.out.WriteLine(shell.cwd);
  const std::optional<std::string> old = GetVariable(shell, "PWD");
  const bool kept_old = old ? SetVariable(shell, "OLDPWD", *old) : UnsetVariable(shell, "OLDPWD");
  return SetVariable(shell, "PWD", shell.cwd) && kept_old;
}

// Returns the variable's value if it has entered that directory.
std::optional<std::string> EnterVariable(Invocation& call, std::string_view name, bool physical) {
  std::optional<std::string> value = GetVariable(call.shell, name);
  if (!value) {
    call.Warn("{} not set", name);
    return std::nullopt;
  }
  return Enter(call, *value, GoStraight(call.shell, *value, physical)) ? value : std::nullopt;
}

bool WantsPhysical(const Shell& shell, const BuiltinOptions& options) {
  const char last = options.LastOf("LP");
  return last == 0 ? shell.options.physical : last == 'P';
}

}  // namespace

bool ChangeDirectory(Invocation& call, std::string_view operand, bool physical) {
  if (operand != "-") return Enter(call, operand, Search(call.shell, operand, physical));
  const std::optional<std::string> entered = EnterVariable(call, "OLDPWD", physical);
  if (entered) call.out.WriteLine(*entered);
  return entered.has_value();
}

// -e asks for a failure if the new directory has no known path, which cannot happen here.
int CdBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "LPe");
  if (!options) return kUsageStatus;
  const bool physical = WantsPhysical(call.shell, *options);
  if (options->operands.empty()) return EnterVariable(call, "HOME", physical) ? 0 : 1;
  if (options->operands.size() > 1) {
    call.Warn("too many arguments");
    return 1;
  }
  return ChangeDirectory(call, options->operands.front(), physical) ? 0 : 1;
}

int PwdBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "LP");
  if (!options) return kUsageStatus;
  const Shell& shell = call.shell;
  const Expected<std::string> path =
      WantsPhysical(shell, *options) ? shell.files().RealPath(".") : shell.shown_cwd();
  if (!path) {
    call.Warn("error retrieving current directory: {}", path.error().Message());
    return 1;
  }
  call.out.WriteLine(*path);
  return 0;
}

}  // namespace shunt::shell
