#include "commands/jq/serve.h"

#include <optional>

#include "base/processes/unreachable.h"
#include "base/processes/workers.h"
#include "base/text/text.h"

namespace shunt::commands::jq {
namespace {

constexpr int kBrokenStatus = 125;
constexpr std::size_t kLargestPiece = 128 << 10;

class Server {
 public:
  Server(Context& ctx, WorkerLease& worker) : ctx_(ctx), worker_(worker) {}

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
    Expected<StreamPtr> stream = ctx_.files.Open(path);
    Answer(ErrorOf(stream));
    if (stream) file_.emplace(std::move(*stream));
  }

  void Read(Reader& reader) {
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
  std::optional<Reader> file_;
};

}  // namespace

int RunInWorker(Context& ctx, const Job& job) {
  Workers* const workers = ctx.services.workers;
  if (workers == nullptr) throw CommandError{"no worker may be started here", kBrokenStatus};
  const std::string_view zone = ctx.env.Get("TZ").value_or("");
  try {
    WorkerLease worker = workers->Acquire(
        {.name = "jq", .zone = zone == "UTC" ? "" : zone, .prefers_huge_pages = true},
        WorkerUse::kAgent);
    worker.Queue(job.Pack());
    const int status = Server(ctx, worker).Run();
    // libjq keeps its colours in a global, which the next user must not inherit.
    if (!job.switches.color || !ctx.env.Get("JQ_COLORS")) worker.Release();
    return status;
  } catch (const Unreachable& failure) {
    throw CommandError{failure.cause, kBrokenStatus};
  }
}

}  // namespace shunt::commands::jq
