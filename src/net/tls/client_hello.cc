#include "net/tls/client_hello.h"

namespace shunt::net {
namespace {

// Reads the fields of RFC 8446. One that is cut short fails with EAGAIN.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  Expected<std::string_view> Take(std::size_t size) {
    if (size > rest_.size()) return Fail(EAGAIN);
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  Expected<std::size_t> Number(std::size_t size) {
    const std::string_view bytes = SHUNT_TRY(Take(size));
    std::size_t number = 0;
    for (const unsigned char byte : bytes) number = number << 8 | byte;
    return number;
  }
  // A field that starts with its length, in `size` bytes.
  Expected<Fields> Vector(std::size_t size) {
    return Fields(SHUNT_TRY(Take(SHUNT_TRY(Number(size)))));
  }

 private:
  std::string_view rest_;
};

// A message may be split over any number of records.
Expected<std::string> JoinRecords(Fields records) {
  for (std::string message;;) {
    if (SHUNT_TRY(records.Take(3)).front() != kHandshakeRecord) return Fail(EPROTO);
    message += SHUNT_TRY(records.Vector(2)).rest();
    if (message.empty()) return Fail(EPROTO);
    const Expected<Fields> body = Fields(std::string_view(message).substr(1)).Vector(3);
    if (body) return std::string(body->rest());
  }
}

Expected<std::optional<Host>> FindServerName(Fields hello) {
  constexpr std::size_t kVersionAndRandom = 34;
  constexpr std::size_t kServerName = 0;
  SHUNT_TRY(hello.Take(kVersionAndRandom));
  for (const std::size_t size : {1, 2, 1})
    SHUNT_TRY(hello.Vector(size));  // Session, ciphers, compression.
  if (hello.empty()) return std::nullopt;
  std::optional<Host> found;
  for (Fields extensions = SHUNT_TRY(hello.Vector(2)); !extensions.empty();) {
    const std::size_t type = SHUNT_TRY(extensions.Number(2));
    Fields extension = SHUNT_TRY(extensions.Vector(2));
    if (type != kServerName) continue;
    for (Fields names = SHUNT_TRY(extension.Vector(2)); !names.empty();) {
      if (found) return Fail(EPROTO);
      SHUNT_TRY(names.Take(1));
      found = SHUNT_TRY(Host::Parse(SHUNT_TRY(names.Vector(2)).rest()));
    }
  }
  return found;
}

}  // namespace

Expected<std::optional<Host>> PeekServerName(Channel& client) {
  Expected<std::string> hello;
  while (!(hello = JoinRecords(Fields(client.buffered()))) && hello.error().code == EAGAIN) {
    if (!SHUNT_TRY(client.Fill())) return Fail(EPIPE);
  }
  const auto name = FindServerName(Fields(hello ? *hello : std::string_view()));
  if (!name) return Fail(EPROTO, "the start of its TLS handshake is malformed");
  return name;
}

}  // namespace shunt::net
