#include "commands/awk/redirections.h"

#include <algorithm>
#include <csignal>

#include "base/io/pipe.h"
#include "base/tasks/task.h"
#include "commands/awk/fatal.h"

namespace shunt::commands::awk {
namespace {

constexpr std::size_t kBufferSize = 16 << 10;
constexpr int kCannotRun = 127;
constexpr int kSignalBase = 256;

bool IsStandardOutput(std::string_view name) {
  return name == "/dev/stdout" || name == "/dev/fd/1" || name == "-";
}
bool IsStandardError(std::string_view name) { return name == "/dev/stderr" || name == "/dev/fd/2"; }

}  // namespace

struct Redirections::Channel {
  explicit Channel(Heap& heap) : unwritten(heap) {}

  void Flush(std::string_view name) {
    if (unwritten.size() == 0) return;
    const std::string_view bytes = unwritten.view();
    unwritten.Clear();
    try {
      out->Write(bytes);
    } catch (const BrokenPipe&) {
      // A command may leave a little unread, as it would in the buffer of a real pipe.
      if (bytes.size() >= kBufferSize) Fatal("print to \"{}\" failed: Broken pipe", name);
    } catch (const StreamError& failure) {
      Fatal("print to \"{}\" failed: {}", name, failure.error.Message());
    }
  }

