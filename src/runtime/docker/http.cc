#include "runtime/docker/http.h"

#include <fmt/core.h>
#include <http_parser.h>

#include <array>

#include "base/text.h"
#include "base/unicode.h"

namespace shunt::runtime::docker {
namespace {

constexpr std::size_t kLargestBody = 16 << 20;
constexpr int kRestIsRawStream = 2;  // What http_parser takes from on_headers_complete.

struct Reading {
  static Reading& Of(http_parser* parser) { return *static_cast<Reading*>(parser->data); }

  bool wants_upgrade = false;
  HttpResponse response;
  std::string header;
  bool in_value = false;
  bool raw = false;
  bool complete = false;
};

int OnHeaderName(http_parser* parser, const char* text, std::size_t size) {
  Reading& reading = Reading::Of(parser);
  if (std::exchange(reading.in_value, false)) reading.header.clear();
  reading.header.append(text, size);
  return 0;
}

int OnHeaderValue(http_parser* parser, const char* text, std::size_t size) {
  Reading& reading = Reading::Of(parser);
  reading.in_value = true;
  if (ToLower(reading.header) == "api-version") reading.response.api_version.append(text, size);
  return 0;
}

int OnHeadersComplete(http_parser* parser) {
  Reading& reading = Reading::Of(parser);
  reading.response.status = parser->status_code;
  reading.raw = reading.wants_upgrade && reading.response.ok();
  return reading.raw ? kRestIsRawStream : 0;
}

int OnBody(http_parser* parser, const char* bytes, std::size_t size) {
  return Reading::Of(parser).response.body.append(bytes, size).size() > kLargestBody ? 1 : 0;
}

int OnComplete(http_parser* parser) {
  Reading::Of(parser).complete = true;
  return 0;
}

constexpr http_parser_settings kSettings{.on_header_field = OnHeaderName,
                                         .on_header_value = OnHeaderValue,
                                         .on_headers_complete = OnHeadersComplete,
                                         .on_body = OnBody,
                                         .on_message_complete = OnComplete};

std::string Serialize(const HttpRequest& request) {
  return fmt::format(
      "{} {} HTTP/1.1\r\nHost: docker\r\n{}\r\n"
      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
      request.method, request.path,
      request.upgrade ? "Connection: Upgrade\r\nUpgrade: tcp" : "Connection: close",
      request.json.size(), request.json);
}

}  // namespace

HttpResponse Exchange(Socket& socket, const HttpRequest& request, Deadline until) {
  // An engine that hangs up early may still have said why.
  socket.Send(Serialize(request), until);

  Reading reading{.wants_upgrade = request.upgrade};
  http_parser parser;
  http_parser_init(&parser, HTTP_RESPONSE);
  parser.data = &reading;
  std::array<char, 8 << 10> buffer;
  while (true) {
    const std::string_view bytes = socket.Receive(buffer, until);
    const std::size_t used = http_parser_execute(&parser, &kSettings, buffer.data(), bytes.size());
    if (reading.raw) reading.response.body = bytes.substr(used);
    if (reading.complete) return std::move(reading.response);
    if (bytes.empty()) socket.Fail("it closed the connection");
    if (const http_errno error = HTTP_PARSER_ERRNO(&parser); error != HPE_OK) {
      socket.Fail(fmt::format("its answer is not HTTP ({})", http_errno_description(error)));
    }
  }
}

std::string EscapeSegment(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (IsAlnum(c) || c == '-' || c == '_' || c == '.') {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

}  // namespace shunt::runtime::docker
