#include "server/http/exchange.h"

#include <fmt/core.h>
#include <http_parser.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <vector>

#include "server/json.h"

namespace shunt::server::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kIdleTime{60};
constexpr std::chrono::seconds kHeadTime{10};
constexpr std::chrono::seconds kBodyTime{120};

// No response may run a script that is not the console's own, or be framed by another page.
constexpr std::string_view kCommonHeaders =
    "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n";

std::string UnescapeForm(std::string text) {
  std::ranges::replace(text, '+', ' ');
  return Unescape(text);
}

}  // namespace

struct Exchange::Parser {
  static Parser& Of(http_parser* raw) { return *static_cast<Parser*>(raw->data); }

  Parser() {
    http_parser_init(&raw, HTTP_REQUEST);
    raw.data = this;
    settings.on_url = [](http_parser* self, const char* text, std::size_t size) {
      Of(self).target.append(text, size);
      return 0;
    };
    settings.on_header_field = [](http_parser* self, const char* text, std::size_t size) {
      if (!std::exchange(Of(self).in_name, true)) Of(self).fields.emplace_back();
      Of(self).fields.back().first.append(text, size);
      return 0;
    };
    settings.on_header_value = [](http_parser* self, const char* text, std::size_t size) {
      Of(self).in_name = false;
      Of(self).fields.back().second.append(text, size);
      return 0;
    };
    settings.on_headers_complete = [](http_parser* self) {
      Of(self).has_head = true;
      self->upgrade = 0;  // An offer of another protocol is ignored.
      return 0;
    };
    settings.on_body = [](http_parser* self, const char* text, std::size_t size) {
      Of(self).body.append(text, size);
      return 0;
    };
    settings.on_message_complete = [](http_parser* self) {
      Of(self).is_complete = true;
      http_parser_pause(self, 1);  // What follows is the next request.
      return 0;
    };
  }

  bool is_old() const { return raw.http_major != 1 || raw.http_minor == 0; }

  http_parser raw{};
  http_parser_settings settings{};
  std::string target;
  std::vector<std::pair<std::string, std::string>> fields;
  std::string body;
  bool in_name = false;
  bool has_head = false;
  bool is_complete = false;
};

Exchange::Exchange(Connection& connection, std::size_t most_body)
    : connection_(connection), most_body_(most_body), parser_(std::make_unique<Parser>()) {}

Exchange::~Exchange() { connection_.WhenGone(nullptr); }

bool Exchange::ParseUntil(const bool& done, Connection::Deadline until) {
  while (!done) {
    const std::string_view bytes = connection_.Peek(until);
    if (bytes.empty()) return false;
    connection_.Consume(
        http_parser_execute(&parser_->raw, &parser_->settings, bytes.data(), bytes.size()));
    const http_errno error = HTTP_PARSER_ERRNO(&parser_->raw);
    if (error != HPE_OK && error != HPE_PAUSED) {
      throw Failure{error == HPE_HEADER_OVERFLOW ? 431 : 400, http_errno_description(error)};
    }
    if (parser_->body.size() > most_body_) break;
  }
  return true;
}

bool Exchange::ReadHead() {
  if (connection_.Peek(Clock::now() + kIdleTime).empty()) return false;
  if (!ParseUntil(parser_->has_head, Clock::now() + kHeadTime)) return false;
  method_ = http_method_str(static_cast<http_method>(parser_->raw.method));
  SplitTarget(parser_->target);
  for (auto& [name, value] : parser_->fields) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    value.erase(value.find_last_not_of(" \t") + 1);
    const auto [header, is_new] = headers_.emplace(name, value);
    if (!is_new) header->second += ", " + value;
  }
  return true;
}

void Exchange::SplitTarget(std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  path_ = target.substr(0, mark);
  for (target.remove_prefix(mark); target.size() > 1;) {
    const std::string pair(target.substr(1, target.find('&', 1) - 1));
    target.remove_prefix(1 + pair.size());
    const std::size_t sign = pair.find('=');
    if (pair.empty()) continue;
    query_.emplace(UnescapeForm(pair.substr(0, sign)),
                   sign == std::string::npos ? "" : UnescapeForm(pair.substr(sign + 1)));
  }
}

const std::string& Exchange::Body() {
  const auto require_room = [this](std::uint64_t more) {
    if (more <= most_body_ && parser_->body.size() + more <= most_body_) return;
    throw Failure{413,
                  fmt::format("the body is over the limit of {} bytes (--max-body)", most_body_)};
  };
  if (!parser_->is_complete) {
    if (Header("content-length")) require_room(parser_->raw.content_length);
    if (Header("expect")) connection_.Send("HTTP/1.1 100 Continue\r\n\r\n");
    if (!ParseUntil(parser_->is_complete, Clock::now() + kBodyTime)) {
      throw Failure{408, "the body did not arrive whole"};
    }
  }
  require_room(0);
  return parser_->body;
}

std::optional<std::string> Exchange::Query(const std::string& name) const {
  if (query_.count(name) > 1) throw Failure{400, fmt::format("'{}' is given twice", name)};
  const auto found = query_.find(name);
  return found == query_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Exchange::Header(const std::string& name) const {
  const auto found = headers_.find(name);
  return found == headers_.end() ? std::nullopt : std::optional(found->second);
}

void Exchange::AddHeader(std::string_view name, std::string_view value) {
  added_headers_ += fmt::format("{}: {}\r\n", name, value);
}

std::string Exchange::Head(int status, std::string_view type) {
  has_replied_ = true;
  keeps_alive_ =
      parser_->is_complete && !parser_->is_old() && http_should_keep_alive(&parser_->raw) != 0;
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", status,
                                 http_status_str(static_cast<http_status>(status)), kCommonHeaders);
  head += added_headers_;
  if (!type.empty()) head += fmt::format("Content-Type: {}\r\n", type);
  if (!keeps_alive_) head += "Connection: close\r\n";
  return head;
}

void Exchange::Reply(int status, std::string_view type, std::string_view body,
                     std::string_view headers) {
  connection_.Send(fmt::format("{}{}Content-Length: {}\r\n\r\n{}", Head(status, type), headers,
                               body.size(), method_ == "HEAD" ? "" : body));
}

void Exchange::Fail(const Failure& failure) {
  // A response that has started can only be broken off, so that it is not taken for whole.
  if (has_replied_) return connection_.Break();
  Reply(failure.status, "application/json", Dump({{"detail", failure.detail}}), failure.headers);
}

bool Exchange::SendPart(std::string_view type, std::string_view part) {
  std::string bytes;
  if (!has_replied_)
    bytes = Head(200, type) + (parser_->is_old() ? "\r\n" : "Transfer-Encoding: chunked\r\n\r\n");
  if (parser_->is_old()) {
    bytes += part;
  } else if (!part.empty()) {
    bytes += fmt::format("{:x}\r\n{}\r\n", part.size(), part);
  }
  return connection_.Send(bytes);
}

void Exchange::EndParts() {
  if (!parser_->is_old()) connection_.Send("0\r\n\r\n");
}

bool Exchange::Finish() {
  if (!parser_->is_complete) connection_.Drain();
  return keeps_alive_;
}

std::string Unescape(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        throw Failure{400, "the address has a % without two hexadecimal digits"};
      }
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace shunt::server::http