  Redirect how = Redirect::kFile;
  bool writes = false;
  std::size_t age = 0;
  MemoryCharge charge;
  int status = 0;
  std::optional<TaskGroup> command;  // It outlives the pipes, so the command never blocks on them.
  StreamPtr out;
  Buffer unwritten;
  std::unique_ptr<RecordReader> in;
};

Redirections::Redirections(Context& ctx, Output* const& out, Heap& heap, bool sandbox,
                           std::function<Environment()> environment)
    : ctx_(ctx), out_(out), heap_(heap), sandbox_(sandbox), environment_(std::move(environment)) {}

Redirections::~Redirections() = default;

Process Redirections::Shell(std::string_view command) const {
  Process shell = ctx_.Child({"/bin/sh", "-c", std::string(command)});
  shell.env = environment_();
  return shell;
}

Redirections::Channel* Redirections::Find(std::string_view name, Redirect how, bool writes) {
  if (how == Redirect::kAppend) how = Redirect::kFile;
  for (auto entry = channels_.lower_bound(name); entry != channels_.end() && entry->first == name;
       ++entry) {
    Channel& channel = *entry->second;
    if (channel.how == how && (channel.writes == writes || how == Redirect::kCoprocess)) {
      return &channel;
    }
  }
  if (sandbox_) Fatal("redirection not allowed in sandbox mode");
  return nullptr;
}

Redirections::Channel& Redirections::Add(std::string_view name, Redirect how, bool writes) {
  Channel& channel = *channels_.emplace(name, std::make_unique<Channel>(heap_))->second;
  channel.how = how;
  channel.writes = writes;
  channel.age = opened_++;
  channel.charge.Set(2 * sizeof(Channel) + name.size());
  return channel;
}

Redirections::Channel& Redirections::Start(std::string_view command, Redirect how, bool writes) {
  if (writes) FlushAll();
  Process shell = Shell(command);
  Channel& channel = Add(command, how, writes);
  if (writes || how == Redirect::kCoprocess) {
    Pipe pipe = MakePipe();
    shell.fds.Set(0, std::move(pipe.read_end));
    channel.out = std::move(pipe.write_end);
  }
  if (!writes || how == Redirect::kCoprocess) {
    Pipe pipe = MakePipe();
    shell.fds.Set(1, std::move(pipe.write_end));
    channel.in = std::make_unique<RecordReader>(heap_, std::move(pipe.read_end));
  }
  channel.command.emplace().Add(
      [&launcher = ctx_.services.launcher, &status = channel.status, shell = std::move(shell)] {
        try {
          status = launcher.Run(shell).value_or(kCannotRun);
        } catch (const Killed& killed) {
          status = kSignalBase + killed.signal;
        } catch (const BrokenPipe&) {
          status = kSignalBase + SIGPIPE;
        }
      });
  return channel;
}

Redirections::Channel& Redirections::OpenOutput(std::string_view name, Redirect how) {
  if (name.empty()) {
    constexpr std::array<std::string_view, 5> kSymbols{"", ">", ">>", "|", "|&"};
    Fatal("expression for `{}' redirection has null string value", kSymbols[static_cast<int>(how)]);
  }
  if (how >= Redirect::kPipe) return Start(name, how, true);
  Expected<StreamPtr> stream =
      ctx_.files.Open(name, how == Redirect::kAppend ? kOpenAppend : kOpenWrite);
  if (!stream) Fatal("cannot redirect to `{}': {}", name, stream.error().Message());
  Channel& channel = Add(name, Redirect::kFile, true);
  channel.out = std::move(*stream);
  return channel;
}

void Redirections::Write(Redirect how, std::string_view name, std::string_view text) {
  if (how < Redirect::kPipe && IsStandardOutput(name)) return out_->Write(text);
  if (how < Redirect::kPipe && IsStandardError(name)) return ctx_.process.fds[2].Write(text);
  Channel* const known = Find(name, how, true);
  Channel& channel = known != nullptr ? *known : OpenOutput(name, how);
  if (!channel.out) Fatal("print: attempt to write to closed write end of two-way pipe");
  channel.unwritten.Append(text);
  if (channel.unwritten.size() >= kBufferSize || how == Redirect::kCoprocess) channel.Flush(name);
}

Expected<std::unique_ptr<RecordReader>> Redirections::OpenFile(std::string_view name,
                                                               bool is_operand) {
  if (name == "-" || name == "/dev/stdin") return std::make_unique<RecordReader>(heap_, ctx_.in);
  StreamPtr stream = SHUNT_TRY(is_operand ? ctx_.OpenOperand(name) : ctx_.files.Open(name));
  if (stream->Info().is_directory()) return Fail(EISDIR);
  return std::make_unique<RecordReader>(heap_, std::move(stream));
}

Expected<RecordReader*> Redirections::Input(Redirect how, std::string_view name) {
  if (const Channel* const known = Find(name, how, false)) return known->in.get();
  if (name.empty()) {
    Fatal("expression for `{}' redirection has null string value",
          how == Redirect::kFile ? '<' : '|');
  }
  if (how != Redirect::kFile) return Start(name, how, false).in.get();
  std::unique_ptr<RecordReader> reader = SHUNT_TRY(OpenFile(name));
  return (Add(name, how, false).in = std::move(reader)).get();
}

int Redirections::System(std::string_view command) {
  if (sandbox_) Fatal("'system' function not allowed in sandbox mode");
  FlushAll();
  return command.empty() ? 0 : ctx_.Run(Shell(command)).value_or(kCannotRun);
}

bool Redirections::Flush(std::string_view name) {
  if (IsStandardOutput(name)) ctx_.out.Flush();
  bool found = IsStandardOutput(name) || IsStandardError(name);
  for (auto [entry, end] = channels_.equal_range(name); entry != end; ++entry) {
    entry->second->Flush(name);
    found |= entry->second->out != nullptr;
  }
  return found;
}

void Redirections::FlushAll() {
  ctx_.out.Flush();
  for (const auto& [name, channel] : channels_) channel->Flush(name);
}

int Redirections::Finish(Channels::iterator entry) {
  const Channels::node_type node = channels_.extract(entry);
  Channel& channel = *node.mapped();
  channel.Flush(node.key());
  if (const Expected<void> done = channel.out ? channel.out->Commit() : Expected<void>(); !done) {
    Fatal("close of \"{}\" failed: {}", node.key(), done.error().Message());
  }
  channel.out.reset();
  channel.in.reset();
  if (channel.command) channel.command->Join();
  return channel.status;
}

Expected<int> Redirections::Close(std::string_view name) {
  ctx_.out.Flush();
  const auto [first, end] = channels_.equal_range(name);
  if (first != end) return Finish(std::prev(end));
  if (IsStandardOutput(name) || IsStandardError(name)) return 0;
  return Fail(EBADF, "close of redirection that was never opened");
}

Expected<int> Redirections::CloseWriting(std::string_view name) {
  Channel* const channel = Find(name, Redirect::kCoprocess, true);
  if (channel == nullptr) return Close(name);
  channel->out.reset();
  return 0;
}

// The newest goes first, and standard output is flushed only later, which decides the order of
// what commands print.
void Redirections::CloseAll() {
  std::vector<Channels::iterator> entries;
  for (auto entry = channels_.begin(); entry != channels_.end(); ++entry) entries.push_back(entry);
  std::ranges::sort(entries, std::greater(), [](auto entry) { return entry->second->age; });
  for (const auto entry : entries) Finish(entry);
}

}  // namespace shunt::commands::awk
