#include "commands/jq/shared_lines.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/tasks/work_queue.h"
#include "base/text/scan.h"

namespace shunt::commands::jq {
namespace {

constexpr std::size_t kLeastBlock = 96 << 10;
constexpr std::size_t kMostOutput = 4 << 20;
constexpr std::size_t kMostSharing = 4;
// A filter that takes longer on its first block may also need much of the memory.
constexpr std::chrono::milliseconds kLongestFirst{50};

bool LooksLikeManyLines(std::string_view start) {
  const std::size_t end = start.find('\n');
  if (start.size() < kLeastBlock / 2 || end == std::string_view::npos) return false;
  const std::size_t last = start.find_last_not_of(" \r\n", end);
  return last < end && (start[last] == '}' || start[last] == ']');
}

class Sharing {
 public:
  Sharing(Context& ctx, Job job, Reader& in, const std::function<WorkerLease()>& acquire)
      : ctx_(ctx), job_(std::move(job)), in_(in), acquire_(acquire) {
    job_.inputs = {"block"};
  }

  std::optional<Backlog> Run() {
    const Deadline first_by = After(kLongestFirst);
    bool goes_on = Begin() && FinishOldest() && Clock::now() < first_by;
    const std::size_t most = std::min(WorkQueue::Workers(), kMostSharing);
    while (goes_on && !(has_ended_ && running_.empty())) {
      // What is in hand must not wait for input that may be long in coming.
      const bool begins = !has_ended_ && running_.size() < most && (running_.empty() || IsReady());
      goes_on = begins ? Begin() : FinishOldest();
    }
    for (WorkerLease& worker : idle_) worker.Release();
    if (goes_on) return std::nullopt;
    Backlog backlog{lines_done_};
    for (const Block& block : running_) backlog.text += block.text;
    backlog.text += unsent_;
    backlog.charge.Set(backlog.text.size());
    return backlog;
  }

 private:
  struct Block {
    std::string text;
    WorkerLease worker;
    MemoryCharge charge{text.size()};
  };

  bool IsReady() { return !in_.is_drained() || in_.stream().WaitReadable({}); }

  // These two return false if the rest is for one worker.
  bool Begin() {
    try {
      do {
        const std::string_view bytes = in_.Peek().substr(0, 2 * kLeastBlock);
        has_ended_ = bytes.empty();
        unsent_ += bytes;
        in_.Consume(bytes.size());
      } while (!has_ended_ && unsent_.size() < kLeastBlock && IsReady());
    } catch (const StreamError&) {
      return false;  // It is met again in its turn.
    }
    const std::size_t size = has_ended_ ? unsent_.size() : FindLastByte(unsent_, '\n') + 1;
    if (size == 0) return unsent_.size() < kLeastBlock;
    // libjq would pass over a byte-order mark there.
    if (unsent_.starts_with('\xEF')) return false;
    job_.switches.goes_on = !idle_.empty();
    if (idle_.empty()) idle_.push_back(acquire_());
    job_.text = unsent_.substr(0, size);
    unsent_.erase(0, size);
    idle_.back().Send(job_.Pack());
    running_.push_back({std::move(job_.text), std::move(idle_.back())});
    idle_.pop_back();
    return true;
  }

  bool FinishOldest() {
    if (running_.empty()) return false;
    Block& block = running_.front();
    std::string printed;
    MemoryCharge charge;
    std::string_view frame = block.worker.Receive();
    // libjq looks for ~/.jq.
    for (; frame.starts_with(static_cast<char>(Message::kExists)); frame = block.worker.Receive()) {
      const Expected<FileInfo> module = ctx_.files.Stat(frame.substr(1));
      if (module || module.error().code != ENOENT) return false;
      block.worker.Queue(std::to_string(ENOENT));
      block.worker.Queue("");
    }
    for (; frame.starts_with(static_cast<char>(Message::kStdout)); frame = block.worker.Receive()) {
      if (printed.size() > kMostOutput) return false;
      charge.Add(frame.size());
      printed += frame.substr(1);
    }
    if (frame != std::string{static_cast<char>(Message::kExit), '0'}) return false;
    lines_done_ += CountByte(block.text, '\n');
    idle_.push_back(std::move(block.worker));
    running_.pop_front();
    ctx_.out.Forward(Chunk::Own(std::move(printed)));
    return true;
  }

  Context& ctx_;
  Job job_;
  Reader& in_;
  const std::function<WorkerLease()>& acquire_;
  std::deque<WorkerLease> idle_;
  std::deque<Block> running_;
  std::string unsent_;
  std::uint64_t lines_done_ = 0;
  bool has_ended_ = false;
};

}  // namespace

bool MayShareLines(const Job& job) {
  const Switches& on = job.switches;
  if (job.inputs.size() > 1 || on.null_input || on.raw_input || on.slurp || on.stream || on.seq ||
      on.color || on.exit_status || on.from_file || on.disassemble || on.trace != 0)
    return false;
  // These reach other values than the current one, or end the run.
  constexpr std::array kWords{"input", "halt", "import", "include"};
  return std::ranges::none_of(kWords,
                              [&](const char* word) { return job.filter.contains(word); }) &&
         WorkQueue::IsWorthwhile();
}

std::optional<Backlog> ShareLines(Context& ctx, const Job& job, Reader& in,
                                  const std::function<WorkerLease()>& acquire) {
  try {
    if (!LooksLikeManyLines(in.Peek())) return Backlog();
  } catch (const StreamError&) {
    return Backlog();
  }
  return Sharing(ctx, job, in, acquire).Run();
}

}  // namespace shunt::commands::jq
