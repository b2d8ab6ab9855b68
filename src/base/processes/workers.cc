#include "base/processes/workers.h"

#include <endian.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <cstring>

#include "base/processes/child.h"
#include "base/processes/unreachable.h"
#include "base/processes/worker_path.h"
#include "base/tasks/task.h"
#include "base/text/text.h"

namespace shunt {
namespace {

constexpr std::size_t kMostIdle = 8;  // In each pool.
constexpr std::size_t kHeaderSize = sizeof(std::uint32_t);
constexpr std::size_t kUsualBufferSize = 64 << 10;
// For a policy's worker, which no session pays for: its tables, beyond what its program may use.
constexpr std::size_t kEngineBytes = std::size_t{48} << 20;

std::string ZoneVariable(std::string_view zone) {
  if (zone.starts_with(':')) zone.remove_prefix(1);
  if (zone.starts_with('/') || zone.contains("..")) {
    throw Unreachable{"TZ must name a time zone, not a file"};
  }
  return fmt::format("TZ={}", zone);
}

std::unique_ptr<Child> StartProgram(const Child::Options& options) {
  Expected<std::unique_ptr<Child>> child = Child::Start(options);
  if (!child) {
    throw Unreachable{fmt::format("cannot start {}: {}", options.argv[0], child.error().Message())};
  }
  return std::move(*child);
}

std::unique_ptr<Child> StartConfined(const std::string& directory, const WorkerProgram& program,
                                     int asking_fd) {
  Child::Options options{.argv = {FindWorkerFile(directory, program.name)}};
  if (!program.argument.empty()) options.argv.emplace_back(program.argument);

  // By descriptor, since LD_PRELOAD cannot spell a path with a space or a colon.
  const std::string library = FindWorkerFile(directory, "confine.so");
  const UniqueFd library_fd(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  if (!library_fd) {
    throw Unreachable{fmt::format("cannot open {}: {}", library, ErrorText(errno))};
  }
  options.extra_fds = {library_fd.get()};
  if (asking_fd >= 0) options.extra_fds.push_back(asking_fd);
  options.env = {fmt::format("LD_PRELOAD=/proc/self/fd/{}", Child::kExtraFd)};
  // Monty needs the libgcc_s that is beside it.
  options.env.emplace_back("LD_LIBRARY_PATH=$ORIGIN");
  if (program.prefers_huge_pages) options.env.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  if (!program.zone.empty()) {
    options.env.push_back(ZoneVariable(program.zone));
    options.env.push_back("TZDIR=" + FindWorkerFile("", "zoneinfo"));
  }

  return StartProgram(options);
}

}  // namespace

// One process, and the frames on their way to and from it.
class Worker {
 public:
  Worker(std::unique_ptr<Child> child, UniqueFd asked_on, const WorkerProgram& program,
         WorkerUse use)
      : child_(std::move(child)),
        use_(use),
        allowance_(child_->pid(), std::move(asked_on), program.stack_bytes) {}

