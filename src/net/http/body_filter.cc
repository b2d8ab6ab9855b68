#include "net/http/body_filter.h"

#include <zlib.h>

#include <optional>
#include <utility>

#include "base/tasks/charge.h"

namespace shunt::net {
namespace {

using Packing = BodyFilter::Packing;

class PlainFilter final : public BodyFilter {
 public:
  PlainFilter(Scrubber scrubber, PieceSink sink)
      : scrubber_(std::move(scrubber)), sink_(std::move(sink)) {}

  Expected<void> Add(std::string_view piece) override {
    if (const std::string_view shown = scrubber_.Next(piece); !shown.empty())
      SHUNT_TRY(sink_(shown));
    return piece.empty() ? sink_({}) : Expected<void>();
  }

 private:
  Scrubber scrubber_;
  const PieceSink sink_;
};

// One direction of zlib.
class Zlib {
 public:
  // With kUnknown, it unpacks either format.
  explicit Zlib(Packing packs_as) : packs_(packs_as != Packing::kUnknown) {
    constexpr int kGzipHeader = 16;
    constexpr int kEitherHeader = 32;
    const int bits = MAX_WBITS + (!packs_                      ? kEitherHeader
                                  : packs_as == Packing::kGzip ? kGzipHeader
                                                               : 0);
    if ((packs_ ? deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, bits, 8, Z_DEFAULT_STRATEGY)
                : inflateInit2(&stream_, bits)) != Z_OK)
      throw std::bad_alloc();
  }
  ~Zlib() { packs_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }
  Zlib(const Zlib&) = delete;
  Zlib& operator=(const Zlib&) = delete;

  Expected<void> Add(std::string_view piece, const PieceSink& sink) {
    const auto unreadable =
        Fail(EPROTO, "its compressed answer is damaged, so it cannot be searched for a secret");
    if (piece.empty() && !packs_) return is_whole_ ? sink({}) : unreadable;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream_.avail_in = piece.size();
    do {
      CheckBudget();
      if (!packs_ && is_whole_) inflateReset(&stream_);
      stream_.next_out = reinterpret_cast<Bytef*>(room_.data());
      stream_.avail_out = room_.size();
      const int result = packs_ ? deflate(&stream_, piece.empty() ? Z_FINISH : Z_SYNC_FLUSH)
                                : inflate(&stream_, Z_SYNC_FLUSH);
      is_whole_ = result == Z_STREAM_END;
      if (const std::size_t made = room_.size() - stream_.avail_out; made > 0)
        SHUNT_TRY(sink({room_.data(), made}));
      if (result != Z_OK && result != Z_BUF_ERROR && !is_whole_) return unreadable;
    } while (stream_.avail_in > 0 || (stream_.avail_out == 0 && !is_whole_));
    return piece.empty() ? sink({}) : Expected<void>();
  }

 private:
  const bool packs_;
  const Charge memory_{Resource::kOverhead, 384 << 10};
  z_stream stream_{};
  std::string room_ = std::string(64 << 10, '\0');
  bool is_whole_ = true;
};

class Repacker final : public BodyFilter {
 public:
  Repacker(Packing packing, const Scrubber& scrubber, const PieceSink& sink)
      : packer_(packing), filter_(scrubber, [this, &sink](std::string_view text) {
          return packer_.Add(text, sink);
        }) {}

  Expected<void> Add(std::string_view piece) override {
    return unpacker_.Add(piece, [this](std::string_view text) { return filter_.Add(text); });
  }

 private:
  Zlib unpacker_{Packing::kUnknown};
  Zlib packer_;
  PlainFilter filter_;
};

// Holds bytes back until it knows what they stand for. Then it passes them on as they are, or hands
// the body to one of the other two.
class Inspector final : public BodyFilter {
 public:
  Inspector(Packing packing, const Scrubber& scrubber, const PieceSink& sink)
      : packing_(packing), scrubber_(scrubber), sink_(sink) {}

  Expected<void> Add(std::string_view piece) override {
    constexpr std::string_view kGzipStart = "\x1f\x8b";
    if (successor_ != nullptr) return successor_->Add(piece);
    charge_.Set(2 * (held_.size() + piece.size()));
    held_ += piece;
    if (unpacker_) return Inspect(piece, piece.empty());
    if (packing_ == Packing::kUnknown && !held_.starts_with(kGzipStart)) {
      if (!piece.empty() && kGzipStart.starts_with(held_)) return {};
      return HandOver(std::make_unique<PlainFilter>(scrubber_, sink_), piece.empty());
    }
    unpacker_.emplace(Packing::kUnknown);
    return Inspect(held_, piece.empty());
  }

 private:
  Expected<void> Inspect(std::string_view piece, bool is_end) {
    // Until this much has come, a value that is found can still be swapped.
    constexpr std::size_t kMostHeldAtFirst = 1 << 20;
    const Expected<void> unpacked = unpacker_->Add(piece, [this](std::string_view text) {
      inside_.Next(text);
      return Expected<void>();
    });
    outside_.Next(piece);
    if (inside_.has_swapped() || outside_.has_swapped()) {
      if (has_sent_)
        return Fail(EPROTO, "a secret is far into its compressed answer, so the rest is withheld");
      return HandOver(
          std::make_unique<Repacker>(packing_ == Packing::kDeflate ? packing_ : Packing::kGzip,
                                     scrubber_, sink_),
          is_end);
    }
    if (!unpacked && packing_ != Packing::kUnknown) return unpacked;
    if (!unpacked) return HandOver(std::make_unique<PlainFilter>(scrubber_, sink_), is_end);
    if (!is_end && (inside_.is_holding() || outside_.is_holding() ||
                    (!has_sent_ && held_.size() < kMostHeldAtFirst)))
      return {};
    has_sent_ = true;
    if (!held_.empty()) SHUNT_TRY(sink_(std::exchange(held_, {})));
    return is_end ? sink_({}) : Expected<void>();
  }

  Expected<void> HandOver(std::unique_ptr<BodyFilter> successor, bool is_end) {
    successor_ = std::move(successor);
    if (!held_.empty()) SHUNT_TRY(successor_->Add(std::exchange(held_, {})));
    charge_.Set(0);
    return is_end ? successor_->Add({}) : Expected<void>();
  }

  const Packing packing_;
  const Scrubber scrubber_;
  const PieceSink& sink_;
  Scrubber inside_ = scrubber_;
  Scrubber outside_ = scrubber_;  // A gzip header has room for a name and a comment.
  std::optional<Zlib> unpacker_;
  std::string held_;
  MemoryCharge charge_;
  bool has_sent_ = false;
  std::unique_ptr<BodyFilter> successor_;
};

}  // namespace

std::unique_ptr<BodyFilter> BodyFilter::Make(Packing packing, const Scrubber& scrubber,
                                             const PieceSink& sink) {
  return std::make_unique<Inspector>(packing, scrubber, sink);
}

}  // namespace shunt::net
