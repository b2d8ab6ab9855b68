#include "server/http/transport/open_request.h"

#include <fmt/core.h>

#include <boost/asio/post.hpp>
#include <boost/beast/http/status.hpp>

namespace shunt::server::http {
namespace {

constexpr std::chrono::seconds kBodyTime{120};
constexpr std::size_t kMostUnsent = 256 << 10;
// Below this, a copy is cheaper than a second write.
constexpr std::size_t kSmallBody = 16 << 10;

}  // namespace

OpenRequest::OpenRequest(asio::io_context& io, std::weak_ptr<Connection> connection,
                         RequestHead head, Manner manner, std::shared_ptr<void> place)
    : io_(io),
      connection_(std::move(connection)),
      head_(std::move(head)),
      manner_(manner),
      place_(std::move(place)) {}

template <typename Action>
void OpenRequest::OnConnection(Action action) {
  asio::post(io_, [self = shared_from_this(), action = std::move(action)]() mutable {
    const std::shared_ptr<Connection> connection = self->connection_.lock();
    if (connection != nullptr && connection->Serves(*self)) action(*connection);
  });
}

std::expected<bool, Failure> OpenRequest::ReadBody(std::string& body) {
  std::unique_lock lock(mutex_);
  const auto has_news = [this] { return !body_.empty() || has_whole_body_ || body_failure_; };
  if (!has_news()) {
    if (!body_deadline_) body_deadline_ = SteadyClock::now() + kBodyTime;
    OnConnection([until = *body_deadline_](Connection& connection) { connection.WantBody(until); });
    changed_.wait(lock, has_news);
  }
  body += std::exchange(body_, {});
  if (body_failure_ && !has_whole_body_) return std::unexpected(*body_failure_);
  return !has_whole_body_;
}

void OpenRequest::AddBody(std::string_view piece, bool is_last) {
  const std::lock_guard lock(mutex_);
  body_ += piece;
  has_whole_body_ = is_last;
  changed_.notify_all();
}

void OpenRequest::FailBody(Failure failure) {
  const std::lock_guard lock(mutex_);
  if (!body_failure_) body_failure_ = std::move(failure);
  changed_.notify_all();
}

void OpenRequest::Respond(int status, std::string headers, std::optional<std::string> body) {
  namespace beast = boost::beast::http;
  std::unique_lock lock(mutex_);
  keeps_alive_ = manner_.keeps_alive && has_whole_body_ && !is_last_;
  if (!keeps_alive_) headers += "Connection: close\r\n";
  lock.unlock();
  if (body) {
    headers += fmt::format("Content-Length: {}\r\n", body->size());
  } else if (!manner_.is_old) {
    headers += "Transfer-Encoding: chunked\r\n";
  }
  const auto reason = beast::obsolete_reason(static_cast<beast::status>(status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}\r\n", status,
                                 std::string_view(reason.data(), reason.size()), headers);
  const bool is_whole = body.has_value();
  std::string rest = is_whole && head_.method != "HEAD" ? *std::move(body) : "";
  if (rest.size() < kSmallBody) head += std::exchange(rest, {});
  Send(std::move(head), std::move(rest), /*ends_response=*/is_whole);
}

bool OpenRequest::SendPart(std::string part) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_closed_ || unsent_ < kMostUnsent; });
  if (head_.method == "HEAD") return false;
  if (is_closed_ || part.empty()) return !is_closed_;
  lock.unlock();
  Send(manner_.is_old ? std::move(part) : fmt::format("{:x}\r\n{}\r\n", part.size(), part), {},
       false);
  return true;
}

void OpenRequest::EndParts() {
  Send(manner_.is_old || head_.method == "HEAD" ? "" : "0\r\n\r\n", {}, true);
}

void OpenRequest::Send(std::string first, std::string last, bool ends_response) {
  using Next = Connection::Next;
  const std::lock_guard lock(mutex_);
  // A client may leave as soon as it has the response, and a parked line must outlast that.
  if (ends_response) when_gone_ = nullptr;
  unsent_ += first.size() + last.size();
  const Next next = !ends_response ? Next::kMore : keeps_alive_ ? Next::kRequest : Next::kClose;
  OnConnection([first = std::move(first), last = std::move(last), next](Connection& to) mutable {
    const bool has_last = !last.empty();
    to.Send(std::move(first), has_last ? Next::kMore : next);
    if (has_last) to.Send(std::move(last), next);
  });
}

void OpenRequest::NoteSent(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  unsent_ -= std::min(unsent_, bytes);
  changed_.notify_all();
}

void OpenRequest::Break() {
  OnConnection([](Connection& connection) { connection.Close(); });
}

void OpenRequest::Keep(std::shared_ptr<void> held) {
  const std::lock_guard lock(mutex_);
  held_.push_back(std::move(held));
}

void OpenRequest::Trust(std::shared_ptr<void> place) {
  OnConnection([place = std::move(place)](Connection& connection) { connection.Trust(place); });
}

void OpenRequest::NoteGone(bool still_reads) {
  const std::lock_guard lock(mutex_);
  is_gone_ = true;
  is_closed_ |= !still_reads;
  if (is_closed_ && !body_failure_) body_failure_ = {408, "the body did not arrive whole"};
  changed_.notify_all();
  if (when_gone_) std::exchange(when_gone_, nullptr)();
}

void OpenRequest::WhenGone(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  when_gone_ = std::move(action);
  if (is_gone_) std::exchange(when_gone_, nullptr)();
}

}  // namespace shunt::server::http