  static std::unique_ptr<Worker> Start(const std::string& directory, const WorkerProgram& program,
                                       WorkerUse use) {
    std::array ends{-1, -1};
    if (use == WorkerUse::kAgent &&
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw Unreachable{fmt::format("cannot start a worker: {}", ErrorText(errno))};
    UniqueFd ours(ends[0]);
    const UniqueFd theirs(ends[1]);
    return std::make_unique<Worker>(program.foreign != nullptr
                                        ? StartProgram(*program.foreign)
                                        : StartConfined(directory, program, theirs.get()),
                                    std::move(ours), program, use);
  }

  void AwaitConfinement(const WorkerProgram& program) {
    constexpr std::chrono::seconds kPatience{10};
    if (std::exchange(is_confined_, true)) return;
    const bool is_ours = program.foreign == nullptr;
    MemoryCharge charge;
    if (!child_->WaitReadable(is_ours ? After(kPatience) : kNever) || !ReadFrame(charge).empty()) {
      throw Unreachable{"the worker started without its seccomp filter"};
    }
    if (is_ours && use_ == WorkerUse::kAgent) CapMemory(Allowance::kLeast);
  }

  void CapMemory(std::size_t bytes) {
    if (!allowance_.Set(bytes))
      throw Unreachable{fmt::format("cannot cap the worker's memory: {}", ErrorText(errno))};
  }

  void Queue(std::string_view frame) {
    RequireFrameFits(frame.size());
    const std::uint32_t size = htole32(frame.size());
    outgoing_.append(reinterpret_cast<const char*>(&size), kHeaderSize);
    if (frame.size() <= kUsualBufferSize) {
      outgoing_ += frame;
      return;
    }
    Flush();
    if (!child_->Write(frame)) ReportDeath();
  }

  void Flush() {
    if (!TryFlush()) ReportDeath();
  }

  std::string_view Receive(MemoryCharge& charge) {
    Flush();
    for (; unwanted_ > 0; --unwanted_) ReadFrame(charge);
    return ReadFrame(charge);
  }

  // False if the worker is of no more use.
  bool Rest(int unwanted_replies) {
    unwanted_ += unwanted_replies;
    if (incoming_.size() > kUsualBufferSize) Rebuffer(std::max(kUsualBufferSize, end_ - next_));
    return TryFlush();
  }

  bool IsRunning() { return child_->IsRunning(); }
  Allowance& allowance() { return allowance_; }

  [[noreturn]] void OutOfMemory() const {
    if (use_ == WorkerUse::kAgent) ExceedLimit(Limit::kMemory);
    throw Unreachable{"memory limit exceeded (limits.memory)"};
  }

 private:
  static void RequireFrameFits(std::size_t size) {
    if (size <= kMaxFrameSize) return;
    throw Unreachable{
        fmt::format("{} bytes are too many to pass to or from a worker at once; the "
                    "most is {} MiB",
                    size, kMaxFrameSize >> 20)};
  }

  bool TryFlush() {
    const bool sent = child_->Write(outgoing_);
    outgoing_.clear();
    return sent;
  }

  std::string_view ReadFrame(MemoryCharge& charge) {
    std::uint32_t header = 0;
    std::memcpy(&header, Take(kHeaderSize).data(), kHeaderSize);
    const std::size_t size = le32toh(header);
    RequireFrameFits(size);
    if (size > std::max(kUsualBufferSize, charge.bytes())) charge.Set(size);
    return Take(size);
  }

  std::string_view Take(std::size_t size) {
    if (next_ == end_) next_ = end_ = 0;
    if (incoming_.size() - next_ < size) Rebuffer(std::max(size, incoming_.size()));
    while (end_ - next_ < size) {
      const std::size_t count = child_->Read(std::span(incoming_).subspan(end_));
      if (count == 0) ReportDeath();
      end_ += count;
    }
    return {incoming_.data() + std::exchange(next_, next_ + size), size};
  }

  // Moves the unread bytes to the start of a buffer of `size` bytes.
  void Rebuffer(std::size_t size) {
    std::memmove(incoming_.data(), incoming_.data() + next_, end_ - next_);
    end_ -= std::exchange(next_, 0);
    incoming_.resize(size);
    incoming_.shrink_to_fit();
  }

  [[noreturn]] void ReportDeath() {
    const ChildExit exit = child_->Finish();
    if (exit.status == kWorkerOutOfMemory) OutOfMemory();
    const std::string_view errors = TrimSpace(exit.errors);
    throw Unreachable{
        fmt::format("the worker {}{}{}", exit.Describe(), errors.empty() ? "" : ": ", errors)};
  }

  const std::unique_ptr<Child> child_;
  const WorkerUse use_;
  Allowance allowance_;
  std::string outgoing_;
  std::vector<char> incoming_ = std::vector<char>(kUsualBufferSize);
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  int unwanted_ = 0;
  bool is_confined_ = false;
};

WorkerLease::WorkerLease(Workers& workers, Pool* pool, std::unique_ptr<Worker> worker,
                         WorkerMeter meter)
    : workers_(workers), pool_(pool), worker_(std::move(worker)), meter_(std::move(meter)) {}

WorkerLease::WorkerLease(WorkerLease&&) noexcept = default;
WorkerLease::~WorkerLease() = default;

void WorkerLease::Send(std::string_view frame) {
  worker_->Queue(frame);
  worker_->Flush();
}

void WorkerLease::Queue(std::string_view frame) { worker_->Queue(frame); }

std::string_view WorkerLease::Receive() {
  CheckBudget();
  return worker_->Receive(frame_charge_);
}

void WorkerLease::OutOfMemory() const { worker_->OutOfMemory(); }

void WorkerLease::Release(int unwanted_replies) {
  std::unique_ptr<Worker> worker = std::move(worker_);
  frame_charge_ = {};
  if (!meter_.Stop() || pool_ == nullptr || !worker->Rest(unwanted_replies)) return;
  workers_.KeepIdle(*pool_, std::move(worker));
}

Workers::Workers(std::string directory) : directory_(std::move(directory)) {}

Workers::~Workers() = default;

WorkerLease Workers::Acquire(const WorkerProgram& program, WorkerUse use) {
  if (Task::Current() == nullptr) use = WorkerUse::kPolicy;
  WorkerMeter meter;
  Pool* const pool = program.zone.empty() ? &FindPool(program, use) : nullptr;
  std::unique_ptr<Worker> worker = pool != nullptr ? TakeIdle(*pool) : nullptr;
  while (worker != nullptr && !worker->IsRunning()) worker = TakeIdle(*pool);
  if (worker == nullptr) worker = Worker::Start(directory_, program, use);
  worker->AwaitConfinement(program);
  // In the lease, the meter stops before the worker goes.
  WorkerLease lease(*this, pool, std::move(worker), std::move(meter));
  if (use == WorkerUse::kAgent) {
    lease.meter_.Watch(lease.worker_->allowance());
  } else {
    const std::size_t limit = CurrentLimits().memory;
    lease.worker_->CapMemory(limit + std::min(kEngineBytes, ~limit));
  }
  return lease;
}

void Workers::KeepOneReady(const WorkerProgram& program, WorkerUse use) {
  Pool& pool = FindPool(program, use);
  if (const std::lock_guard lock(mutex_); !pool.empty()) return;
  KeepIdle(pool, Worker::Start(directory_, program, use));
}

Workers::Pool& Workers::FindPool(const WorkerProgram& program, WorkerUse use) {
  const std::lock_guard lock(mutex_);
  return pools_[{std::string(program.name), use}];
}

std::unique_ptr<Worker> Workers::TakeIdle(Pool& pool) {
  const std::lock_guard lock(mutex_);
  if (pool.empty()) return nullptr;
  std::unique_ptr<Worker> worker = std::move(pool.back());
  pool.pop_back();
  return worker;
}

void Workers::KeepIdle(Pool& pool, std::unique_ptr<Worker> worker) {
  const std::lock_guard lock(mutex_);
  if (pool.size() < kMostIdle) pool.push_back(std::move(worker));
}

}  // namespace shunt
