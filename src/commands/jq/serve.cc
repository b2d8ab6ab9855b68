#include "commands/jq/serve.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/formats/fields.h"
#include "base/processes/unreachable.h"
#include "base/processes/workers.h"
#include "base/text/text.h"
#include "commands/jq/shared_lines.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands::jq {
namespace {

constexpr int kBrokenStatus = 125;
constexpr std::size_t kLargestPiece = 128 << 10;

class Server {
 public:
  // `first` is the first input, if that is a file which is open already.
  Server(Context& ctx, WorkerLease& worker, std::span<const std::string> inputs, StreamPtr first,
         Backlog backlog)
      : ctx_(ctx),
        worker_(worker),
        inputs_(inputs),
        first_(std::move(first)),
        backlog_(std::move(backlog)) {}

  int Run() {
    while (true) {
      const std::string_view frame = worker_.Receive();
      if (frame.empty()) throw Unreachable{"the worker sent an empty message"};
      const auto message = static_cast<Message>(frame.front());
      const std::string_view body = frame.substr(1);
      if (message == Message::kExit) return ParseInteger<int>(body).value_or(kBrokenStatus);
      Handle(message, body);
    }
  }

 private:
  void Handle(Message message, std::string_view body) {
    switch (message) {
      case Message::kStdout: return Print(body);
      case Message::kStderr: return ctx_.WriteError(body);
      case Message::kOpen: return Open(body);
      case Message::kReadFile: return file_ ? Read(*file_) : Answer(EBADF);
      case Message::kReadStdin: return Read(ctx_.in);
      case Message::kLoad: return Load(body);
      case Message::kExists: return Answer(ErrorOf(ctx_.files.Stat(body)));
      default: throw Unreachable{"the worker sent an unknown message"};
    }
  }

  template <typename T>
  static int ErrorOf(const Expected<T>& result) {
    return result ? 0 : result.error().code;
  }

  void Answer(int error, std::string_view bytes = {}) {
    worker_.Queue(std::to_string(error));
    worker_.Queue(bytes);
  }

  void Print(std::string_view bytes) {
    ctx_.out.Write(bytes);
    ctx_.out.Flush();  // The worker has done the buffering.
  }

  void Open(std::string_view path) {
    file_.reset();
    while (!inputs_.empty() && inputs_.front() == "-") inputs_ = inputs_.subspan(1);
    const bool is_input = !inputs_.empty() && inputs_.front() == path;
    if (is_input) inputs_ = inputs_.subspan(1);
    Expected<StreamPtr> stream = !is_input           ? ctx_.files.Open(path)
                                 : first_ != nullptr ? std::move(first_)
                                                     : ctx_.operands.Open(path);
    std::string files;
    if (stream && is_input && !has_backlog() && AppendIfSmall(**stream, files))
      return Answer(0, WithNextInputs(std::move(files)));
    Answer(ErrorOf(stream));
    if (stream) file_.emplace(std::move(*stream));
  }

  static bool AppendIfSmall(Stream& file, std::string& files) try {
    if (!file.is_local_file() || file.Info().size > kLargestPiece) return false;
    AppendField(files, Reader(file).ReadAll());
    return true;
  } catch (const StreamError&) {
    return false;  // It is met again in its turn.
  }

  // Each request costs as much as reading several small files. A filter may stop early, so the
  // first answers hold few.
  std::string WithNextInputs(std::string files) {
    for (std::size_t room = sent_count_++; room > 0 && files.size() < kLargestPiece; --room) {
      if (inputs_.empty() || inputs_.front() == "-") break;
      const StreamPtr next = ctx_.operands.OpenEarly(inputs_.front(), kLargestPiece);
      if (next == nullptr || !AppendIfSmall(*next, files)) break;
      inputs_ = inputs_.subspan(1);
      ++sent_count_;
    }
    return files;
  }

  bool has_backlog() const { return backlog_.blank_lines > 0 || !backlog_.text.empty(); }

  std::string TakeFromBacklog() {
    const std::size_t blanks = std::min<std::uint64_t>(backlog_.blank_lines, kLargestPiece);
    backlog_.blank_lines -= blanks;
    return blanks > 0 ? std::string(blanks, '\n') : std::exchange(backlog_.text, {});
  }

  void Read(Reader& reader) {
    if (has_backlog()) return Answer(0, TakeFromBacklog());
    try {
      const std::string_view piece = reader.Peek().substr(0, kLargestPiece);
      Answer(0, piece);
      reader.Consume(piece.size());
    } catch (const StreamError& failure) {
      Answer(failure.error.code);
    }
  }

  void Load(std::string_view path) {
    const Expected<std::string> bytes = ctx_.files.ReadFile(path);
    Answer(ErrorOf(bytes), bytes ? *bytes : std::string_view());
  }

  Context& ctx_;
  WorkerLease& worker_;
  std::span<const std::string> inputs_;  // Those that the worker does not have yet.
  StreamPtr first_;
  Backlog backlog_;
  std::size_t sent_count_ = 0;
  std::optional<Reader> file_;
};

// As ShareLines(). It sets `file` to the input, if it has opened that.
std::optional<Backlog> TryToShare(Context& ctx, const Job& job, StreamPtr& file,
                                  const std::function<WorkerLease()>& acquire) {
  if (!MayShareLines(job)) return Backlog();
  if (job.inputs.empty() || job.inputs.front() == "-") {
    // A mistake in the filter is told at once, also if no input comes.
    constexpr std::chrono::milliseconds kLongestWait{2};
    const bool is_ready = !ctx.in.is_drained() || ctx.in.stream().WaitReadable(After(kLongestWait));
    return is_ready ? ShareLines(ctx, job, ctx.in, acquire) : Backlog();
  }
  file = ctx.operands.OpenEarly(job.inputs.front(), UINT64_MAX);
  if (file == nullptr || file->Info().size <= 2 * kLargestPiece) return Backlog();
  Reader in(*file);
  return ShareLines(ctx, job, in, acquire);
}

}  // namespace

int RunInWorker(Context& ctx, const Job& job) {
  Workers* const workers = ctx.services.workers;
  if (workers == nullptr) throw CommandError{"no worker may be started here", kBrokenStatus};
  const std::string_view zone = ctx.env.Get("TZ").value_or("");
  const auto acquire = [&] {
    return workers->Acquire(
        {.name = "jq", .zone = zone == "UTC" ? "" : zone, .prefers_huge_pages = true},
        WorkerUse::kAgent);
  };
  try {
    StreamPtr first;
    std::optional<Backlog> backlog = TryToShare(ctx, job, first, acquire);
    if (!backlog) return 0;
    WorkerLease worker = acquire();
    worker.Queue(job.Pack());
    const OperandsAhead ahead(ctx.operands, job.inputs, OperandsAhead::Need::kContent);
    const int status = Server(ctx, worker, job.inputs, std::move(first), *std::move(backlog)).Run();
    // libjq keeps its colours in a global, which the next user must not inherit.
    if (!job.switches.color || !ctx.env.Get("JQ_COLORS")) worker.Release();
    return status;
  } catch (const Unreachable& failure) {
    throw CommandError{failure.cause, kBrokenStatus};
  }
}

}  // namespace shunt::commands::jq
