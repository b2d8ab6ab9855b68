#include <algorithm>
#include <csignal>

#include "base/tasks/task.h"
#include "commands/files/dialogue.h"
#include "toolkit/choice.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

enum class OnError { kDieOfPipe, kWarn, kWarnUnlessPipe, kExit, kExitUnlessPipe };

struct Args {
  bool append = false;
  bool ignore_interrupts = false;
  OnError on_error = OnError::kDieOfPipe;
  std::vector<std::string> paths;
};

void SetOnError(Args& args, std::optional<std::string_view> word) {
  using enum OnError;
  args.on_error = Choose<OnError>("--output-error", word.value_or("warn-nopipe"),
                                  {{"warn", kWarn},
                                   {"warn-nopipe", kWarnUnlessPipe},
                                   {"exit", kExit},
                                   {"exit-nopipe", kExitUnlessPipe}});
}

class Branches {
 public:
  Branches(Context& ctx, const Args& args)
      : ctx_(ctx),
        on_error_(args.on_error == OnError::kDieOfPipe && IgnoresBrokenPipes()
                      ? OnError::kWarnUnlessPipe
                      : args.on_error) {
    branches_.push_back({"standard output", &ctx.out.stream()});
    for (const std::string& path : args.paths) {
      if (const Expected<StreamPtr> file =
              ctx.files.Open(path, args.append ? kOpenAppend : kOpenWrite)) {
        branches_.push_back({path, file->get(), *file});
      } else {
        Failed(path, file.error());
      }
    }
  }

  bool empty() const { return branches_.empty(); }

  void Write(const Chunk& chunk) {
    std::erase_if(branches_,
                  [&](const Branch& branch) { return !is_dying_ && !WriteTo(branch, chunk); });
    if (!is_dying_) return;
    Close();  // A mount that stores whole files keeps what was written, as a disk does.
    throw BrokenPipe();
  }

  int Close() {
    for (const Branch& branch : branches_) {
      if (branch.file == nullptr) continue;
      if (const Expected<void> done = branch.file->Commit(); !done)
        Failed(branch.name, done.error());
    }
    return status_;
  }

 private:
  struct Branch {
    std::string_view name;
    Stream* stream;
    StreamPtr file;
  };

  bool WriteTo(const Branch& branch, const Chunk& chunk) {
    try {
      branch.stream->Forward(chunk);
      return true;
    } catch (const StreamError& failure) {
      Failed(branch.name, failure.error);
    } catch (const BrokenPipe&) {
      if (on_error_ == OnError::kDieOfPipe) {
        is_dying_ = true;
        return false;
      }
      if (on_error_ == OnError::kWarn || on_error_ == OnError::kExit)
        Failed(branch.name, {.code = EPIPE});
    }
    return false;
  }

  void Failed(std::string_view name, const Error& error) {
    ComplainOfPath(ctx_, name, error);
    if (on_error_ >= OnError::kExit) throw CommandError();
    status_ = 1;
  }

  Context& ctx_;
  const OnError on_error_;
  std::vector<Branch> branches_;
  bool is_dying_ = false;
  int status_ = 0;
};

int Run(Context& ctx, const Args& args) {
  if (args.ignore_interrupts) Task::Current()->SetDisposition(SIGINT, Task::Disposition::kIgnore);
  Branches branches(ctx, args);
  for (Chunk chunk; !branches.empty() && !(chunk = ctx.in.Take()).bytes.empty();) {
    branches.Write(chunk);
  }
  return branches.Close();
}

}  // namespace

Command Tee() {
  return Spec<Args>("tee", "[OPTION]... [FILE]...", "Copy stdin to each FILE and to stdout.")
      .Flag('a', "append", &Args::append, "add to the end of each FILE")
      .Flag('i', "ignore-interrupts", &Args::ignore_interrupts, "ignore SIGINT")
      .Flag('p', kNoName, &Args::on_error, OnError::kWarnUnlessPipe, "go on when a pipe breaks")
      .OptionalValue(kNoLetter, "output-error", "MODE", SetOnError,
                     "when a write fails: warn, warn-nopipe, exit or exit-nopipe")
      .Operands(&Args::paths, Role::kWrite)
      .Runs(Run);
}

}  // namespace shunt::commands
