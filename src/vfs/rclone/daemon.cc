#include "vfs/rclone/daemon.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <istream>

#include "base/io/scratch_folder.h"
#include "base/processes/host_program.h"
#include "base/random_id.h"
#include "base/tasks/budget.h"
#include "base/text/base_encoding.h"
#include "base/text/text.h"
#include "vfs/rclone/redaction.h"

namespace shunt::rclone {
namespace {

using http::HttpRequest;
using http::HttpResponse;
using store::ConnectionPtr;

constexpr std::size_t kMostIdle = 32;
constexpr std::size_t kLongestExplanation = 400;
constexpr int kAttempts = 3;
constexpr const char* kStrangeAnswer = "The answer is not that of rclone";

// The host's variables say where the remotes are. These others would change what a call does.
bool ChangesCalls(std::string_view variable) {
  if (!variable.starts_with("RCLONE_")) return false;
  return std::ranges::any_of(
      Split("RC_ RC= LOG_ VERBOSE QUIET PROGRESS STATS DRY_RUN INTERACTIVE IGNORE_ UPDATE "
            "IMMUTABLE BACKUP_DIR SUFFIX COMPARE_DEST COPY_DEST EXCLUDE INCLUDE FILTER FILES_FROM "
            "MIN_ MAX_ NO_CHECK_DEST METADATA NAME_TRANSFORM",
            ' '),
      [&](std::string_view start) { return variable.substr(7).starts_with(start); });
}

Child::Options Command(const RemoteSettings& settings, const std::string& socket,
                       const std::string& password) {
  // Nobody reads its stderr while it runs, so it must be all but silent.
  Child::Options options = OnHost(
      {settings.program, "rcd", "--rc-addr=unix://" + socket, "--rc-serve", "--log-level=CRITICAL",
       "--ask-password=false", "--low-level-retries=3", "--use-server-modtime",
       "--rc-server-read-timeout=0", "--rc-server-write-timeout=0", "--s3-directory-markers",
       "--gcs-directory-markers", "--azureblob-directory-markers"});
  if (!settings.config_file.empty()) options.argv.push_back("--config=" + settings.config_file);
  std::erase_if(options.env, ChangesCalls);
  options.env.insert(options.env.end(), {"RCLONE_RC_USER=shunt", "RCLONE_RC_PASS=" + password,
                                         "RCLONE_CONFIG_SHUNTMOUNT_TYPE=alias",
                                         "RCLONE_CONFIG_SHUNTMOUNT_REMOTE=" + settings.remote});
  return options;
}

std::string PathOf(const UniqueFd& socket) { return fmt::format("/proc/self/fd/{}", socket.get()); }

// A socket has its name a moment before it takes connections.
bool IsListening(const UniqueFd& named) {
  const UniqueFd probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  PathOf(named).copy(address.sun_path, sizeof address.sun_path - 1);
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

HttpRequest Get(const std::string& path) {
  return {"GET", fmt::format("/%5B{}%5D/{}", kRoot, http::PercentEncode(path, "/"))};
}

HttpRequest Post(std::string_view method, std::string_view body) {
  return {"POST", fmt::format("/{}", method), {{"content-type", "application/json"}}, body};
}

// Text that comes in pages. An empty one ends it.
class PagedText final : public std::streambuf {
 public:
  explicit PagedText(std::function<std::string()> next) : next_(std::move(next)) {}

 private:
  int_type underflow() override {
    page_ = next_();
    setg(page_.data(), page_.data(), page_.data() + page_.size());
    return page_.empty() ? traits_type::eof() : traits_type::to_int_type(page_.front());
  }

  const std::function<std::string()> next_;
  std::string page_;
};

}  // namespace

Expected<void> Daemon::Start() {
  constexpr std::chrono::seconds kPatience{30};
  const ScratchFolder folder = SHUNT_TRY(ScratchFolder::Make("shunt-rclone"));
  const std::string path = folder.path() + "/socket";
  const std::string password = RandomHex(16);
  std::unique_ptr<Child> child = SHUNT_TRY(Child::Start(Command(settings_, path, password)));
  for (const Deadline until = After(kPatience);; SleepUntil(After(std::chrono::milliseconds(5)))) {
    if (UniqueFd found(open(path.c_str(), O_PATH | O_CLOEXEC)); found && IsListening(found)) {
      // Connections that are kept know it by its number.
      if (socket_ && dup3(found.get(), socket_.get(), O_CLOEXEC) < 0) return Fail(errno);
      if (!socket_) socket_ = std::move(found);
      break;
    }
    if (child->IsRunning() && Clock::now() < until) continue;
    const std::string complaint = Redact(ComplaintOf(child->Finish()), settings_.remote, {});
    return Fail(EIO, fmt::format("rclone did not start: {:.{}}", complaint, kLongestExplanation));
  }
  child_ = std::move(child);
  authorization_ = "Basic " + EncodeBase64("shunt:" + password);
  return {};
}

Expected<ConnectionPtr> Daemon::Send(HttpRequest request) {
  std::string socket;
  pid_t pid = 0;
  {
    const std::lock_guard lock(running_);
    if (child_ == nullptr || !child_->IsRunning()) SHUNT_TRY(Start());
    socket = PathOf(socket_);
    pid = child_->pid();
    request.headers["authorization"] = authorization_;
  }
  ConnectionPtr connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection == nullptr)
    connection =
        SHUNT_TRY(http::Connection::Make({.unix_socket = socket, .ignores_proxies = true}));
  request.url.insert(0, "http://localhost");
  connection->Start(request);
  const Expected<void> begun = Await(*connection, 1);
  if (begun) return connection;
  // It answers every request, so it is dying, though it may seem to run for a moment more.
  const std::lock_guard lock(running_);
  if (connection->response().status == 0 && child_ != nullptr && child_->pid() == pid)
    child_.reset();
  return std::unexpected(begun.error());
}

void Daemon::Release(ConnectionPtr connection) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(connection));
}

