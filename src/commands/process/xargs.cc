#include <algorithm>
#include <csignal>

#include "base/io/memory_stream.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "commands/process/wrapper.h"
#include "commands/process/xargs_plan.h"
#include "toolkit/escapes.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr int kSomeFailed = 123;
constexpr int kToldToStop = 124;

struct Args {
  BatchRules batch;
  ItemReader::Rules input;
  std::optional<std::string> file;
  std::optional<std::string> slot_variable;
  std::size_t parallelism = 1;
  bool verbose = false;
  bool shows_limits = false;
  std::vector<std::string> warnings;
};

std::size_t ParseAtLeast(std::string_view text, char letter, std::uint64_t least) {
  const bool negative = text.starts_with('-');
  const auto count = ParseCount(text.substr(negative ? 1 : 0));
  if (!count) DieWithUsage("invalid number \"{}\" for -{} option", text, letter);
  if (negative || *count < least)
    DieWithUsage("value {} for -{} option should be >= {}", text, letter, least);
  return *count;
}

// -n, -L and -I exclude each other, and the last one wins.
void DropRivals(Args& args, std::string_view winner) {
  BatchRules& batch = args.batch;
  const auto drop = [&](bool was_set, std::string_view loser) {
    if (!was_set || winner.starts_with(loser)) return;
    args.warnings.push_back(fmt::format(
        "warning: options {0} and {1} are mutually exclusive, ignoring previous {0} value", loser,
        winner));
  };
  drop(std::exchange(batch.most_items, 0) != 0, "--max-args");
  drop(std::exchange(batch.most_lines, 0) != 0, "--max-lines");
  drop(std::exchange(batch.placeholder, std::nullopt).has_value(), "--replace");
}

void SetItems(Args& args, std::string_view text) {
  const std::size_t count = ParseAtLeast(text, 'n', 1);
  if (count == 1 && args.batch.placeholder) return;
  DropRivals(args, "--max-args/-n");
  args.batch.most_items = count;
}

template <char kLetter>
void SetLines(Args& args, std::string_view text) {
  if (args.batch.most_lines == 0) DropRivals(args, kLetter == 'L' ? "-L" : "--max-lines/-l");
  args.batch.most_lines = ParseAtLeast(text, kLetter, 1);
}

void SetPlaceholder(Args& args, std::string_view text) {
  DropRivals(args, "--replace/-I/-i");
  args.batch.placeholder = text;
}

void SetDelimiter(Args& args, std::string_view text) {
  const std::string bytes =
      DecodeEscapes(text, {Dialect::kGnu, EscapeRules::Place::kArgument}).bytes;
  if (bytes.size() != 1) {
    Die("Invalid input delimiter specification {}: the delimiter must be either a single character "
        "or an escape sequence starting with \\.",
        text);
  }
  args.input.delimiter = bytes.front();
}

// Hands command lines to one worker or to several, and sums up their statuses.
class Runner {
 public:
  Runner(Context& ctx, const Args& args, BatchPlanner& planner)
      : ctx_(ctx), args_(args), planner_(planner), model_(ctx.Child({})) {
    if (!args.file || *args.file == "-") model_.fds.Set(0, MakeTextSource({}));
  }

  int Run() {
    constexpr std::size_t kWorkersWithoutLimit = 128;
    const std::size_t wanted = args_.parallelism == 0 ? kWorkersWithoutLimit : args_.parallelism;
    const std::size_t workers = std::min(wanted, CurrentLimits().jobs / 4);
    if (workers <= 1) {
      Work(0);
    } else {
      TaskGroup group;
      for (std::size_t slot = 0; slot < workers; ++slot) group.Add([this, slot] { Work(slot); });
      group.Join();
    }
    return status_;
  }

 private:
  void Work(std::size_t slot) {
    Process child = model_;
    if (args_.slot_variable) child.env = child.env.With(*args_.slot_variable, std::to_string(slot));
    while (TakeWork(child)) {
      // The command makes its own copy of the words.
      std::size_t bytes = child.argv.capacity() * sizeof(std::string);
      for (const std::string& word : child.argv) bytes += word.size();
      const MemoryCharge charge(2 * bytes);
      Judge(child.argv.front(), ctx_.services.launcher.Run(child));
    }
  }

  bool TakeWork(Process& child) {
    CheckBudget();
    const std::lock_guard lock(mutex_);
    // It stays set if the planner throws, so that the other workers stop too.
    if (std::exchange(stopped_, true)) return false;
    std::optional<BatchPlanner::Words> words = planner_.Next();
    if (!words) return false;
    child.argv = *std::move(words);
    stopped_ = false;
    if (args_.verbose) {
      std::vector<std::string> quoted;
      for (const std::string& word : child.argv) quoted.push_back(QuoteForShell(word));
      ctx_.WriteError(Join(quoted, " ") + '\n');
    }
    return true;
  }

  void Judge(std::string_view name, const Expected<int>& result) {
    if (result == 0) return;
    CheckBudgetNow();
    const std::lock_guard lock(mutex_);
    if (gave_up_) return;
    const int status = Report(name, result);
    gave_up_ = status != kSomeFailed;
    stopped_ |= gave_up_;
    if (status_ == 0) status_ = status;  // As in GNU's, the first failure decides.
  }

