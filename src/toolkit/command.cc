#include "toolkit/command.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "shunt/version.h"
#include "toolkit/context.h"
#include "toolkit/option_parser.h"
#include "toolkit/quote.h"

namespace shunt {
namespace {

void Apply(const Setter& setter, void* args, Setter::Value value) {
  if (setter.apply != nullptr) setter.apply(setter, args, value);
}

class ArgsFiller final : public WordSink {
 public:
  explicit ArgsFiller(const Command& command) : command_(command), args_(command.make_args()) {}

  void OnOption(const Option& option, Setter::Value value) override {
    Apply(option.setter, args(), value);
  }
  void OnOperand(std::string_view word) override {
    if (command_.operands.apply == nullptr) DieWithUsage("extra operand {}", QuoteValue(word));
    Apply(command_.operands, args(), word);
  }
  void OnMistake(std::string message) override { DieWithUsage("{}", message); }

  void* args() const { return args_.get(); }

 private:
  const Command& command_;
  Command::ArgsPtr args_;
};

// The words may hold expansions that have not happened yet, so a value that is refused is skipped.
template <typename Step>
void Leniently(Step step) {
  try {
    step();
  } catch (const CommandError&) {
    // Running the command will report it.
  }
}

class UsageFiller final : public WordSink {
 public:
  UsageFiller(const Command& command, Usage& usage)
      : command_(command), usage_(usage), filler_(command) {}

  void OnOption(const Option& option, Setter::Value value) override {
    Leniently([&] { filler_.OnOption(option, value); });
    usage_.options.push_back(option.names.empty() ? fmt::format("-{}", option.letters.front())
                                                  : fmt::format("--{}", option.names.front()));
    if (!value) return;
    usage_.options.push_back(fmt::format("{}={}", usage_.options.back(), *value));
    if (option.takes == Option::Takes::kTwoValues) awaits_second_ = !awaits_second_;
    if (!awaits_second_) Record(option.role, *value);
  }
  void OnOperand(std::string_view word) override {
    Leniently([&] { filler_.OnOperand(word); });
    usage_.operands.emplace_back(word);
    Record(command_.operand_role, word);
  }
  void OnMistake(std::string /*message*/) override {}

  void* args() const { return filler_.args(); }

 private:
  void Record(Role role, std::string_view word) {
    if (role == Role::kRead) usage_.reads.emplace_back(word);
    if (role == Role::kWrite) usage_.writes.emplace_back(word);
    if (role != Role::kCommand) return;
    if (usage_.commands.empty()) usage_.commands.emplace_back();
    usage_.commands.back().emplace_back(word);
  }

  const Command& command_;
  Usage& usage_;
  ArgsFiller filler_;
  bool awaits_second_ = false;
};

struct UnknownFinder final : WordSink {
  void OnOption(const Option& /*option*/, Setter::Value /*value*/) override {}
  void OnOperand(std::string_view /*word*/) override {}
  void OnMistake(std::string /*message*/) override {}
  void OnUnknown(std::string_view option) override {
    if (!first) first = option;
  }

  std::optional<std::string> first;
};

int ParseAndRun(Context& ctx, const void* state) {
  const Command& command = *static_cast<const Command*>(state);
  ArgsFiller filler(command);
  switch (ParseWords(command, std::span(ctx.process.argv).subspan(1), filler)) {
    case Request::kHelp: ctx.out.Write(command.Help()); return 0;
    case Request::kVersion: ctx.out.Print("{} (shunt) {}\n", command.name, kVersion); return 0;
    case Request::kRun: break;
  }
  return command.call_run(command.run_function, ctx, filler.args());
}

// The failure that ended the command is the one to report, so a second one here is dropped.
void FlushQuietly(Output& out) {
  try {
    out.Flush();
  } catch (const StreamError&) {
  } catch (const Stop&) {
  }
}

}  // namespace

int RunReporting(Context& ctx, int failure_status, int (*body)(Context& ctx, const void* state),
                 const void* state) {
  const Output::Tie tie(ctx.out);
  CommandError failure;
  try {
    const int status = body(ctx, state);
    ctx.out.Finish();
    return status;
  } catch (const BrokenPipe&) {
    if (!IgnoresBrokenPipes()) return BrokenPipe::kStatus;
    failure.message = StreamError{StreamError::Direction::kWrite, {.code = EPIPE}}.Message();
  } catch (const Stop&) {
    FlushQuietly(ctx.out);
    throw;
  } catch (const StreamError& error) {
    failure.message = error.Message();
  } catch (const CommandError& error) {
    failure = error;
  }
  FlushQuietly(ctx.out);
  try {
    if (!failure.message.empty()) ctx.Warn("{}", failure.message);
    if (failure.suggest_help) {
      ctx.WriteError(fmt::format("Try '{} --help' for more information.\n", ctx.name));
    }
  } catch (const BrokenPipe&) {
    return BrokenPipe::kStatus;
  }
  return failure.status == CommandError::kUsualStatus ? failure_status : failure.status;
}

int Command::Run(Context& ctx) const {
  return RunReporting(ctx, failure_status, ParseAndRun, this);
}

std::optional<std::string> Command::FindLackingOption(std::span<const std::string> argv) const {
  if (!has_real_twin) return std::nullopt;
  const std::span<const std::string> words = argv.subspan(1);
  UnknownFinder finder;
  Leniently([&] {
    if (std::ranges::any_of(words, [](const std::string& word) { return word.starts_with('-'); }))
      ParseWords(*this, words, finder);
    if (!finder.first && find_lacking != nullptr) finder.first = find_lacking(words);
  });
  return finder.first;
}

Usage Command::Inspect(std::span<const std::string> argv) const {
  Usage usage;
  UsageFiller filler(*this, usage);
  Leniently([&] {
    ParseWords(*this, argv.subspan(1), filler);
    if (call_inspect != nullptr) call_inspect(inspect_function, filler.args(), usage);
  });
  std::erase(usage.reads, "-");
  std::erase(usage.writes, "-");
  return usage;
}

}  // namespace shunt
