// MCP's stdio transport: one message on each line.

#include "cli/mcp_stdio.h"

#include <unistd.h>

#include <atomic>

#include "cli/arguments.h"
#include "cli/host_io.h"
#include "cli/signal_watcher.h"
#include "server/mcp/server.h"

namespace shunt::cli {
namespace {

class StdoutChannel final : public server::mcp::Channel {
 public:
  void Respond(std::string_view response) override { Send(response); }
  void Send(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    if (error_ == 0) error_ = WriteAll(STDOUT_FILENO, std::string(message) + '\n');
  }

  int error() const { return error_; }

 private:
  std::mutex mutex_;
  std::atomic<int> error_ = 0;
};

Expected<void> ReadMessages(server::mcp::Server& protocol,
                            const std::shared_ptr<StdoutChannel>& channel) {
  server::Incoming message;
  const auto deliver = [&] {
    const bool is_blank = message.text().find_first_not_of(" \t\r") == std::string::npos;
    if (!is_blank || !message.excess().empty()) protocol.Receive(message, channel);
    message = {};
  };
  for (std::string chunk; channel->error() == 0; chunk.clear()) {
    const Expected<bool> more = ReadMore(STDIN_FILENO, chunk);
    if (!more) return std::unexpected(more.error());
    if (!*more) {
      deliver();
      break;
    }
    std::string_view rest = chunk;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
      message.Append(rest.substr(0, end));
      deliver();
      rest.remove_prefix(end + 1);
    }
    message.Append(rest);
  }
  return {};
}

}  // namespace

int ServeMcp(const std::function<Expected<Workspace>(AskFunction)>& open) {
  std::optional<server::mcp::Tools> tools;
  std::optional<server::mcp::Server> protocol;  // It is there before any line can ask.
  const Expected<Workspace> workspace =
      open([&protocol](const PendingAsk& ask) { return protocol->Ask(ask); });
  if (!workspace) {
    Complain(workspace.error().message);
    return kUsageError;
  }
  const auto close = [&] {
    protocol->Close();
    workspace->default_session().Suspend();
  };
  std::mutex starting;
  std::unique_lock start(starting);
  const SignalWatcher watcher([](int /*signal*/) { return false; },
                              [&] {
                                const std::lock_guard started(starting);
                                close();
                              });
  protocol.emplace(tools.emplace(workspace->default_session()));
  start.unlock();

  const auto channel = std::make_shared<StdoutChannel>();
  const Expected<void> read = ReadMessages(*protocol, channel);
  close();
  if (read) return StatusAfterWrite(channel->error());
  Complain("stdin: " + read.error().message);
  return kUsageError;
}

}  // namespace shunt::cli