  int Report(std::string_view name, const Expected<int>& result) {
    if (!result) {
      ctx_.Warn("{}: {}", name, DescribeLaunchFailure(result.error()));
      return LaunchFailureStatus(result.error());
    }
    if (*result == 255) {
      ctx_.Warn("{}: exited with status 255; aborting", name);
      return kToldToStop;
    }
    const int signal = *result - 128;
    if (signal != SIGPIPE && signal != SIGKILL && signal != SIGTERM) return kSomeFailed;
    ctx_.Warn("{}: terminated by signal {}", name, signal);
    return kWrapperFailure;
  }

  Context& ctx_;
  const Args& args_;
  BatchPlanner& planner_;
  Process model_;
  TaskMutex mutex_;  // For the planner, the context and what follows.
  int status_ = 0;
  bool stopped_ = false;
  bool gave_up_ = false;
};

int Run(Context& ctx, const Args& args) {
  for (const std::string& warning : args.warnings) ctx.Warn("{}", warning);
  BatchRules batch = args.batch;
  if (batch.command.empty()) batch.command = {"echo"};
  batch.most_bytes = std::min(batch.most_bytes, BatchRules::kMostBytes);
  batch.must_fit |= batch.most_lines > 0;
  if (args.shows_limits) {
    ctx.WriteError(
        fmt::format("Maximum length of command we could actually use: {}\n"
                    "Size of command buffer we are actually using: {}\n",
                    BatchRules::kMostBytes, batch.most_bytes));
  }
  ItemReader::Rules input = args.input;
  input.whole_lines = batch.placeholder.has_value();
  input.longest = batch.most_bytes;
  if (input.delimiter && !input.end_marker.empty()) {
    ctx.Warn("warning: the -E option has no effect if -0 or -d is used.");
  }

  const std::string path = args.file.value_or("-");
  const Expected<StreamPtr> stream = ctx.OpenInput(path);
  if (!stream) Die("Cannot open input file {}: {}", QuoteValue(path), stream.error().Message());
  Reader in(*stream);
  ItemReader items(ctx, in, std::move(input));
  BatchPlanner planner(ctx, items, batch);
  return Runner(ctx, args, planner).Run();
}

void Inspect(const Args& args, Usage& usage) {
  if (args.batch.command.empty()) usage.commands.push_back({"echo"});
  usage.adds_words = true;
}

using Text = std::string_view;
using MaybeText = std::optional<Text>;

}  // namespace

Command Xargs() {
  return Spec<Args>("xargs", "[OPTION]... [COMMAND [ARG]...]",
                    "Run COMMAND, or echo, with the items of the input as further arguments.")
      .Flag(
          '0', "null", [](Args& args) { args.input.delimiter = '\0'; },
          "items end with NUL; nothing else is special")
      .Value('d', "delimiter", "CHAR", SetDelimiter, "items end with CHAR; nothing else is special")
      .Value('a', "arg-file", "FILE", &Args::file,
             "read items from FILE, and leave stdin to COMMAND")
      .As(Role::kRead)
      .Value(
          'E', kNoName, "END", [](Args& args, Text text) { args.input.end_marker = text; },
          "stop at the item END")
      .OptionalValue(
          'e', "eof", "END",
          [](Args& args, MaybeText text) { args.input.end_marker = text.value_or(""); }, "as -E")
      .Value('I', kNoName, "TEXT", SetPlaceholder,
             "run once for each line, which replaces TEXT in the ARGs")
      .OptionalValue(
          'i', "replace", "TEXT",
          [](Args& args, MaybeText text) { SetPlaceholder(args, text.value_or("{}")); },
          "as -I; TEXT is {} by default")
      .Value('L', kNoName, "NUM", SetLines<'L'>, "use at most NUM lines for each run")
      .OptionalValue(
          'l', "max-lines", "NUM",
          [](Args& args, MaybeText text) { SetLines<'l'>(args, text.value_or("1")); },
          "as -L; NUM is 1 by default")
      .Value('n', "max-args", "NUM", SetItems, "use at most NUM items for each run")
      .Value(
          's', "max-chars", "NUM",
          [](Args& args, Text text) { args.batch.most_bytes = ParseAtLeast(text, 's', 1); },
          "limit a command line to NUM bytes (131072)")
      .Flag(
          'x', "exit", [](Args& args) { args.batch.must_fit = true; },
          "fail if the items for one run pass that limit")
      .Flag(
          'r', "no-run-if-empty", [](Args& args) { args.batch.runs_if_empty = false; },
          "do not run COMMAND if there are no items")
      .Value(
          'P', "max-procs", "NUM",
          [](Args& args, Text text) { args.parallelism = ParseAtLeast(text, 'P', 0); },
          "run up to NUM commands at once; 0 means many")
      .Value(kNoLetter, "process-slot-var", "NAME", &Args::slot_variable,
             "export NAME with the number of the worker")
      .Flag('t', "verbose", &Args::verbose, "print each command on stderr first")
      .Flag(kNoLetter, "show-limits", &Args::shows_limits,
            "print the limits on a command line's size")
      .Operands([](Args& args, Text word) { args.batch.command.emplace_back(word); },
                Role::kCommand)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Inspect(Inspect)
      .Details(
          "Items are separated by blanks and newlines, and may be quoted. The status is 123 if any "
          "run\n"
          "fails. A run that exits with 255 (124), is killed (125) or cannot start (126, 127) is "
          "the last.")
      .Runs(Run);
}

}  // namespace shunt::commands
