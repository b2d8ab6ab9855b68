#include "commands/jq/serve.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/formats/fields.h"
#include "base/processes/unreachable.h"
#include "base/processes/workers.h"
#include "base/text/text.h"

namespace shunt::commands::jq {
namespace {

constexpr int kBrokenStatus = 125;
constexpr std::size_t kLargestPiece = 128 << 10;

class Server {
 public:
  Server(Context& ctx, WorkerLease& worker, std::span<const std::string> inputs, Handover& begun)
      : ctx_(ctx), worker_(worker), inputs_(inputs), begun_(begun) {
    if (!begun_.inputs.empty() && (inputs.empty() || inputs.front() == "-")) GoOnWithBegun();
  }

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
      case Message::kReadFile: return Read(file_ ? &*file_ : nullptr);
      case Message::kReadStdin: return Read(&ctx_.in);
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
    const std::size_t repeated = std::min<std::uint64_t>(begun_.printed, bytes.size());
    begun_.printed -= repeated;
    ctx_.out.Write(bytes.substr(repeated));
    ctx_.out.Flush();  // The worker has done the buffering.
  }

  void Open(std::string_view path) {
    file_.reset();
    while (!inputs_.empty() && inputs_.front() == "-") inputs_ = inputs_.subspan(1);
    const bool is_input = !inputs_.empty() && inputs_.front() == path;
    if (is_input) inputs_ = inputs_.subspan(1);
    if (is_input && !begun_.inputs.empty()) return Answer(GoOnWithBegun());
    Expected<StreamPtr> stream = is_input ? ctx_.operands.Open(path) : ctx_.files.Open(path);
    std::string files;
    if (stream && is_input && AppendIfSmall(**stream, files))
      return Answer(0, WithNextInputs(std::move(files)));
    Answer(ErrorOf(stream));
    if (stream) file_.emplace(std::move(*stream));
  }

  // Returns the error of opening it.
  int GoOnWithBegun() {
    BegunInput input = std::move(begun_.inputs.front());
    begun_.inputs.pop_front();
    backlog_ = std::move(input.backlog);
    if (input.rest && *input.rest != nullptr) file_.emplace(*input.rest);
    return ErrorOf(input.rest);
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

  void Read(Reader* reader) {
    if (!backlog_.empty()) return Answer(0, backlog_.Take(kLargestPiece));
    if (reader == nullptr) return Answer(0);
    try {
      const std::string_view piece = reader->Peek().substr(0, kLargestPiece);
      Answer(0, piece);
      reader->Consume(piece.size());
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
  Handover& begun_;
  Backlog backlog_;
  std::size_t sent_count_ = 0;
  std::optional<Reader> file_;
};

}  // namespace

int RunInWorker(Context& ctx, Job job, Handover begun) {
  Workers* const workers = ctx.services.workers;
  if (workers == nullptr) throw CommandError{"no worker may be started here", kBrokenStatus};
  const std::string_view zone = ctx.env.Get("TZ").value_or("");
  job.inputs.erase(job.inputs.begin(), job.inputs.begin() + begun.first_input);
  if (job.switches.raw_input) {
    for (const auto& [backlog, rest] : begun.inputs)
      job.done_lines += backlog.blanks.lines + (backlog.blanks.columns > 0 ? 1 : 0);
  }
  for (const auto& [name, value] : ctx.env.variables()) job.variables.push_back(name + '=' + value);
  try {
    WorkerLease worker = workers->Acquire(
        {.name = "jq", .zone = zone == "UTC" ? "" : zone, .prefers_huge_pages = true},
        WorkerUse::kAgent);
    worker.Queue(job.Pack());
    const int status = Server(ctx, worker, job.inputs, begun).Run();
    // libjq keeps its colours in a global, which the next user must not inherit.
    if (!job.switches.color || !ctx.env.Get("JQ_COLORS")) worker.Release();
    return status == kNoResultStatus && begun.last_was_true ? StatusByResult(begun.last_was_true)
                                                            : status;
  } catch (const Unreachable& failure) {
    throw CommandError{failure.cause, kBrokenStatus};
  }
}

}  // namespace shunt::commands::jq
