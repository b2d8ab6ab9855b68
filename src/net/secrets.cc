#include "net/secrets.h"

#include <algorithm>

#include "base/http/connection.h"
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
  if (secret.value.empty()) return Fail("its value is empty");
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

void Scrubber::Add(const HostedSecret& secret) {
  // Any shorter would turn up by chance.
  constexpr std::size_t kFewestDigits = 10;
  const std::string& value = secret.value;
  const std::string quoted = ReplaceAll(ReplaceAll(value, "\\", "\\\\"), "\"", "\\\"");
  for (const std::string& spelling : {value, quoted, ReplaceAll(quoted, "/", "\\/"),
                                      http::PercentEncode(value), http::PercentEncode(value, "/")})
    Add(spelling, secret.placeholder);
  for (std::size_t offset = 0; offset < 3; ++offset) {
    if (std::string digits = Base64Within(value, offset); digits.size() >= kFewestDigits) {
      // With as many digits left over, what follows still decodes.
      std::string shown = secret.placeholder;
      shown.append((value.size() + 3 - shown.size() % 3) % 3, '-');
      Add(std::move(digits), Base64Within(shown, offset));
    }
  }
}

void Scrubber::Add(std::string hidden, std::string shown) {
  if (std::ranges::count(swaps_, hidden, &Swap::hidden) > 0) return;
  const auto shorter = std::ranges::find_if(
      swaps_, [&](const Swap& swap) { return swap.hidden.size() < hidden.size(); });
  swaps_.insert(shorter, {std::move(hidden), std::move(shown)});
}

std::string_view Scrubber::SwapAll(std::string_view text, std::string& out) const {
  if (text.empty()) return text;
  std::vector<std::size_t> places;
  for (const Swap& swap : swaps_) places.push_back(swap.finder.Find(text));
  for (std::size_t done = 0;;) {
    const auto first = std::ranges::min_element(places);
    if (first == places.end() || *first == std::string_view::npos) return text.substr(done);
    const Swap& swap = swaps_[first - places.begin()];
    out.append(text.substr(done, *first - done)).append(swap.shown);
    done = *first + swap.hidden.size();
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i] < done) places[i] = swaps_[i].finder.Find(text, done);
    }
  }
}

std::size_t Scrubber::LongestUnfinished(std::string_view text) const {
  for (std::size_t size = empty() ? 0 : std::min(text.size(), swaps_.front().hidden.size());
       size > 0; --size) {
    const auto goes_on = [&](const Swap& swap) {
      return swap.hidden.starts_with(text.substr(text.size() - size));
    };
    if (std::ranges::any_of(swaps_, goes_on)) return size;
  }
  return 0;
}

std::string Scrubber::Whole(std::string_view text) const {
  std::string out;
  const std::string_view rest = SwapAll(text, out);
  return out.append(rest);
}

std::string_view Scrubber::Next(std::string_view piece) {
  if (piece.empty()) return out_ = std::exchange(held_, {});
  if (!held_.empty()) piece = joined_.assign(held_).append(piece);
  out_.clear();
  std::string_view rest = SwapAll(piece, out_);
  held_ = rest.substr(rest.size() - LongestUnfinished(rest));
  rest.remove_suffix(held_.size());
  return out_.empty() ? rest : out_.append(rest);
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
