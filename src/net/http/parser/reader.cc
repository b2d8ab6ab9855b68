// In a folder of its own, so that Beast is compiled only when this file changes.
#include <boost/beast/http/basic_parser.hpp>

#include "net/http/message.h"

namespace shunt::net {
namespace {

namespace beast = boost::beast;
using Status = beast::error_code;
using Text = beast::string_view;

std::string Copy(Text text) { return {text.data(), text.size()}; }

template <bool kIsRequest>
class Parser final : public MessageReader, private beast::http::basic_parser<kIsRequest> {
 public:
  Parser(Channel& channel, bool has_no_body) : channel_(channel) {
    constexpr std::uint32_t kLongestHead = 100 << 10;
    this->header_limit(kLongestHead);
    this->body_limit(UINT64_MAX);
    this->skip(has_no_body);
  }

  Expected<MessageHead> ReadHead() override {
    while (!this->is_header_done()) SHUNT_TRY(Step());
    MessageHead head = std::move(head_);
    head.has_body = !this->is_done();
    head.is_chunked = this->chunked();
    if (const auto length = this->content_length()) head.length = *length;
    head.keeps_alive = this->keep_alive();
    // The other end might find another end to such a body.
    if (head.Count("Transfer-Encoding") > 0 &&
        (!IsSameName(head.Get("Transfer-Encoding"), "chunked") || head.length ||
         head.minor_version == 0))
      return Fail(EPROTO, "its HTTP has a Transfer-Encoding that shunt cannot follow");
    return head;
  }

  Expected<std::string_view> ReadBody() override {
    while (piece_.empty() && !this->is_done()) SHUNT_TRY(Step());
    return std::exchange(piece_, {});
  }

 private:
  Expected<void> Step() {
    const std::string_view bytes = channel_.buffered();
    Status status = beast::http::error::need_more;
    if (!bytes.empty())
      channel_.Consume(this->put(boost::asio::const_buffer(bytes.data(), bytes.size()), status));
    if (status == beast::http::error::need_more) {
      if (!piece_.empty() || SHUNT_TRY(channel_.Fill())) return {};
      if (!this->is_header_done()) return Fail(ECONNRESET);
      this->put_eof(status);
      if (status) return Fail(ECONNRESET);
    }
    if (status) return Fail(EPROTO, "its HTTP is malformed: " + status.message());
    return {};
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Status&) override {
    head_ = {.method = Copy(method), .target = Copy(target), .minor_version = version % 10};
  }
  void on_response_impl(int code, Text reason, int version, Status&) override {
    head_ = {.status = code, .reason = Copy(reason), .minor_version = version % 10};
  }
  void on_field_impl(beast::http::field, Text name, Text value, Status&) override {
    head_.fields.push_back({Copy(name), Copy(value)});
  }
  void on_trailer_field_impl(beast::http::field, Text, Text, Status&) override {}
  std::size_t on_body_impl(Text body, Status&) override {
    piece_ = {body.data(), body.size()};
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Status& status) override {
    return on_body_impl(body, status);
  }
  void on_header_impl(Status&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Status&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Status&) override {}
  void on_finish_impl(Status&) override {}

  Channel& channel_;
  MessageHead head_;
  std::string_view piece_;
};

}  // namespace

std::unique_ptr<MessageReader> MessageReader::ForRequest(Channel& channel) {
  return std::make_unique<Parser<true>>(channel, false);
}

std::unique_ptr<MessageReader> MessageReader::ForResponse(Channel& channel,
                                                          const MessageHead& request) {
  return std::make_unique<Parser<false>>(channel,
                                         request.method == "HEAD" || request.method == "CONNECT");
}

}  // namespace shunt::net
