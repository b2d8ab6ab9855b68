#pragma once

// HTTP/1 messages, read by Boost.Beast and written anew, so that both ends frame them alike.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/channel.h"

namespace shunt::net {

// Of a request, which has a method, or of a response. Fields are found in any letter case.
struct MessageHead {
  struct Field {
    std::string name;
    std::string value;
  };

  std::size_t Count(std::string_view name) const;
  // Its values, joined by commas.
  std::string Get(std::string_view name) const;
  void Set(std::string_view name, std::string value);
  void Remove(std::string_view name);
  std::string Text() const;

  std::string method;
  std::string target;
  int status = 0;
  std::string reason;
  int minor_version = 1;
  std::vector<Field> fields;

  bool has_body = false;
  bool is_chunked = false;
  std::optional<std::uint64_t> length;
  bool keeps_alive = false;
};

// Reads one message. A malformed one fails with EPROTO, and one that is cut short with ECONNRESET.
class MessageReader {
 public:
  static std::unique_ptr<MessageReader> ForRequest(Channel& channel);
  static std::unique_ptr<MessageReader> ForResponse(Channel& channel, const MessageHead& request);
  virtual ~MessageReader() = default;

  virtual Expected<MessageHead> ReadHead() = 0;
  // The next bytes of the body, which last until the next call. None means the end.
  virtual Expected<std::string_view> ReadBody() = 0;
};

// Sends a piece of a body. An empty piece is its end.
Expected<void> WriteBody(Channel& channel, bool is_chunked, std::string_view piece);

bool IsSameName(std::string_view a, std::string_view b);

}  // namespace shunt::net
