#include "runtime/remote/far_side.h"

#include "base/processes/unreachable.h"
#include "base/processes/workers.h"
#include "base/tasks/task.h"
#include "runtime/remote/link.h"
#include "runtime/remote/stdin_pump.h"
#include "runtime/remote/turn.h"
#include "vfs/surroundings.h"

namespace shunt::runtime::remote {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;
constexpr int kSignalBase = 128;

// For the helper's own timer, which only matters if it never hears that the line has ended.
std::int64_t SecondsToLive() {
  constexpr std::chrono::seconds kMargin{5};
  constexpr std::chrono::hours kYear{24 * 365};
  const Task* const task = Task::Current();
  if (task == nullptr || task->budget().deadline() > After(kYear)) return 0;
  const auto left = std::max(task->budget().deadline() - Clock::now(), Clock::duration{});
  return std::chrono::ceil<std::chrono::seconds>(left + kMargin).count();
}

std::string RunRequest(const Context& ctx, const std::vector<std::string>& argv) {
  Fields fields{ctx.process.cwd, std::to_string(ctx.process.umask), std::to_string(SecondsToLive()),
                std::to_string(argv.size())};
  fields.insert(fields.end(), argv.begin(), argv.end());
  for (const auto& [name, value] : ctx.env.given()) fields.push_back(name + '=' + value);
  std::string request = Pack(fields);
  if (request.size() > kLargestMessage) throw CommandError{ErrorText(E2BIG), kCannotRunStatus};
  return request;
}

StdinPump::Sink StdinOf(Channel& channel) {
  const auto send_some = [&channel](std::string_view bytes) {
    bytes = bytes.substr(0, kLargestPayload - sizeof(Header));
    return channel.Send(Kind::kStdin, bytes) ? bytes.size() : 0;
  };
  return {send_some, [&channel] { channel.Send(Kind::kStdin); }};
}

// Returns the first message that is not output.
Message RelayOutput(Channel& channel, Context& ctx) {
  while (true) {
    Message message = channel.Receive();
    if (message.kind == Kind::kStdout) {
      ctx.out.Write(message.payload);
      ctx.out.Flush();
    } else if (message.kind == Kind::kStderr) {
      ctx.WriteError(message.payload);
    } else {
      return message;
    }
  }
}

}  // namespace

Expected<std::shared_ptr<Link>> FarSide::Connect() {
  std::shared_ptr<Link> known;
  {
    const std::lock_guard lock(connecting_);
    known = link_;
  }
  if (known != nullptr && known->IsAlive()) return known;

  const std::lock_guard lock(connecting_);
  if (link_ != nullptr && link_ != known) return link_;
  link_.reset();
  if (Clock::now() < next_attempt_) return Fail("{}", refusal_);
  auto started = StartHelper(dial_, options_.workers->directory());
  if (started) return link_ = std::make_shared<Link>(*std::move(started));
  refusal_ = fmt::format("the helper cannot run in {}: {}", name_, started.error().message);
  next_attempt_ = After(std::chrono::minutes(1));
  return Fail("{}", refusal_);
}

int FarSide::Run(const std::shared_ptr<Link>& link, Context& ctx,
                 const std::vector<std::string>& argv, bool for_policy) {
  if (!syncs() || for_policy) return Execute(link, ctx, argv).status;
  const std::shared_ptr<Turn> turn = JoinTurn(link);
  turn->Send(ctx.files.Within(NoSurroundings()));
  const Exit exit = Execute(link, ctx, argv);
  if (exit.was_killed) {
    ctx.Warn("killed by a signal, so its changes to files are not written back");
    return exit.status;
  }
  const bool is_complete = turn->WriteBack(ctx);
  return exit.status == 0 && !is_complete ? 1 : exit.status;
}

// The commands of one session share a turn, or a pipeline of two would wait for itself.
std::shared_ptr<Turn> FarSide::JoinTurn(const std::shared_ptr<Link>& link) {
  const Task* const task = Task::Current();
  const std::lock_guard lock(mutex_);
  std::erase_if(turns_, [](const auto& one) { return one.second.expired(); });
  std::weak_ptr<Turn>& slot =
      turns_[{link.get(), task == nullptr ? nullptr : task->budget().quota().get()}];
  std::shared_ptr<Turn> turn = slot.lock();
  if (turn == nullptr) slot = turn = std::make_shared<Turn>(link, options_.synced_folders);
  return turn;
}

FarSide::Exit FarSide::Execute(const std::shared_ptr<Link>& link, Context& ctx,
                               const std::vector<std::string>& argv) const {
  Channel channel(link);
  channel.Send(Kind::kRun, RunRequest(ctx, argv));
  ctx.in.Release();
  StdinPump pump(ctx.process.fds.Get(0), StdinOf(channel));
  const Message last = RelayOutput(channel, ctx);
  if (last.kind != Kind::kExit && last.kind != Kind::kNoDirectory &&
      last.kind != Kind::kNoProgram) {
    FailOnBadMessage();
  }
  channel.Abandon();
  pump.Stop();

  const Fields fields = Unpack(last.payload, 3);
  pump.GiveBack(pump.sent() - std::min<std::size_t>(pump.sent(), ToNumber(fields[2])));
  const int code = static_cast<std::uint8_t>(ToNumber(fields[0]));
  if (last.kind == Kind::kNoDirectory) FailOnDirectory(ctx.process.cwd);
  if (last.kind == Kind::kNoProgram) FailOnProgram(code);
  const auto signal = static_cast<int>(ToNumber(fields[1]) & (kSignalBase - 1));
  return {signal != 0 ? kSignalBase + signal : code, signal != 0};
}

void FarSide::FailOnDirectory(std::string_view cwd) const {
  throw Unreachable{fmt::format(
      "{} has no directory {} to run in: {}", name_, cwd,
      options_.mounts_workspace ? "the image's system folders hide the workspace's (files: mount)"
      : syncs() ? "of the workspace it sees only the folders in `paths` (files: sync)"
                : "it sees its own files, not the workspace's (files: none)")};
}

void FarSide::FailOnProgram(int error) const {
  if (error != ENOENT) throw CommandError{ErrorText(error), kCannotRunStatus};
  throw CommandError{fmt::format("command not found in {}", name_), kNotFoundStatus};
}

std::vector<std::string> ShellWords(std::string_view line) {
  constexpr const char* kBestShell =
      R"(command -v bash >/dev/null && exec bash -c "$1"; exec /bin/sh -c "$1" sh)";
  return {"/bin/sh", "-c", kBestShell, "sh", std::string(line)};
}

}  // namespace shunt::runtime::remote
