#include "runtime/docker/container.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "runtime/runtime.h"

namespace shunt::runtime::docker {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kBufferSize = 64 << 10;
constexpr const char* kLabel = "shunt.owned";
constexpr int kNotFound = 404;
constexpr int kConflict = 409;

template <typename T>
T Field(const HttpResponse& response, const char* pointer) {
  try {
    return Json::parse(response.body).at(Json::json_pointer(pointer)).get<T>();
  } catch (const Json::exception&) {
    throw Unreachable{fmt::format("the Docker engine's answer lacks {}", pointer + 1)};
  }
}

std::string Complaint(const HttpResponse& response) {
  const Json body = Json::parse(response.body, nullptr, false);
  const bool has_message = body.contains("message") && body["message"].is_string();
  const std::string text = has_message ? body["message"].get<std::string>() : response.body;
  return fmt::format("the Docker engine answered {}: {}", response.status,
                     ToValidUtf8(TrimSpace(text).substr(0, 500)));
}

}  // namespace

Exec::Exec(std::string id, Socket socket)
    : id_(std::move(id)),
      socket_(std::move(socket)),
      buffer_(std::move(socket_.response().body)),
      end_(buffer_.size()) {
  buffer_.resize(std::max(end_, kBufferSize));
}

std::string_view Exec::Take(std::size_t most) {
  if (start_ == end_) {
    end_ = socket_.Receive(buffer_).size();
    start_ = 0;
  }
  const std::string_view taken(buffer_.data() + start_, std::min(most, end_ - start_));
  start_ += taken.size();
  return taken;
}

std::optional<Exec::Piece> Exec::NextOutput() {
  // A frame starts with its stream's number, three zeros and its size in big-endian order.
  constexpr std::size_t kHeaderSize = 8;
  while (frame_left_ == 0) {
    while (header_.size() < kHeaderSize) {
      const std::string_view part = Take(kHeaderSize - header_.size());
      if (part.empty()) return std::nullopt;
      header_ += part;
    }
    const std::string header = std::exchange(header_, {});
    frame_is_stderr_ = header[0] != 1;
    for (const unsigned char byte : header.substr(4)) frame_left_ = frame_left_ << 8 | byte;
  }
  const std::string_view bytes = Take(frame_left_);
  if (bytes.empty()) socket_.Fail("the connection broke while the command ran");
  frame_left_ -= bytes.size();
  return Piece{frame_is_stderr_, bytes};
}

// Old engines refuse new versions and new engines old ones. The calls made here are alike in all of
// them, so each engine is spoken to in its own.
Container::Container(std::string host, std::string name)
    : host_(std::move(host)), name_(std::move(name)) {
  const HttpResponse response = Request({"GET", "/_ping"});
  if (!response.ok()) throw Unreachable{Complaint(response)};
  api_version_ = response.Header("api-version");
  if (api_version_.empty()) throw Unreachable{fmt::format("{} is not a Docker engine", host_)};
}

Exec Container::Start(const std::vector<std::string>& argv,
                      const std::vector<std::string>& variables) const {
  const Json config{{"Cmd", argv},          {"Env", variables},     {"AttachStdin", true},
                    {"AttachStdout", true}, {"AttachStderr", true}, {"Tty", false}};
  const HttpResponse created = Request({"POST", Path("containers", name_, "exec"), config.dump()});
  if (!created.ok()) Refused(created);
  std::string id = Field<std::string>(created, "/Id");

  Socket socket(host_, {"POST", Path("exec", id, "start"), R"({"Detach":false,"Tty":false})"});
  if (!socket.is_open()) Refused(socket.response());
  return Exec(std::move(id), std::move(socket));
}

int Container::ExitStatus(const Exec& exec) const {
  // The engine closes the streams a moment before it records the status.
  const Deadline until = After(std::chrono::seconds(2));
  do {
    const HttpResponse response = Request({"GET", Path("exec", exec.id(), "json")});
    if (!response.ok()) Refused(response);
    if (!Field<bool>(response, "/Running")) return Field<int>(response, "/ExitCode");
    SleepUntil(After(std::chrono::milliseconds(10)));
  } while (Clock::now() < until);
  throw Unreachable{"the connection to the Docker engine broke while the command ran"};
}