// A copy is silent for as long as it takes, and rclone has its own limits for a silent store.
Expected<void> Daemon::Await(http::Connection& connection, std::size_t bytes) {
  const HttpResponse& response = connection.response();
  while (!response.complete && response.body.size() < bytes) {
    if (const Expected<void> polled = connection.Poll(kNever); !polled)
      return Fail(ECONNRESET, "rclone has ended or broken off: " + polled.error().Message());
    // As text and as values.
    if (bytes > 1) RequireMemory(response.body.size() * 4);
  }
  return {};
}

Expected<HttpResponse> Daemon::Exchange(HttpRequest request) {
  ConnectionPtr connection = SHUNT_TRY(Send(std::move(request)));
  SHUNT_TRY(Await(*connection, SIZE_MAX));
  HttpResponse response = std::move(connection->response());
  Release(std::move(connection));
  return response;
}

Error Daemon::Explain(const HttpResponse& response) {
  const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  const std::string cause = body.is_object() ? body.value("error", "") : response.body;
  // A download gets 404 for any failure to open it.
  if (cause.ends_with("object not found") || cause.ends_with("directory not found"))
    return {.code = ENOENT};
  const Expected<HttpResponse> remotes = Exchange(Post("config/dump", "{}"));
  if (!remotes) return remotes.error();
  const std::string text = Redact(std::string(TrimSpace(cause)), settings_.remote,
                                  Json::parse(remotes->body, nullptr, /*allow_exceptions=*/false));
  return {fmt::format("rclone: {:.{}}", text, kLongestExplanation), EIO};
}

Expected<Json> Daemon::Call(std::string_view method, const Json& arguments) {
  const std::string body = arguments.dump();
  const HttpResponse response = SHUNT_TRY(Exchange(Post(method, body)));
  if (!response.ok()) return std::unexpected(Explain(response));
  Json answer = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (!answer.is_object()) return Fail(EPROTO, kStrangeAnswer);
  return answer;
}

Expected<void> Daemon::List(const Json& arguments, const std::function<void(const Json&)>& take) {
  const std::string body = arguments.dump();
  ConnectionPtr connection = SHUNT_TRY(Send(Post("operations/list", body)));
  SHUNT_TRY(RequireSuccess(*connection));
  Expected<void> arrival;
  PagedText pages([&] {
    CheckBudget();
    arrival = Await(*connection, 1);
    return std::exchange(connection->response().body, {});
  });
  std::istream text(&pages);
  const auto keeps = [&](int depth, Json::parse_event_t event, const Json& item) {
    const bool is_entry = depth == 2 && event == Json::parse_event_t::object_end;
    if (is_entry) take(item);
    return !is_entry;
  };
  const Json answer = Json::parse(text, keeps, /*allow_exceptions=*/false);
  SHUNT_TRY(arrival);
  if (!answer.contains("list")) return Fail(EPROTO, kStrangeAnswer);
  Release(std::move(connection));
  return {};
}

Expected<void> Daemon::RequireSuccess(http::Connection& connection) {
  if (connection.response().ok()) return {};
  SHUNT_TRY(Await(connection, SIZE_MAX));
  return std::unexpected(Explain(connection.response()));
}

Expected<ConnectionPtr> Daemon::BeginRange(const std::string& path, const store::ObjectInfo& info,
                                           const std::string& range) {
  HttpRequest request = Get(path);
  request.headers["range"] = range;
  ConnectionPtr connection = SHUNT_TRY(Send(std::move(request)));
  const HttpResponse& response = connection->response();
  SHUNT_TRY(RequireSuccess(*connection));
  const std::string time = response.Header("last-modified");
  const std::string sent = response.Header("content-range");
  const bool is_same =
      (time.empty() || time == fmt::format("{:%a, %d %b %Y %T} GMT",
                                           fmt::gmtime(std::time_t{info.modified.seconds}))) &&
      (sent.empty() || sent.ends_with(fmt::format("/{}", info.size)));
  if (!is_same) return store::FailOnRace();
  return connection;
}

Expected<std::string> Daemon::ReadWhole(const std::string& path) {
  HttpResponse response = SHUNT_TRY(Exchange(Get(path)));
  if (!response.ok()) return std::unexpected(Explain(response));
  return std::move(response.body);
}

// rclone has tried the store again already. What is left is a stream that broke off.
Expected<void> Daemon::BackOff(const Error& error, int& failures) {
  if (error.code == ECONNRESET && ++failures < kAttempts) return {};
  return std::unexpected(error);
}

}  // namespace shunt::rclone
