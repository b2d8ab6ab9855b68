// Running text, one top-level command at a time.
#include "shell/errors.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

constexpr int kSyntaxErrorStatus = 2;

// BASH_COMMAND must not point into a tree that has gone away.
class CommandScope {
 public:
  explicit CommandScope(Shell& shell) : shell_(shell) {
    if (shell.traps.armed.any()) FreezeCommand(shell);
  }
  ~CommandScope() { shell_.command = nullptr; }
  CommandScope(const CommandScope&) = delete;
  CommandScope& operator=(const CommandScope&) = delete;

 private:
  Shell& shell_;
};

bool UsesAliases(const Shell& shell) {
  return !shell.aliases->empty() && (shell.options.expand_aliases || shell.options.posix);
}

syntax::Parsed<const syntax::Command*> ReadStatement(const Shell& shell,
                                                     syntax::StatementReader& reader) {
  const syntax::AliasLookup aliases = AliasesOf(shell);
  return reader.Next(shell.options.extglob, aliases ? &aliases : nullptr);
}

int ReportSyntaxError(Shell& shell, std::string_view origin, const syntax::SyntaxError& error) {
  std::string prefix(MessagePrefix(shell));
  if (!origin.empty()) prefix.append(": ").append(origin);
  WriteError(shell, FormatSyntaxError(prefix, error));
  return shell.status = kSyntaxErrorStatus;
}

// Appends a line, and up to `more` further ones that are at hand. False at the end of the input.
bool ReadLines(Stream& in, size_t more, std::string& text) {
  while (true) {
    const Chunk chunk = in.Read(Stream::kAnySize, '\n');
    if (chunk.bytes.empty()) return false;
    RequireMemory(text.size() + chunk.bytes.size());
    text += chunk.bytes;
    if (text.ends_with('\n') && (more-- == 0 || !in.WaitReadable(Clock::now()))) return true;
  }
}

// Runs the next statement on stdin. False when there are no more.
bool RunNextInput(Shell& shell, uint32_t& line) {
  std::string text;
  // The lines are doubled, so that a long statement is not parsed again for each one.
  for (size_t more = 0;; more = more * 2 + 1) {
    const bool has_more = ReadLines(shell.fds[0], more, text);
    syntax::StatementReader reader(text, line);
    const syntax::Parsed<const syntax::Command*> command = ReadStatement(shell, reader);
    if (has_more && (command ? reader.open_ended() : command.error().incomplete)) continue;
    if (!command) {
      const int before = shell.status;
      ReportSyntaxError(shell, "", command.error());
      if (command.error().is_in_condition) shell.status = before;
      return false;
    }
    line = reader.line();
    if (!reader.rest().empty()) shell.fds[0].Unread(Chunk::Own(std::string(reader.rest())));
    if (*command == nullptr) return has_more;
    const CommandScope forget(shell);
    RunStatement(shell, **command, text.substr(0, text.size() - reader.rest().size()));
    return true;
  }
}

// The program with which `command` ends, if `bash -c` would become it rather than wait for it.
const syntax::Command* FindFinalProgram(const syntax::Command* command) {
  if (command->kind == syntax::CommandKind::kList)
    command = command->As<syntax::List>().commands.back();
  if (command->kind == syntax::CommandKind::kAndOr)
    command = command->As<syntax::AndOr>().links.back().command;
  return command->kind == syntax::CommandKind::kSimple && command->redirections.empty() ? command
                                                                                        : nullptr;
}

int RunStatements(Shell& shell, std::string_view text, std::string_view origin, uint32_t first_line,
                  bool is_all) {
  syntax::StatementReader reader(text, first_line);
  const CommandScope forget(shell);
  const Override line(shell.line, shell.line);
  const Override final_command(shell.final_command, shell.final_command);
  MemoryCharge charge;
  int status = 0;
  while (shell.flow == Flow::kNext) {
    const std::string_view before = reader.rest();
    const syntax::Parsed<const syntax::Command*> command = ReadStatement(shell, reader);
    if (!command) {
      const int failure = FailSpecially(shell, ReportSyntaxError(shell, origin, command.error()));
      // bash forgets to fail when it stops at a mistake inside [[ ]].
      return shell.status = is_all && command.error().is_in_condition ? status : failure;
    }
    if (*command == nullptr) break;
    charge.Set(reader.arena()->bytes());
    if (is_all && shell.options.input == 'c' && reader.rest().empty())
      shell.final_command = FindFinalProgram(*command);
    RunStatement(shell, **command, before.substr(0, before.size() - reader.rest().size()));
    status = shell.status;
  }
  return shell.status = status;
}

}  // namespace

syntax::AliasLookup AliasesOf(const Shell& shell) {
  if (!UsesAliases(shell)) return nullptr;
  return [&shell](std::string_view name) -> std::optional<std::string_view> {
    const auto alias = shell.aliases->find(name);
    if (alias == shell.aliases->end()) return std::nullopt;
    return alias->second;
  };
}

std::string FormatSyntaxError(std::string_view prefix, const syntax::SyntaxError& error) {
  std::string text = fmt::format("{}: line {}: {}\n", prefix, error.line, error.message);
  if (!error.source_line.empty()) {
    text += fmt::format("{}: line {}: `{}'\n", prefix, error.line, error.source_line);
  }
  return text;
}

bool LooksBinary(std::string_view text) { return text.substr(0, text.find('\n')).contains('\0'); }

void RunStatement(Shell& shell, const syntax::Command& command, std::string_view text) {
  if (shell.options.verbose) {
    WriteError(shell, fmt::format("{}{}", text, text.ends_with('\n') ? "" : "\n"));
  }
  if (shell.options.noexec) return;
  try {
    Execute(shell, command);
  } catch (const ShellError& error) {
    const bool drops_all = error.reach == ShellError::Reach::kInput && shell.options.input == 'c';
    if (error.reach == ShellError::Reach::kShell || drops_all || shell.is_subshell) throw;
    if (shell.options.posix && error.is_arithmetic && error.reach == ShellError::Reach::kStatement)
      throw ShellError{ShellError::Reach::kShell};
    shell.status = 1;
    shell.pipe_statuses = {1};
    const bool is_fatal = shell.options.posix || (shell.options.errexit && !error.is_arithmetic);
    shell.flow = is_fatal ? Flow::kExit : Flow::kNext;
  }
}

int RunText(Shell& shell, std::string_view text, std::string_view origin, uint32_t first_line) {
  return RunStatements(shell, text, origin, first_line, /*is_all=*/false);
}

void RunScript(Shell& shell, std::string_view text, std::string_view origin) {
  RunStatements(shell, text, origin, 1, /*is_all=*/true);
}

void RunProgram(Shell& shell, const syntax::Program& program) {
  for (const syntax::Statement& statement : program.statements) {
    std::string_view text = program.source.substr(statement.offset);
    if (UsesAliases(shell) || program.is_forecast ||
        statement.extglob.value_or(shell.options.extglob) != shell.options.extglob) {
      RunText(shell, text, "-c", statement.line);
      return;
    }
    if (&statement != &program.statements.back()) {
      text = text.substr(0, (&statement + 1)->offset - statement.offset);
    }
    RunStatement(shell, *statement.command, text);
    if (shell.flow != Flow::kNext) return;
  }
}

void RunStandardInput(Shell& shell) {
  try {
    uint32_t line = 1;
    while (shell.flow == Flow::kNext && RunNextInput(shell, line)) CheckBudget();
  } catch (const StreamError& error) {
    Warn(shell, "{}", error.Message());
    shell.status = 1;
  }
}

}  // namespace shunt::shell
