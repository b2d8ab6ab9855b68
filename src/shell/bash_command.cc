// The `bash` and `sh` programs.
#include "base/tasks/task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"
#include "shell/session_shell.h"
#include "toolkit/spec.h"

namespace shunt::shell {
namespace {

constexpr int kUsageStatus = 2;

struct Args {
  std::vector<std::string> words;
};

// What the words ask for. bash's options are not GNU's: + turns one off, and -c takes no value.
struct Startup {
  enum class Input { kFile, kText, kStdin };

  Input input = Input::kFile;
  std::vector<std::pair<const OptionName*, bool>> options;
  std::span<const std::string> operands;
  bool wants_version = false;
  bool wants_help = false;
};

void ParseLongOption(std::string_view word, Startup& startup) {
  const std::string_view name = word.substr(2);
  if (name == "posix" || name == "verbose") {
    startup.options.emplace_back(FindOption(SetOptions(), name), true);
  } else if (name == "version") {
    startup.wants_version = true;
  } else if (name == "help") {
    startup.wants_help = true;
  } else if (name != "norc" && name != "noprofile" && name != "login" && name != "noediting") {
    Die("{}: invalid option", word);  // Those four concern files and a terminal that do not exist.
  }
}

void ParseLetters(std::string_view word, Startup& startup) {
  const bool value = word.front() == '-';
  for (const char letter : word.substr(1)) {
    if (letter == 'c') {
      startup.input = Startup::Input::kText;
    } else if (letter == 's') {
      if (startup.input == Startup::Input::kFile) startup.input = Startup::Input::kStdin;
    } else if (letter == 'o' || letter == 'O') {
      if (startup.operands.empty()) Die("-{}: option requires an argument", letter);
      const std::string& name = startup.operands.front();
      const OptionName* option = FindOption(letter == 'o' ? SetOptions() : ShoptOptions(), name);
      if (option == nullptr) Die("{}: invalid option name", name);
      startup.options.emplace_back(option, value);
      startup.operands = startup.operands.subspan(1);
    } else if (const OptionName* option = FindOptionLetter(letter)) {
      startup.options.emplace_back(option, value);
    } else if (letter == 'i' || letter == 'r') {
      Die("-{}: {} shells are not supported", letter, letter == 'i' ? "interactive" : "restricted");
    } else if (letter != 'l') {
      Die("{}{}: invalid option", word.front(), letter);
    }
  }
}

Startup ParseStartup(std::span<const std::string> words) {
  Startup startup{.operands = words};
  while (!startup.operands.empty()) {
    const std::string_view word = startup.operands.front();
    if (!word.starts_with('-') && !word.starts_with('+')) break;
    startup.operands = startup.operands.subspan(1);
    if (word == "-" || word == "--") break;
    word.starts_with("--") ? ParseLongOption(word, startup) : ParseLetters(word, startup);
  }
  if (startup.operands.empty()) {
    if (startup.input == Startup::Input::kText) Die("-c: option requires an argument");
    startup.input = Startup::Input::kStdin;
  }
  return startup;
}

void Inspect(const Args& args, Usage& usage) {
  const Startup startup = ParseStartup(args.words);
  if (startup.wants_help || startup.wants_version) return;
  if (startup.input == Startup::Input::kText) {
    usage.scripts.push_back(startup.operands.front());
    return;
  }
  if (startup.input == Startup::Input::kFile) usage.reads.push_back(startup.operands.front());
  usage.runs_unseen = true;
}

std::string ReadScript(Context& ctx, const std::string& path) {
  Expected<std::string> text = ctx.files.ReadFile(path);
  for (const std::string_view directory : Split(ctx.env.SearchPath(), ':')) {
    if (text || text.error().code != ENOENT || path.contains('/')) break;
    text = ctx.files.ReadFile(JoinPath(directory.empty() ? "." : directory, path));
  }
  if (!text) {
    throw CommandError{fmt::format("{}: {}", path, text.error().Message()),
                       text.error().code == ENOENT ? kNotFoundStatus : kCannotRunStatus};
  }
  if (LooksBinary(*text)) {
    throw CommandError{fmt::format("{}: cannot execute binary file", path), kCannotRunStatus};
  }
  std::erase(*text, '\0');
  return std::move(*text);
}

void Inherit(Shell& shell, Context& ctx, const Startup& startup) {
  shell.fds = ctx.process.fds;
  shell.first_stdin = shell.fds.Get(0).get();
  shell.cwd = ctx.process.cwd;
  FollowDirectory(shell);
  InheritIgnoredSignals(shell);
  shell.umask = ctx.process.umask;
  shell.name = ctx.process.alias.value_or(ctx.process.argv.front());
  shell.options.posix = ctx.name == "sh";

  std::span<const std::string> operands = startup.operands;
  if (startup.input == Startup::Input::kText) operands = operands.subspan(1);
  if (startup.input != Startup::Input::kStdin && !operands.empty()) {
    shell.name = operands.front();
    operands = operands.subspan(1);
  }
  shell.positionals = shell.first_arguments = Positionals({operands.begin(), operands.end()});
  shell.options.input = startup.input == Startup::Input::kText    ? 'c'
                        : startup.input == Startup::Input::kStdin ? 's'
                                                                  : '\0';
  InitializeVariables(shell, ctx.env);
  DropLoginVariables(shell, ctx.env);
  shell.last_argument = ctx.env.Get("_").value_or(shell.name);
  ImportFunctions(shell, ctx.env);
  for (const std::string_view name : Split(ctx.env.Get("SHELLOPTS").value_or(""), ':')) {
    if (const OptionName* option = FindOption(SetOptions(), name)) SetOption(shell, *option, true);
  }
}

void SourceStartupFile(Shell& shell) {
  const std::string name = GetVariable(shell, "BASH_ENV").value_or("");
  if (name.empty() || shell.options.posix) return;
  const auto arena = std::make_shared<syntax::Arena>();
  const std::string path = ExpandToString(shell, *syntax::ParseHereText(*arena, name));
  if (const Expected<std::string> text = shell.files().ReadFile(path)) {
    RunSourcedText(shell, path, *text, {});
  } else if (text.error().code != ENOENT) {
    Warn(shell, "{}: {}", path, text.error().Message());
  }
}

void RunStartup(Shell& shell, const Startup& startup, std::string_view script) {
  for (const auto& [option, value] : startup.options) {
    if (SetOption(shell, *option, value)) continue;
    shell.status = kUsageStatus;
    return;
  }
  SourceStartupFile(shell);
  if (shell.flow != Flow::kNext) return;
  if (startup.input == Startup::Input::kText) {
    shell.variables.command_string.Set(startup.operands.front());
    RunScript(shell, startup.operands.front(), "-c");
  } else if (startup.input == Startup::Input::kStdin) {
    RunStandardInput(shell);
  } else {
    shell.call_stack.push_back({Frame::Kind::kScript, "main", shell.name});
    RunScript(shell, script, "");
  }
}

int Run(Context& ctx, const void* services) {
  const Startup startup = ParseStartup(std::span(ctx.process.argv).subspan(1));
  if (startup.wants_help || startup.wants_version) {
    ctx.out.Write(startup.wants_help ? BashSpec().Help()
                                     : "bash, version 5.2.15(1)-release (shunt)\n");
    return 0;
  }
  const std::string script =
      startup.input == Startup::Input::kFile ? ReadScript(ctx, startup.operands.front()) : "";
  const DepthGuard depth;
  const auto shell = std::make_unique<Shell>();
  shell->services = *static_cast<const LineServicesPtr*>(services);
  Inherit(*shell, ctx, startup);
  const auto [pid, parent_pid] = shell->services->processes->AddShell();
  shell->pid = shell->subshell_pid = pid;
  shell->parent_pid = parent_pid;
  return RunToExit(*shell, [&] { RunStartup(*shell, startup, script); });
}

}  // namespace

const Command& BashSpec() {
  static const Command kCommand =
      Spec<Args>("bash", "[OPTION]... [-c TEXT [NAME] | FILE | -s] [ARGUMENT]...",
                 "Run commands in a new shell: from TEXT, from FILE, or else from stdin.")
          .Details(
              "It takes the options of `set`, such as -e, -u, -x and -o pipefail, and -O NAME for\n"
              "those of `shopt`. There are no profile files, so -l, --login, --norc and\n"
              "--noprofile change nothing. Called as `sh`, it starts with -o posix.")
          .ParsedAs(Command::Parsing::kLiteral)
          .Operands(&Args::words, Role::kText)
          .Inspect(Inspect)
          .Runs(nullptr);
  return kCommand;
}

int RunBash(Context& ctx, const LineServicesPtr& services) {
  return RunReporting(ctx, kUsageStatus, Run, &services);
}

}  // namespace shunt::shell
