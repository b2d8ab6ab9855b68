#pragma once

// Feeds any bytes to each of the relay's readers. The tests and the fuzzer share it.

#include <sys/socket.h>

#include "net/http/scrubbed_response.h"
#include "net/loopback.h"
#include "net/names.h"
#include "net/secrets.h"
#include "net/tls/client_hello.h"

namespace shunt::net {

// A socket from which `bytes`, and then the end, can be read.
inline UniqueFd Saying(std::string_view bytes) {
  auto [near, far] = MakeSocketPair(SOCK_STREAM).value();
  send(far.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  return std::move(near);
}

// Each "%" stands for a secret's value. False if that is in what the client would get.
inline bool RelayKeepsSecret(std::string_view input) {
  const std::vector<std::string> hosts{"a.test"};
  const HostedSecret secret = HostedSecret::Make("A", "Qz7#kW9~xJ2^", hosts).value();
  std::string bytes;
  for (const char c : input) bytes += c == '%' ? secret.value : std::string(1, c);

  AnswerDnsQuery(bytes, [](const Host&) { return IpAddress::Loopback(); });
  Channel hello(Saying(bytes));
  std::ignore = PeekServerName(hello);
  Channel request(Saying(bytes));
  const std::unique_ptr<MessageReader> reader = MessageReader::ForRequest(request);
  for (bool has_more = reader->ReadHead().has_value(); has_more;)
    has_more = !reader->ReadBody().value_or("").empty();

  Channel server(Saying(bytes));
  const std::unique_ptr<MessageReader> response = MessageReader::ForResponse(server, {});
  Expected<MessageHead> head = response->ReadHead();
  if (!head) return true;
  Scrubber scrubber;
  secret.Teach(scrubber);
  auto [near, far] = MakeSocketPair(SOCK_STREAM).value();
  Channel relay(std::move(near));
  Channel client(std::move(far));
  std::ignore = SendScrubbed(*head, *response, scrubber, /*may_chunk=*/false, relay);
  relay.EndWriting();
  std::string seen;
  for (; client.Fill().value_or(false); client.Consume(client.buffered().size()))
    seen += client.buffered();
  return !seen.contains(secret.value);
}

}  // namespace shunt::net
