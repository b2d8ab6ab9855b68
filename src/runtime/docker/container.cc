#include "runtime/docker/container.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/unicode.h"
#include "base/wait.h"
#include "runtime/runtime.h"

namespace shunt::runtime::docker {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kBufferSize = 64 << 10;
constexpr int kNotFound = 404;
constexpr int kConflict = 409;

Deadline AnswerDeadline() { return After(std::chrono::seconds(30)); }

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

Exec::Exec(std::string id, Socket socket, std::string received)
    : id_(std::move(id)),
      socket_(std::move(socket)),
      buffer_(std::move(received)),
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
    std::string header;
    while (header.size() < kHeaderSize) {
      const std::string_view part = Take(kHeaderSize - header.size());
      if (part.empty()) return std::nullopt;
      header += part;
    }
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
  api_version_ = response.api_version;
  if (api_version_.empty()) throw Unreachable{fmt::format("{} is not a Docker engine", host_)};
}

Exec Container::Start(const std::vector<std::string>& argv,
                      const std::vector<std::string>& variables) const {
  const Json config{{"Cmd", argv},          {"Env", variables},     {"AttachStdin", true},
                    {"AttachStdout", true}, {"AttachStderr", true}, {"Tty", false}};
  const HttpResponse created = Request({"POST", Path("containers", name_, "exec"), config.dump()});
  if (!created.ok()) Refused(created);
  std::string id = Field<std::string>(created, "/Id");

  const Deadline until = AnswerDeadline();
  Socket socket(host_, until);
  HttpResponse started = Exchange(
      socket, {"POST", Path("exec", id, "start"), R"({"Detach":false,"Tty":false})", true}, until);
  if (!started.ok()) Refused(started);
  return Exec(std::move(id), std::move(socket), std::move(started.body));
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

std::string Container::Path(std::string_view kind, std::string_view id,
                            std::string_view action) const {
  return fmt::format("/v{}/{}/{}/{}", EscapeSegment(api_version_), kind, EscapeSegment(id), action);
}

HttpResponse Container::Request(const HttpRequest& request) const {
  const Deadline until = AnswerDeadline();
  Socket socket(host_, until);
  return Exchange(socket, request, until);
}

void Container::Refused(const HttpResponse& response) const {
  if (response.status == kNotFound || response.status == kConflict || response.status / 100 == 3) {
    RequireRunning();
  }
  throw Unreachable{Complaint(response)};
}

}  // namespace shunt::runtime::docker
