#include "runtime/sandbox/broker/broker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "base/io/memory_file.h"
#include "base/processes/proc_file.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "runtime/sandbox/broker/handlers.h"
#include "runtime/sandbox/broker/placement.h"
#include "vfs/gate.h"

namespace shunt::runtime::sandbox {
namespace {

using Kind = Message::Kind;

constexpr std::chrono::milliseconds kTick{10};
// The kernel turns this into EINTR or a new try, as the signal's handler asks.
constexpr int kRestartIfAsked = 512;

// Hundreds of commands that only wait must not keep the processor busy.
Clock::duration TickNow() {
  constexpr std::size_t kThreadsForEachTick = 32;
  const std::size_t threads = Task::Current()->budget().quota()->threads;
  return kTick * std::clamp<std::size_t>(threads / kThreadsForEachTick, 1, 10);
}

// In a file, so that no variable shows on a command line.
Expected<MemoryFile> StoreOrder(const Start& start) {
  std::string text;
  const auto add = [&](const std::string& string) { text.append(string.c_str()).push_back('\0'); };
  add(std::to_string(start.image.words.size()));
  add(start.image.path);
  for (const std::string& word : start.image.words) add(word);
  for (const std::string& variable : start.variables) add(variable);
  MemoryFile file = SHUNT_TRY(MemoryFile::Create());
  SHUNT_TRY(file.Write(0, text));
  return file;
}

// A signal for the whole process goes to its first thread, if that takes it.
bool HasSignalWaiting(pid_t thread, bool is_first) {
  const ProcFile status = ProcFile::StatusOf(thread);
  const auto mask = [&](const char* name) { return status.Number(name, 16).value_or(0); };
  return ((mask("SigPnd") | (is_first ? mask("ShdPnd") : 0)) & ~mask("SigBlk")) != 0;
}

// Not for that of a descriptor, which comes amid other calls.
bool AsksForStatus(const seccomp_notif& request) {
  return request.data.nr == SCMP_SYS(newfstatat) && (request.data.args[3] & AT_EMPTY_PATH) == 0;
}

Expected<Answer> ShareShortcutPage(Guest* guest) {
  if (guest == nullptr || !guest->image->loads_shortcut || guest->shortcut != nullptr)
    return Fail(ENOSYS);
  UniqueFd page;
  guest->shortcut = SHUNT_TRY(Shortcut::Make(page));
  return Answer::Descriptor(std::move(page), O_CLOEXEC);
}

}  // namespace

void Broker::Begin(Start start) {
  while (box_.waiting.empty() || !IsStillStopped(box_.waiting.front())) {
    box_.waiting.empty() ? Step(kNever) : box_.waiting.pop_front();
  }
  const seccomp_notif request = box_.waiting.front();
  box_.waiting.pop_front();
  const auto require = [](const auto& outcome) {
    if (!outcome) throw Unreachable{"cannot start a command: " + outcome.error().Message()};
  };
  const Expected<MemoryFile> order = StoreOrder(start);
  require(order);

  first_ = static_cast<pid_t>(request.pid);
  may_become_nursery_ = start.may_become_nursery;
  world_.guests.AddFirst({first_, std::move(start.cwd), start.umask,
                          std::make_shared<const Image>(std::move(start.image))});
  box_.Send({Kind::kBegin, request.pid, CurrentLimits().memory, CurrentLimits().jobs});
  std::optional<SameCore> together(first_);
  streams_.HandOver([&](int number, int fd) {
    world_.open_files.Inherit(fd);
    require(Install(request, fd, 0, number));
  });
  const Expected<int> number = Install(request, order->fd(), O_CLOEXEC, -1);
  require(number);
  together.reset();
  Reply(request, Answer(*number));
}

Outcome Broker::Serve(SignalRelay* signals) {
  for (Deadline tick = Clock::now() + kTick; !has_ended_;) {
    Step(tick);
    CheckBudget();
    if (std::exchange(world_.may_wake, false)) RetryWaiting();
    const bool is_tick = Clock::now() >= tick;
    if (!has_ended_ && world_.growth.StartMeasuring(is_tick)) box_.Send({Kind::kMeasure});
    if (has_ended_ || !is_tick) continue;
    Tend();
    while (const int number = signals != nullptr ? signals->Take() : 0)
      box_.Send({Kind::kSignal, static_cast<std::uint64_t>(number)});
    if (load_.is_due()) load_.Look(world_.guests.Threads(), box_.worker());
    tick = Clock::now() + TickNow();
  }
  world_.sockets.connector().Drain();
  world_.open_files.ReleaseAll();
  streams_.ReleaseFiles();
  Tend();
  if (outcome_.status == 0 && has_lost_data_) outcome_.status = 1;
  return outcome_;
}

void Broker::Step(Deadline until) {
  // The worker announces a thread before it runs, so messages come first.
  std::array events{pollfd{box_.listener(), POLLIN}, pollfd{box_.control(), POLLIN},
                    pollfd{world_.sockets.bell(), POLLIN}};
  if (!WaitForFds(events, until)) return;
  if (eventfd_t rings = 0; events[2].revents != 0 && eventfd_read(events[2].fd, &rings) == 0) {
    world_.may_wake = true;
    ReportConnections();
  }
  seccomp_notif request{};
  const bool has_request = (events[0].revents & POLLIN) != 0 &&
                           ioctl(box_.listener(), SECCOMP_IOCTL_NOTIF_RECV, &request) == 0;
  if (events[1].revents != 0 ||
      (has_request && world_.guests.Find(static_cast<pid_t>(request.pid)) == nullptr))
    TakeMessages();
  if (!has_request) return;
  box_.NoteCaller(static_cast<pid_t>(request.pid));
  OnRequest(request);
}

void Broker::TakeMessages() {
  while (const std::optional<Message> message = has_ended_ ? std::nullopt : box_.Receive())
    OnMessage(*message);
}

void Broker::OnMessage(const Message& message) {
  const auto thread = static_cast<pid_t>(message.first);
  switch (message.kind) {
    case Kind::kForked:
      return world_.guests.AddChild(thread, static_cast<pid_t>(message.second), message.third != 0);
    case Kind::kExecuted: return OnExecuted(message);
    case Kind::kGone: return world_.guests.Remove(thread);
    case Kind::kUsage:
      if (message.second > CurrentLimits().jobs || message.third > kMostTasks)
        ExceedLimit(Limit::kJobs);
      process_memory_ = message.first;
      return memory_.Set(process_memory_ + world_.setting.scratch->used());
    case Kind::kMeasured: world_.may_wake = true; return world_.growth.NoteMeasured();
    case Kind::kEnded:
      has_ended_ = true;
      process_memory_ = 0;
      outcome_.status = static_cast<int>(message.first);
      return;
    default: throw Unreachable{"its worker spoke out of turn"};
  }
}

void Broker::OnExecuted(const Message& message) {
  const Expected<Address> stack = FinishExec(world_, static_cast<pid_t>(message.first),
                                             static_cast<pid_t>(message.second), message.third);
  if (!stack && stack.error().code == EACCES)
    Report({"a process was killed: it executed another program than was admitted", EACCES});
  box_.Send({Kind::kResume, message.first, stack.value_or(0)});
}

void Broker::OnRequest(const seccomp_notif& request, Answer* earlier) {
  const auto thread = static_cast<pid_t>(request.pid);
  const bool is_guest = world_.guests.Find(thread) != nullptr;
  const auto service = static_cast<Service>(request.data.args[0]);
  if (request.data.nr == kServiceCall && service != Service::kSurvey) {
    if (service == Service::kAttach && !is_guest) return box_.waiting.push_back(request);
    return Reply(request, OnService(request));
  }
  if (!is_guest) {
    const int number = request.data.nr;
    if (number == SCMP_SYS(brk) || number == SCMP_SYS(mmap) || number == SCMP_SYS(mremap))
      return Reply(request, Answer::Of(Answer::Kind::kGoOn));
    return Reply(request, Fail(ENOSYS));
  }

  const bool was_open = world_.guests.HasMemoryOf(thread);
  const Expected<Memory> memory = world_.guests.MemoryOf(thread);
  if (!memory) return Reply(request, std::unexpected(memory.error()));
  // Had the thread been killed, its number could now be another's.
  if (!was_open && !IsStillStopped(request))
    return world_.guests.ForgetMemory(*world_.guests.Find(thread));

  SystemCall call(world_, request, *memory, [&](int fd, int flags, int number) {
    return Install(request, fd, flags, number);
  });
  call.earlier = earlier;
  Expected<Answer> answer = Dispatch(call);
  if (!answer) Report(answer.error());
  if (!answer && answer.error().code == kMustNotGoOn)
    return box_.Send({Kind::kResume, static_cast<std::uint64_t>(thread), 0});
  if (answer && answer->kind == Answer::Kind::kLater)
    return waiting_.push_back({request, *std::move(answer)});
  Shortcut* const shortcut = call.guest.shortcut.get();
  if (shortcut == nullptr || !AsksForStatus(request) || load_.is_confined() ||
      !shortcut->Offer(thread))
    return Reply(request, answer);
  if (const Placement beside(thread, Placement::Where::kElsewhere); true) Reply(request, answer);
  shortcut->Serve(thread, [&](int directory, std::string path, int flags) {
    Expected<struct stat> status = StatusAt(call, directory, std::move(path), flags);
    if (!status) Report(status.error());
    return status;
  });
}

Expected<Answer> Broker::OnService(const seccomp_notif& request) {
  const auto service = static_cast<Service>(request.data.args[0]);
  // A nursery's page would be shared by all later commands.
  if (service == Service::kShareShortcutPage && !may_become_nursery_)
    return ShareShortcutPage(world_.guests.Find(static_cast<pid_t>(request.pid)));
  if (std::cmp_not_equal(request.pid, first_)) return Fail(ENOSYS);
  if (service == Service::kCannotStart) {
    outcome_.start_error = static_cast<int>(request.data.args[1]);
    return 0;
  }
  if (service != Service::kBecomeNursery || !may_become_nursery_ || box_.is_warm ||
      world_.guests.thread_count() != 1)
    return Fail(ENOSYS);
  box_.is_warm = true;
  // Each of its two waiting children has a copy.
  box_.bytes += 3 * ProcFile::StatusOf(first_).memory().value_or(0);
  box_.Send({Kind::kPromote});
  return 0;
}

void Broker::Reply(const seccomp_notif& request, const Expected<Answer>& answer) const {
  seccomp_notif_resp response{request.id};
  if (!answer) {
    response.error = -answer.error().code;
  } else if (answer->kind == Answer::Kind::kDescriptor) {
    const SameCore together(static_cast<pid_t>(request.pid));
    const Expected<int> number =
        Install(request, answer->fd.get(), static_cast<int>(answer->value), -1);
    response.val = number.value_or(0);
    response.error = number ? 0 : -number.error().code;
  } else if (answer->kind == Answer::Kind::kGoOn) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else {
    response.val = answer->value;
  }
  // It fails only if the thread has been killed.
  TEMP_FAILURE_RETRY(ioctl(box_.listener(), SECCOMP_IOCTL_NOTIF_SEND, &response));
}

Expected<int> Broker::Install(const seccomp_notif& request, int fd, int flags, int number) const {
  seccomp_notif_addfd addition{.id = request.id,
                               .srcfd = static_cast<std::uint32_t>(fd),
                               .newfd = static_cast<std::uint32_t>(std::max(number, 0)),
                               .newfd_flags = static_cast<std::uint32_t>(flags)};
  if (number >= 0) addition.flags |= SECCOMP_ADDFD_FLAG_SETFD;
  const int installed =
      TEMP_FAILURE_RETRY(ioctl(box_.listener(), SECCOMP_IOCTL_NOTIF_ADDFD, &addition));
  if (installed < 0) return Fail(errno);
  return installed;
}

bool Broker::IsStillStopped(const seccomp_notif& request) const {
  return ioctl(box_.listener(), SECCOMP_IOCTL_NOTIF_ID_VALID, &request.id) == 0;
}

void Broker::RetryWaiting() {
  for (Waiting& waiting : std::exchange(waiting_, {})) {
    if (IsStillStopped(waiting.request)) OnRequest(waiting.request, &waiting.earlier);
  }
}

void Broker::Tend() {
  // Once the broker has taken a call, the kernel lets no signal interrupt it.
  std::erase_if(waiting_, [this](const Waiting& waiting) {
    const auto thread = static_cast<pid_t>(waiting.request.pid);
    const Guest* guest = world_.guests.Find(thread);
    if (guest != nullptr && !HasSignalWaiting(thread, guest->id == thread)) return false;
    Reply(waiting.request, Fail(kRestartIfAsked));
    return true;
  });
  world_.burst.emplace();
  world_.growth.Tend();
  RetryWaiting();
  world_.sockets.Tend();
  ReportConnections();
  world_.open_files.Tend();
  streams_.ChargeFiles();
  for (const std::string& failure : world_.open_files.TakeFailures()) {
    world_.setting.report(fmt::format("shunt: cannot store {}\n", failure));
    has_lost_data_ = true;
  }
  memory_.Set(process_memory_ + world_.setting.scratch->used());
}

void Broker::ReportConnections() {
  for (const Error& error : world_.sockets.connector().TakeReports()) Report(error);
}

// A program gets only the number, so what more there is to say goes to stderr, once.
void Broker::Report(const Error& error) {
  constexpr std::size_t kMostReported = 16;
  const bool is_worth_it = !error.message.empty() && error.code != EOPNOTSUPP;
  if (is_worth_it && reported_.size() < kMostReported && reported_.insert(error.message).second)
    world_.setting.report(fmt::format("shunt: {}\n", error.message));
}

}  // namespace shunt::runtime::sandbox
