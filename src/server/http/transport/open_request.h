#pragma once

#include <condition_variable>
#include <mutex>

#include "server/http/transport/connection.h"

namespace shunt::server::http {

// Passes one request between its connection's thread and those that answer it. Thread-safe.
class OpenRequest final : public Wire, public std::enable_shared_from_this<OpenRequest> {
 public:
  struct Manner {
    bool is_old = false;  // HTTP/1.0, which has no chunks.
    bool keeps_alive = false;
  };

  OpenRequest(asio::io_context& io, std::weak_ptr<Connection> connection, RequestHead head,
              Manner manner, std::shared_ptr<void> place);

  const RequestHead& head() const override { return head_; }
  std::expected<bool, Failure> ReadBody(std::string& body) override;
  void Respond(int status, std::string headers, std::optional<std::string> body) override;
  bool SendPart(std::string part) override;
  void EndParts() override;
  void CloseAfterwards() override { is_last_ = true; }
  void Break() override;
  void Keep(std::shared_ptr<void> held) override;
  const std::shared_ptr<void>& place() const override { return place_; }
  void Trust(std::shared_ptr<void> place) override;
  bool is_gone() const override { return is_gone_; }
  void WhenGone(std::function<void()> action) override;

  // These four are for the connection.
  void AddBody(std::string_view piece, bool is_last);
  void FailBody(Failure failure);
  void NoteSent(std::size_t bytes);
  // A client that has only closed its sending half `still_reads`.
  void NoteGone(bool still_reads);

 private:
  template <typename Action>
  void OnConnection(Action action);
  // Sends `first`, and then `last` if that is not empty.
  void Send(std::string first, std::string last, bool ends_response);

  asio::io_context& io_;
  const std::weak_ptr<Connection> connection_;
  const RequestHead head_;
  const Manner manner_;
  const std::shared_ptr<void> place_;
  std::atomic<bool> is_gone_{false};
  std::atomic<bool> is_last_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string body_;
  bool has_whole_body_ = false;
  std::optional<Failure> body_failure_;
  std::optional<SteadyClock::time_point> body_deadline_;
  bool keeps_alive_ = false;
  bool is_closed_ = false;
  std::size_t unsent_ = 0;
  std::function<void()> when_gone_;
  std::vector<std::shared_ptr<void>> held_;
};

}  // namespace shunt::server::http
