#include "commands/sed/executor.h"
#include "commands/sed/replacement_file.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

using namespace sed;
using Text = std::string_view;

constexpr int kUnreadableInput = 2;

struct Args : Settings, Dialect {
  // The first operand is the script, unless an option gives one.
  std::span<const std::string> files() const {
    return std::span(operands).subspan(sources.empty() && !operands.empty() ? 1 : 0);
  }
  std::vector<Source> AllSources() const {
    if (sources.empty() && !operands.empty()) return {{operands.front()}};
    return sources;
  }

  std::vector<Source> sources;
  std::optional<std::string> backup_suffix;  // Set by -i.
  bool separate = false;
  bool follow_links = false;
  std::vector<std::string> operands;
};

Script LoadScript(Context& ctx, const Args& args) {
  std::vector<Source> sources = args.AllSources();
  if (sources.empty()) {
    ctx.WriteError("Usage: sed [OPTION]... {script-only-if-no-other-script} [input-file]...\n");
    DieWithUsage("");
  }
  for (Source& source : sources) {
    if (!source.file) continue;
    const Expected<StreamPtr> stream = ctx.OpenInput(*source.file);
    if (!stream) DieOfIo("couldn't open file " + *source.file, stream.error());
    source.text = Reader(*stream).ReadAll();
  }
  return ParseScript(
      sources, {args.extended, UsesByteLocale(ctx.env), args.sandbox, args.delimiter == '\0'});
}

class Session {
 public:
  Session(Context& ctx, const Args& args, Executor& executor)
      : ctx_(ctx), args_(args), executor_(executor), out_(ctx.out, args.delimiter) {}

  int Run() {
    const std::string standard_input = "-";
    const auto files = args_.files().empty() ? std::span(&standard_input, 1) : args_.files();
    if (args_.backup_suffix && args_.files().empty())
      throw CommandError{"no input files", kIoFailure};
    if (!args_.backup_suffix && !args_.separate) Filter(files);
    for (const std::string& file : files) {
      if (quit_status_) break;
      if (args_.backup_suffix) {
        Edit(file);
      } else if (args_.separate) {
        Filter({&file, 1});
      }
    }
    return failed_ ? kUnreadableInput : quit_status_.value_or(0);
  }

 private:
  void Filter(std::span<const std::string> files) {
    Input input(ctx_, files, args_.delimiter);
    quit_status_ = executor_.Run(input, out_);
    failed_ |= input.failed();
  }

  void Edit(const std::string& name) {
    const Expected<std::string> place = args_.follow_links ? ctx_.files.RealPath(name) : name;
    if (!place)
      DieOfIo("couldn't readlink " + ctx_.files.ReadLink(name).value_or(name), place.error());
    const Expected<StreamPtr> stream = ctx_.files.Open(name);
    if (!stream) {
      ctx_.Warn("can't read {}: {}", name, stream.error().Message());
      failed_ = true;
      return;
    }
    const FileInfo info = (*stream)->Info();
    if (!info.is_regular()) DieOfIo("couldn't edit " + name, {"not a regular file", EINVAL});
    ReplacementFile draft(ctx_.files, *place, info.mode);
    Input input(ctx_, name, *stream, args_.delimiter);
    LineWriter out(draft.out(), args_.delimiter);
    quit_status_ = executor_.Run(input, out);
    draft.Commit(*args_.backup_suffix);
  }

  Context& ctx_;
  const Args& args_;
  Executor& executor_;
  LineWriter out_;
  std::optional<int> quit_status_;
  bool failed_ = false;
};

// Not if it may change a later file, or never reach that.
bool MayReadAhead(const Statement& statement) {
  return !WritesFile(statement) && !statement.substitution.evaluates &&
         !std::string_view("eqQ").contains(statement.name);
}

int Run(Context& ctx, const Args& args) {
  const Script script = LoadScript(ctx, args);
  Settings settings = args;
  settings.quiet |= script.quiet;
  SideFiles files(ctx, script, args.delimiter);
  Executor executor(ctx, script, settings, files);
  std::optional<OperandsAhead> ahead;
  if (!args.backup_suffix && std::ranges::all_of(script.statements, MayReadAhead))
    ahead.emplace(ctx.operands, args.files(), OperandsAhead::Need::kContent);
  try {
    const int status = Session(ctx, args, executor).Run();
    files.Close();
    ctx.out.Flush();
    return status;
  } catch (const StreamError& failure) {
    throw CommandError{failure.Message(), kIoFailure};
  } catch (const CommandError&) {
    files.Flush();
    throw;
  } catch (const BrokenPipe&) {
    files.Flush();
    throw;
  }
}

void Inspect(const Args& args, Usage& usage) {
  for (const std::string& file : args.files()) {
    usage.reads.push_back(file);
    if (!args.backup_suffix) continue;
    usage.writes.push_back(file);
    if (!args.backup_suffix->empty()) usage.writes.push_back(BackupPath(file, *args.backup_suffix));
  }
  const std::vector<Source> sources = args.AllSources();
  for (const Source& source : sources) usage.runs_unseen |= source.file && !args.sandbox;
  const Script script = ParseScript(sources, args);
  for (const Statement& statement : script.statements) {
    const bool evaluates = statement.name == 'e' || statement.substitution.evaluates;
    if (WritesFile(statement)) usage.writes.push_back(statement.text);
    if (statement.name == 'r' || statement.name == 'R') usage.reads.push_back(statement.text);
    if (statement.name == 'e' && !statement.text.empty()) {
      usage.scripts.push_back(statement.text);
    } else if (evaluates) {
      usage.runs_unseen = true;
    }
  }
}

}  // namespace

Command Sed() {
  return Spec<Args>("sed", "[OPTION]... SCRIPT [FILE]...", "Edit the lines of each FILE by SCRIPT.")
      .Flag<bool>('n', "quiet", &Args::quiet, true, "print only what the script prints")
      .Also("silent")
      .Value(
          'e', "expression", "SCRIPT",
          [](Args& a, Text text) { a.sources.push_back({std::string(text)}); },
          "add SCRIPT to the commands")
      .Value(
          'f', "file", "FILE",
          [](Args& a, Text path) { a.sources.push_back({"", std::string(path)}); },
          "add the script in FILE to the commands")
      .As(Role::kRead)
      .Flag<bool>('E', "regexp-extended", &Args::extended, true, "use extended regular expressions")
      .Also('r')
      .OptionalValue(
          'i', "in-place", "SUFFIX",
          [](Args& a, std::optional<Text> suffix) { a.backup_suffix = suffix.value_or(""); },
          "replace each FILE; with SUFFIX, keep a backup")
      .Flag(kNoLetter, "follow-symlinks", &Args::follow_links, "with -i, replace a link's target")
      .Value(
          'l', "line-length", "N",
          [](Args& a, Text text) { a.line_length = ParseCountOrDie(text, "invalid line length"); },
          "wrap the output of l at N columns")
      .Flag('s', "separate", &Args::separate, "count lines and find the last in each FILE")
      .Flag<bool>(kNoLetter, "sandbox", &Args::sandbox, true, "refuse the commands e, r and w")
      .Flag<bool>('u', "unbuffered", &Args::unbuffered, true, "pass on each line at once")
      .Flag<char>('z', "null-data", &Args::delimiter, '\0', "lines end with NUL")
      .Also("zero-terminated")
      .Implied('b', "binary", "keep carriage returns, as always")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .Details("SCRIPT may use every command and address of GNU sed 4.9.")
      .Runs(Run);
}

}  // namespace shunt::commands
