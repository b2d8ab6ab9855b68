#include "net/secrets.h"

#include <algorithm>

#include "base/text/base_encoding.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::net {
namespace {

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;
       text.remove_prefix(at + from.size()))
    replaced.append(text.substr(0, at)).append(to);
  return replaced.append(text);
}

// The digits that depend on `text` alone, when it starts `offset` bytes into a group.
std::string Base64Within(std::string_view text, std::size_t offset) {
  const std::size_t first = (offset * 8 + 5) / 6;
  const std::size_t end = (offset + text.size()) * 8 / 6;
  return EncodeBase64(std::string(offset, ' ').append(text))
      .substr(first, end - std::min(end, first));
}

}  // namespace

Expected<HostedSecret> HostedSecret::Make(const std::string& name, const std::string& value,
                                          std::span<const std::string> hosts) {
  // A server would drop the space around it, such as a file's line end, and echo the rest.
  HostedSecret secret{name, std::string(TrimSpace(value)),
                      fmt::format("shunt-secret-{}-placeholder", name)};
  constexpr std::size_t kShortest = 6;
  if (secret.value.size() < kShortest)
    return Fail("its value has under {} bytes, so it would be found in responses by chance",
                kShortest);
  if (std::ranges::any_of(secret.value, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
    return Fail(
        "its value has a line break or another control character, which no header can carry");
  if (secret.value.starts_with("\xEF\xBB\xBF"))
    return Fail("its value starts with a byte-order mark");
  if (hosts.empty()) return Fail("it needs at least one of `hosts`");
  for (const std::string& host : hosts) {
    if (SplitPort(host).first == "*")
      return Fail("'*' in `hosts` would let an agent send it anywhere");
    secret.hosts.push_back(SHUNT_TRY(HostPattern::Parse(host, HostPattern::Ports::kAll)));
  }
  return secret;
}

bool HostedSecret::IsFor(const Endpoint& to) const {
  return std::ranges::any_of(hosts, [&](const HostPattern& host) { return host.Matches(to); });
}

bool HostedSecret::IsForExactly(const Endpoint& to) const {
  return std::ranges::any_of(hosts, [&](const HostPattern& host) {
    return host.Matches(to) && !host.IsOtherNameOf(to.host);
  });
}

void HostedSecret::Teach(Scrubber& scrubber) const {
  // Any shorter would turn up by chance.
  constexpr std::size_t kFewestDigits = 10;
  scrubber.Add(value, placeholder);
  // With as many digits left over, what follows still decodes.
  std::string shown = placeholder;
  shown.append((value.size() + 3 - shown.size() % 3) % 3, '-');
  for (std::size_t offset = 0; offset < 3; ++offset) {
    std::string digits = Base64Within(value, offset);
    if (digits.size() < kFewestDigits) continue;
    scrubber.Add(digits, Base64Within(shown, offset));
    scrubber.Add(ReplaceAll(ReplaceAll(digits, "+", "-"), "/", "_"), Base64Within(shown, offset));
  }
}

std::string Reveal(const HostedSecret& secret, std::string_view header, Scrubber& scrubber) {
  constexpr std::string_view kBasic = "basic ";
  const std::string_view digits = TrimSpace(header.substr(std::min(header.size(), kBasic.size())));
  std::string credentials;
  if (ToLower(header.substr(0, kBasic.size())) != kBasic || !kBase64.Decode(digits, credentials) ||
      !credentials.contains(secret.placeholder))
    return ReplaceAll(header, secret.placeholder, secret.value);
  const std::string revealed =
      EncodeBase64(ReplaceAll(credentials, secret.placeholder, secret.value));
  scrubber.Add(revealed, scrubber.Whole(digits));
  return std::string(header.substr(0, kBasic.size())) + revealed;
}

}  // namespace shunt::net
