#include "net/http/scrubbed_response.h"

#include "base/text/unicode.h"
#include "net/http/body_filter.h"

namespace shunt::net {
namespace {

// Up to this, a body is gathered, so that its new length can be given.
constexpr std::uint64_t kMostGathered = 256 << 10;

Expected<void> ScrubBody(MessageReader& body, std::string_view coding, const Scrubber& scrubber,
                         const PieceSink& sink) {
  using enum BodyFilter::Packing;
  const auto filter = BodyFilter::Make(coding.empty()        ? kUnknown
                                       : coding == "deflate" ? kDeflate
                                                             : kGzip,
                                       scrubber, sink);
  while (true) {
    const std::string_view piece = SHUNT_TRY(body.ReadBody());
    SHUNT_TRY(filter->Add(piece));
    if (piece.empty()) return {};
  }
}

}  // namespace

void AskForPlainAnswer(MessageHead& request) {
  if (request.Count("Accept-Encoding") > 0) request.Set("Accept-Encoding", "identity");
  for (const char* name : {"Range", "Request-Range", "If-Range", "TE", "Accept-Charset"})
    request.Remove(name);
}

Expected<void> SendScrubbed(MessageHead& head, MessageReader& body, const Scrubber& scrubber,
                            bool may_chunk, Channel& client) {
  std::string coding = ToLower(head.Get("Content-Encoding"));
  if (coding == "identity") coding.clear();
  head.Remove("Accept-Ranges");
  head.reason = scrubber.Whole(head.reason);
  for (auto& [name, value] : head.fields) {
    name = scrubber.Whole(name);
    value = scrubber.Whole(value);
  }
  if (!head.has_body) return client.Write(head.Text());
  if (!coding.empty() && coding != "gzip" && coding != "x-gzip" && coding != "deflate") {
    return Fail(EPROTO,
                fmt::format("its answer is encoded as '{}', which cannot be searched for a secret",
                            head.Get("Content-Encoding")));
  }

  // Without chunks or a length, a client could not tell that a body is cut short.
  if (head.length.value_or(UINT64_MAX) <= kMostGathered ||
      (!may_chunk && (head.length || head.is_chunked))) {
    std::string whole;
    MemoryCharge charge;
    const Expected<void> gathered = ScrubBody(body, coding, scrubber, [&](std::string_view piece) {
      charge.Add(2 * piece.size());
      whole += piece;
      return Expected<void>();
    });
    head.Remove("Transfer-Encoding");
    head.Set("Content-Length",
             std::to_string(gathered ? whole.size()
                                     : std::max(head.length.value_or(0), whole.size() + 1)));
    SHUNT_TRY(client.Write(head.Text()));
    SHUNT_TRY(client.Write(whole));
    return gathered;
  }
  head.Remove("Content-Length");
  if (may_chunk) {
    if (std::exchange(head.minor_version, 1) == 0 && !head.keeps_alive)
      head.Set("Connection", "close");
    head.Set("Transfer-Encoding", "chunked");
  }
  SHUNT_TRY(client.Write(head.Text()));
  return ScrubBody(body, coding, scrubber,
                   [&](std::string_view piece) { return WriteBody(client, may_chunk, piece); });
}

}  // namespace shunt::net