void Container::RequireRunning() const {
  const HttpResponse response = Request({"GET", Path("containers", name_, "json")});
  // The engine redirects a name that is not a clean path, and no container has such a name.
  if (response.status == kNotFound || response.status / 100 == 3) {
    throw Unreachable{fmt::format("container '{}' does not exist", name_)};
  }
  if (!response.ok()) throw Unreachable{Complaint(response)};
  if (const auto status = Field<std::string>(response, "/State/Status"); status != "running") {
    throw Unreachable{fmt::format("container '{}' is not running ({})", name_, status)};
  }
}

Socket Container::Launch(const std::string& image, const std::string& network,
                         const std::optional<Binds>& binds) const {
  // While it waits, the shell also reaps the orphans that it inherits.
  constexpr const char* kUntilStdinEnds = "exec 3<&0; while read -r _; do :; done <&3 & wait";
  Json host{{"AutoRemove", true}, {"NetworkMode", network}, {"ReadonlyRootfs", binds.has_value()}};
  for (const std::string& path : binds.value_or(Binds{}).paths) {
    host["Mounts"].push_back(
        {{"Type", "bind"}, {"Source", binds->source + path}, {"Target", path}});
  }
  const Json config{{"Image", image},
                    {"Entrypoint", {"/bin/sh", "-c", kUntilStdinEnds}},
                    {"Labels", {{kLabel, ""}}},
                    {"AttachStdin", true},
                    {"OpenStdin", true},
                    {"StdinOnce", true},
                    {"Healthcheck", {{"Test", Json::array({"NONE"})}}},
                    {"HostConfig", host}};
  const std::string body = config.dump(-1, ' ', false, Json::error_handler_t::replace);
  const HttpResponse created =
      Request({"POST", Path("containers", "create") + "?name=" + name_, body});
  if (created.status == kNotFound) {
    throw Unreachable{fmt::format("the engine has no image '{}'; pull or build it first", image)};
  }
  if (!created.ok()) throw Unreachable{Complaint(created)};

  Socket lifeline(host_, {"POST", Path("containers", name_, "attach?stream=1&stdin=1&stdout=1")});
  if (!lifeline.is_open()) throw Unreachable{Complaint(lifeline.response())};
  const HttpResponse started = Request({"POST", Path("containers", name_, "start")});
  if (!started.ok()) throw Unreachable{Complaint(started)};
  return lifeline;
}

void Container::Remove() const { Request({"DELETE", Path("containers", name_) + "?force=1&v=1"}); }

void Container::RemoveUnstarted() const {
  constexpr std::time_t kLongestLaunch = 120;
  const Json filters{{"label", Json::array({kLabel})}, {"status", Json::array({"created"})}};
  const HttpResponse listed = Request({"GET", Path("containers", "json") + "?all=1&filters=" +
                                                  http::PercentEncode(filters.dump())});
  if (!listed.ok()) throw Unreachable{Complaint(listed)};
  try {
    for (const Json& one : Json::parse(listed.body)) {
      if (one.at("Created").get<std::time_t>() > std::time(nullptr) - kLongestLaunch) continue;
      Request({"DELETE", Path("containers", one.at("Id").get<std::string>()) + "?v=1"});
    }
  } catch (const Json::exception&) {
    throw Unreachable{"the Docker engine's answer is not a list of containers"};
  }
}

std::string Container::Path(std::string_view kind, std::string_view id,
                            std::string_view action) const {
  return fmt::format("/v{}/{}/{}{}{}", http::PercentEncode(api_version_), kind,
                     http::PercentEncode(id), action.empty() ? "" : "/", action);
}

void Container::Refused(const HttpResponse& response) const {
  if (response.status == kNotFound || response.status == kConflict || response.status / 100 == 3) {
    RequireRunning();
  }
  throw Unreachable{Complaint(response)};
}

void TryBriefly(const std::function<void()>& undo) noexcept {
  const auto budget =
      std::make_shared<Budget>(std::make_shared<Quota>(Limits{}), std::chrono::seconds(5));
  Task task(*budget);
  const TaskScope scope(task);
  try {
    undo();
  } catch (const Unreachable&) {
    // What made this necessary is the failure to report.
  } catch (const Stop&) {
  }
}

}  // namespace shunt::runtime::docker
