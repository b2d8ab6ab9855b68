#include "net/http/scrubbed_response.h"

#include <functional>

#define ZLIB_CONST
#include <zlib.h>

#include "base/text/unicode.h"

namespace shunt::net {
namespace {

// An empty piece is the end.
using PieceSink = std::function<Expected<void>(std::string_view piece)>;

// Up to this, a body is gathered, so that its new length can be given.
constexpr std::uint64_t kMostGathered = 256 << 10;

// For a server that compresses unasked: unpacks the body, scrubs it and packs it again.
class Repacker {
 public:
  Repacker(bool is_gzip, Scrubber& scrubber, const PieceSink& sink)
      : scrubber_(scrubber), sink_(sink) {
    constexpr int kGzip = 16;
    constexpr int kEitherHeader = 32;
    if (inflateInit2(&unpacking_, MAX_WBITS + kEitherHeader) != Z_OK ||
        deflateInit2(&packing_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + (is_gzip ? kGzip : 0), 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  ~Repacker() {
    inflateEnd(&unpacking_);
    deflateEnd(&packing_);
  }
  Repacker(const Repacker&) = delete;
  Repacker& operator=(const Repacker&) = delete;

  Expected<void> Add(std::string_view piece) {
    if (piece.empty()) {
      if (!is_whole_) return Fail(EPROTO, "its compressed answer is cut short");
      SHUNT_TRY(Pack(scrubber_.Next({}), Z_FINISH));
      return sink_({});
    }
    Feed(unpacking_, piece);
    do {
      CheckBudget();
      if (is_whole_ && unpacking_.avail_in > 0) inflateReset(&unpacking_);
      Aim(unpacking_, unpacked_);
      const int result = inflate(&unpacking_, Z_SYNC_FLUSH);
      if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return Fail(EPROTO,
                    "its compressed answer cannot be read, so it cannot be searched for a secret");
      is_whole_ = result == Z_STREAM_END;
      if (const std::string_view text = Made(unpacking_, unpacked_); !text.empty())
        SHUNT_TRY(Pack(scrubber_.Next(text), Z_SYNC_FLUSH));
    } while (unpacking_.avail_in > 0 || (unpacking_.avail_out == 0 && !is_whole_));
    return {};
  }

 private:
  static constexpr std::size_t kPieceSize = 64 << 10;

  static void Feed(z_stream& stream, std::string_view bytes) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
  }
  static void Aim(z_stream& stream, std::string& room) {
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = room.size();
  }
  static std::string_view Made(const z_stream& stream, std::string_view room) {
    return room.substr(0, room.size() - stream.avail_out);
  }

  Expected<void> Pack(std::string_view text, int flush) {
    Feed(packing_, text);
    do {
      Aim(packing_, packed_);
      deflate(&packing_, flush);
      if (const std::string_view made = Made(packing_, packed_); !made.empty())
        SHUNT_TRY(sink_(made));
    } while (packing_.avail_out == 0);
    return {};
  }

  Scrubber& scrubber_;
  const PieceSink& sink_;
  const Charge memory_{Resource::kOverhead, 512 << 10};
  z_stream unpacking_{};
  z_stream packing_{};
  std::string unpacked_ = std::string(kPieceSize, '\0');
  std::string packed_ = std::string(kPieceSize, '\0');
  bool is_whole_ = true;
};

Expected<void> ScrubBody(MessageReader& body, std::string_view coding, Scrubber& scrubber,
                         const PieceSink& sink) {
  std::optional<Repacker> repacker;
  if (!coding.empty()) repacker.emplace(coding != "deflate", scrubber, sink);
  while (true) {
    const std::string_view piece = SHUNT_TRY(body.ReadBody());
    if (repacker) {
      SHUNT_TRY(repacker->Add(piece));
    } else {
      if (const std::string_view shown = scrubber.Next(piece); !shown.empty())
        SHUNT_TRY(sink(shown));
      if (piece.empty()) return sink({});
    }
    if (piece.empty()) return {};
  }
}

}  // namespace

void AskForPlainAnswer(MessageHead& request) {
  if (request.Count("Accept-Encoding") > 0) request.Set("Accept-Encoding", "identity");
  for (const char* name : {"Range", "Request-Range", "If-Range", "TE", "Accept-Charset"})
    request.Remove(name);
}

Expected<void> SendScrubbed(MessageHead& head, MessageReader& body, Scrubber& scrubber,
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

  if (head.length && *head.length <= kMostGathered) {
    std::string whole;
    MemoryCharge charge;
    SHUNT_TRY(ScrubBody(body, coding, scrubber, [&](std::string_view piece) {
      charge.Add(3 * piece.size());
      whole += piece;
      return Expected<void>();
    }));
    head.Set("Content-Length", std::to_string(whole.size()));
    return client.Write(head.Text() + whole);
  }
  head.Remove("Content-Length");
  if (may_chunk) {
    if (std::exchange(head.minor_version, 1) == 0 && !head.keeps_alive)
      head.Set("Connection", "close");
    head.Set("Transfer-Encoding", "chunked");
  } else {
    head.Remove("Transfer-Encoding");
    head.Set("Connection", "close");
    head.keeps_alive = false;
  }
  SHUNT_TRY(client.Write(head.Text()));
  return ScrubBody(body, coding, scrubber,
                   [&](std::string_view piece) { return WriteBody(client, may_chunk, piece); });
}

}  // namespace shunt::net
