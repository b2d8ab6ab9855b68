#include "server/http/transport/connection.h"

#include <poll.h>

#include <algorithm>
#include <boost/beast/http/error.hpp>

#include "server/http/transport/open_request.h"

namespace shunt::server::http {
namespace {

using boost::system::error_code;
using std::chrono::seconds;
using ParseError = boost::beast::http::error;

constexpr seconds kIdleTime{60};
constexpr seconds kHeadTime{10};
constexpr seconds kWriteTime{30};
constexpr seconds kLingerTime{2};
constexpr SteadyClock::time_point kNoDeadline = SteadyClock::time_point::max();

constexpr std::size_t kMostHead = 32 << 10;
constexpr std::size_t kSmallRead = 4 << 10;
constexpr std::size_t kLargeRead = 128 << 10;

std::string LowerCase(boost::beast::string_view text) {
  std::string lower(text.data(), text.size());
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace

Connection::Connection(Switchboard& board, asio::ip::tcp::socket socket)
    : board_(board), socket_(std::move(socket)) {}

void Connection::Open() {
  list_ = &board_.strangers;
  entry_ = list_->insert(list_->end(), shared_from_this());
  ++board_.count;
  read_deadline_ = SteadyClock::now() + kHeadTime;
  error_code ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  socket_.set_option(asio::socket_base::keep_alive(true), ignored);
  if (!board_.tls) return Advance();
  tls_.emplace(socket_, *board_.tls);
  tls_->async_handshake(
      asio::ssl::stream_base::server,
      [self = shared_from_this()](error_code error) { error ? self->Close() : self->Advance(); });
}

void Connection::Close() {
  if (list_ == nullptr) return;
  const std::shared_ptr<Connection> self = shared_from_this();
  std::exchange(list_, nullptr)->erase(entry_);
  --board_.count;
  place_.reset();
  error_code ignored;
  // A child that is being spawned may hold the socket a moment longer.
  socket_.shutdown(asio::socket_base::shutdown_both, ignored);
  socket_.close(ignored);
  if (request_ != nullptr) std::exchange(request_, nullptr)->NoteGone(/*still_reads=*/false);
}

void Connection::Trust(std::shared_ptr<void> place) {
  place_ = std::move(place);
  board_.trusted.splice(board_.trusted.end(), *std::exchange(list_, &board_.trusted), entry_);
}

void Connection::Tend(SteadyClock::time_point now) {
  if (!unsent_.empty() && now >= write_deadline_) return Close();
  if (now >= read_deadline_) {
    if (request_ == nullptr) return Close();
    read_deadline_ = kNoDeadline;
    request_->FailBody({408, "the body did not arrive whole"});
  }
  // Behind bytes that are not being read, the end of a connection does not show.
  pollfd hang_up{socket_.native_handle(), POLLRDHUP, 0};
  if (request_ != nullptr && !is_reading_ && poll(&hang_up, 1, 0) > 0)
    request_->NoteGone(/*still_reads=*/true);
}

void Connection::Advance() {
  if (list_ == nullptr) return;
  if (is_lingering_) {
    received_.clear();
  } else if (request_ == nullptr) {
    ParseHead();
  } else if (wants_body_) {
    ParseBody();
  }
  if (has_no_more_) return request_ == nullptr ? Close() : request_->NoteGone(/*still_reads=*/true);
  // A read is always under way, so that a line learns at once that its client has gone.
  if (!is_reading_ && received_.size() <= kMostHead) Read();
}

void Connection::Read() {
  is_reading_ = true;
  const bool expects_much = is_lingering_ || (request_ != nullptr && !parser_->is_done());
  if (const std::size_t size = expects_much ? kLargeRead : kSmallRead; landing_.size() != size)
    landing_ = std::vector<char>(size);
  auto on_read = [self = shared_from_this()](error_code error, std::size_t count) {
    self->is_reading_ = false;
    self->has_no_more_ = static_cast<bool>(error);
    self->received_.append(self->landing_.data(), count);
    self->Advance();
  };
  tls_ ? tls_->async_read_some(asio::buffer(landing_), std::move(on_read))
       : socket_.async_read_some(asio::buffer(landing_), std::move(on_read));
}

void Connection::ParseHead() {
  if (!parser_) {
    received_.erase(0, received_.find_first_not_of("\r\n"));
    if (received_.empty()) return;
    read_deadline_ = std::min(read_deadline_, SteadyClock::now() + kHeadTime);
    head_size_ = 0;
    parser_.emplace();
    parser_->header_limit(kMostHead);
    parser_->body_limit(UINT64_MAX);
  }
  error_code error = ParseError::need_more;
  const std::size_t taken = received_.empty() ? 0 : parser_->put(asio::buffer(received_), error);
  received_.erase(0, taken);
  head_size_ += taken;
  const bool needs_more = error == ParseError::need_more;
  if (error == ParseError::header_limit ||
      head_size_ + (needs_more ? received_.size() : 0) > kMostHead)
    return Begin({.failure = Failure{431, "the request's head is over 32 KiB"}});
  if (needs_more) return;
  Begin(error ? RequestHead{.failure = Failure{400, "the request is malformed: " + error.message()}}
              : TakeHead());
}

RequestHead Connection::TakeHead() {
  const auto& message = parser_->get();
  RequestHead head{std::string(message.method_string()), std::string(message.target())};
  for (const auto& field : message) {
    const auto [header, is_new] = head.headers.try_emplace(LowerCase(field.name_string()));
    header->second.append(is_new ? "" : ", ").append(field.value().data(), field.value().size());
  }
  if (!parser_->chunked()) head.length = parser_->content_length().value_or(0);
  // A proxy in front might find the end of such a body elsewhere.
  const auto coding = head.headers.find("transfer-encoding");
  if (coding != head.headers.end() && LowerCase(coding->second) != "chunked")
    head.failure = {400, "the only Transfer-Encoding is chunked"};
  return head;
}

void Connection::Begin(RequestHead head) {
  const bool is_sound = !head.failure;
  const bool is_old = is_sound && parser_->get().version() < 11;
  owes_continue_ = !is_old && head.headers.contains("expect");
  request_ = std::make_shared<OpenRequest>(
      board_.io, weak_from_this(), std::move(head),
      OpenRequest::Manner{is_old, is_sound && !is_old && parser_->keep_alive()}, place_);
  has_response_ = false;
  next_ = Next::kMore;
  read_deadline_ = kNoDeadline;
  // Most bodies come with their head. Of any other, no more is read until a route asks.
  if (is_sound) ParseBody();
  board_.options.on_request(request_);
}

void Connection::WantBody(SteadyClock::time_point until) {
  if (std::exchange(owes_continue_, false)) Send("HTTP/1.1 100 Continue\r\n\r\n", Next::kMore);
  wants_body_ = true;
  read_deadline_ = until;
  Advance();
}

void Connection::ParseBody() {
  std::string piece(parser_->is_done() ? 0 : received_.size(), '\0');
  auto& room = parser_->get().body();
  room.data = piece.data();
  room.size = piece.size();
  error_code error;
  std::size_t taken = 0;
  while (!error && !parser_->is_done() && taken < received_.size())
    taken += parser_->put(asio::buffer(received_) + taken, error);
  received_.erase(0, taken);
  piece.resize(piece.size() - room.size);
  if (error && (error != ParseError::need_more || received_.size() > kMostHead)) {
    request_->FailBody({400, "the body is malformed: " + error.message()});
  } else if (!piece.empty() || parser_->is_done()) {
    request_->AddBody(piece, parser_->is_done());
  } else if (has_no_more_) {
    request_->FailBody({408, "the body did not arrive whole"});
  } else {
    return;
  }
  wants_body_ = false;
  read_deadline_ = kNoDeadline;
}

void Connection::Send(std::string bytes, Next next) {
  next_ = next;
  has_response_ = next != Next::kMore;
  unsent_.push_back(std::move(bytes));
  if (unsent_.size() == 1) Write();
}

void Connection::Write() {
  write_deadline_ = SteadyClock::now() + kWriteTime;
  auto on_written = [self = shared_from_this()](error_code error, std::size_t count) {
    if (error || self->list_ == nullptr) return self->Close();
    self->request_->NoteSent(count);
    self->sent_of_first_ += count;
    if (self->sent_of_first_ == self->unsent_.front().size()) {
      self->unsent_.pop_front();
      self->sent_of_first_ = 0;
    }
    if (!self->unsent_.empty()) return self->Write();
    if (self->has_response_) self->EndResponse();
  };
  const asio::const_buffer bytes = asio::buffer(unsent_.front()) + sent_of_first_;
  tls_ ? tls_->async_write_some(bytes, std::move(on_written))
       : socket_.async_write_some(bytes, std::move(on_written));
}

void Connection::EndResponse() {
  std::exchange(request_, nullptr)->NoteGone(/*still_reads=*/false);
  parser_.reset();
  wants_body_ = false;
  if (received_.empty()) received_.shrink_to_fit();
  list_->splice(list_->end(), *list_, entry_);
  // Closing over bytes that are still arriving would destroy the response.
  is_lingering_ = next_ == Next::kClose;
  error_code ignored;
  if (is_lingering_) socket_.shutdown(asio::socket_base::shutdown_send, ignored);
  const seconds patience = is_lingering_ ? kLingerTime : place_ != nullptr ? kIdleTime : kHeadTime;
  read_deadline_ = SteadyClock::now() + patience;
  Advance();
}

}  // namespace shunt::server::http
