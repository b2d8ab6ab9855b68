#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/docker/engine.h"

namespace shunt::runtime::docker {

// A process in a container, with the connection that carries its streams.
class Exec {
 public:
  struct Piece {
    bool is_stderr;
    std::string_view bytes;  // Valid until the next call.
  };

  Exec(std::string id, Socket socket);

  // The next of what the process printed, or none at the end.
  std::optional<Piece> NextOutput();
  // What is sent here is the process's stdin.
  Socket& input() { return socket_; }
  int fd() const { return socket_.fd(); }
  // Whether NextOutput() can go on without the connection.
  bool HasBuffered() const { return start_ < end_; }
  const std::string& id() const { return id_; }

 private:
  std::string_view Take(std::size_t most);

  std::string id_;
  Socket socket_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_;
  std::string header_;  // As much of the next frame's as has come.
  std::size_t frame_left_ = 0;
  bool frame_is_stderr_ = false;
};

// Paths of the container that show what lies at the same paths below a folder of the host.
struct Binds {
  std::string source;
  std::vector<std::string> paths;
};

// One container, through the Engine API. Failures throw Unreachable.
class Container {
 public:
  // Asks the engine which version of the API it speaks.
  Container(std::string host, std::string name);

  // Every word must be UTF-8. `variables` are NAME=VALUE.
  Exec Start(const std::vector<std::string>& argv, const std::vector<std::string>& variables) const;
  // Of a process whose output has ended.
  int ExitStatus(const Exec& exec) const;
  void RequireRunning() const;

  // Makes and starts the container. The engine removes it once the returned connection closes.
  // With `binds`, its own files are read-only, so that no write to them is lost without a word.
  Socket Launch(const std::string& image, const std::string& network,
                const std::optional<Binds>& binds) const;
  void Remove() const;
  // Removes what a process that was killed in the middle of Launch() has left.
  void RemoveUnstarted() const;

  const std::string& name() const { return name_; }
  const std::string& api_version() const { return api_version_; }

 private:
  std::string Path(std::string_view kind, std::string_view id, std::string_view action = {}) const;
  HttpResponse Request(const EngineRequest& request) const { return CallEngine(host_, request); }
  [[noreturn]] void Refused(const HttpResponse& response) const;

  std::string host_;
  std::string name_;
  std::string api_version_;
};

// Runs `undo` for a few seconds at most, also with no task or in one that is being stopped, and
// lets no failure out.
void TryBriefly(const std::function<void()>& undo) noexcept;

}  // namespace shunt::runtime::docker
