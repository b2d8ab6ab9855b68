#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <chrono>
#include <deque>
#include <list>
#include <vector>

#include "server/http/wire.h"

namespace shunt::server::http {

namespace asio = boost::asio;
using SteadyClock = std::chrono::steady_clock;

class Connection;
class OpenRequest;
using ConnectionList = std::list<std::shared_ptr<Connection>>;

// What the connections of one transport share. Only its thread uses it, except for `count`.
struct Switchboard {
  TransportOptions options;
  asio::io_context io{1};
  std::optional<asio::ssl::context> tls;
  ConnectionList strangers;  // The oldest first.
  ConnectionList trusted;
  std::atomic<std::size_t> count{0};
};

// A client's socket, with one request at a time. Only the transport's thread uses it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Switchboard& board, asio::ip::tcp::socket socket);

  void Open();
  void Close();
  // Acts on a deadline that has passed.
  void Tend(SteadyClock::time_point now);
  bool awaits_response() const { return request_ != nullptr && !has_response_; }

  // The rest is for its request.
  enum class Next : std::uint8_t { kMore, kRequest, kClose };

  void WantBody(SteadyClock::time_point until);
  // `next` says what follows these bytes.
  void Send(std::string bytes, Next next);
  void Trust(std::shared_ptr<void> place);
  bool Serves(const OpenRequest& request) const { return request_.get() == &request; }

 private:
  void Advance();
  void Read();
  void ParseHead();
  RequestHead TakeHead();
  void Begin(RequestHead head);
  void ParseBody();
  void Write();
  void EndResponse();

  Switchboard& board_;
  asio::ip::tcp::socket socket_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
  ConnectionList* list_ = nullptr;  // Null once it is closed.
  ConnectionList::iterator entry_;
  std::shared_ptr<void> place_;

  std::vector<char> landing_;  // Where a read puts its bytes.
  std::string received_;
  std::optional<boost::beast::http::request_parser<boost::beast::http::buffer_body>> parser_;
  std::size_t head_size_ = 0;
  std::shared_ptr<OpenRequest> request_;

  std::deque<std::string> unsent_;
  std::size_t sent_of_first_ = 0;
  Next next_ = Next::kMore;

  SteadyClock::time_point read_deadline_;
  SteadyClock::time_point write_deadline_;
  bool is_reading_ = false;
  bool has_no_more_ = false;  // The client has closed its side.
  bool wants_body_ = false;
  bool owes_continue_ = false;
  bool has_response_ = false;
  bool is_lingering_ = false;
};

}  // namespace shunt::server::http
