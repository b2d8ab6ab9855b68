#include "commands/archives/gzip_stream.h"

#include <new>

#include "base/io/memory_stream.h"
#include "commands/archives/zlib_ng.h"
#include "commands/bytes/pieces.h"

namespace shunt::commands {
namespace {

using End = GzipOutcome::End;

constexpr std::string_view kMagic = "\x1f\x8b";
constexpr int kGzipWindow = 16 + MAX_WBITS;
constexpr std::size_t kBufferSize = 64 << 10;
constexpr std::size_t kLongestName = 1024;
constexpr std::size_t kTrailerSize = 8;

std::uint8_t* BytesOf(std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); }

void Feed(zng_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
}

void Offer(zng_stream& stream, std::string& buffer) {
  stream.next_out = BytesOf(buffer);
  stream.avail_out = static_cast<std::uint32_t>(buffer.size());
}

std::string_view Filled(const zng_stream& stream, std::string_view buffer) {
  return buffer.substr(0, buffer.size() - stream.avail_out);
}

std::string_view FaultOf(const zng_stream& stream) {
  const std::string_view message = stream.msg != nullptr ? stream.msg : "";
  if (message == "incorrect data check") return "invalid compressed data--crc error";
  if (message == "incorrect length check") return "invalid compressed data--length error";
  return "invalid compressed data--format violated";
}

// Inflates one member, whose magic number has been read.
class Inflater {
 public:
  explicit Inflater(Reader& in) : in_(in) {
    if (SHUNT_ZNG(inflateInit2)(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
    SHUNT_ZNG(inflateGetHeader)(&stream_, &header_);
    Feed(stream_, kMagic);
    Offer(stream_, buffer_);
    SHUNT_ZNG(inflate)(&stream_, Z_BLOCK);
  }
  ~Inflater() { SHUNT_ZNG(inflateEnd)(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  // None at the end of the member, or after a fault.
  std::string_view Next() {
    Offer(stream_, buffer_);
    while (!ended_ && fault_.empty() && stream_.avail_out == buffer_.size()) Step();
    return Filled(stream_, buffer_);
  }
  std::string_view fault() const { return fault_; }

  void AddTo(GzipOutcome& outcome) const {
    if (outcome.packed == 0) {
      outcome.label = {name_.substr(0, name_.find('\0')), static_cast<std::uint32_t>(header_.time)};
      outcome.overhead = header_size_ + kTrailerSize;
    }
    outcome.fault = fault_;
    outcome.plain += stream_.total_out;
    outcome.packed += stream_.total_in;
    outcome.crc = static_cast<std::uint32_t>(stream_.adler);
  }

 private:
  void Step() {
    CheckBudget();
    const std::string_view piece = in_.Peek().substr(0, kBufferSize);
    Feed(stream_, piece);
    const int status = SHUNT_ZNG(inflate)(&stream_, header_size_ == 0 ? Z_BLOCK : Z_NO_FLUSH);
    in_.Consume(piece.size() - stream_.avail_in);
    if (header_size_ == 0 && header_.done == 1) header_size_ = stream_.total_in;
    ended_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR && piece.empty()) fault_ = "unexpected end of file";
    if (status != Z_OK && status != Z_BUF_ERROR && !ended_) fault_ = FaultOf(stream_);
  }

  Reader& in_;
  zng_stream stream_{};
  std::string name_ = std::string(kLongestName, '\0');
  zng_gz_header header_{.name = BytesOf(name_), .name_max = kLongestName - 1};
  std::string buffer_ = std::string(kBufferSize, '\0');
  std::uint64_t header_size_ = 0;
  std::string_view fault_;
  bool ended_ = false;
};

class InflatedStream final : public PulledStream {
 public:
  InflatedStream(StreamPtr stream, bool passes_other_data)
      : in_(std::move(stream)), passes_other_data_(passes_other_data) {}

 private:
  Chunk Pull() override {
    while (!ended_) {
      if (member_) {
        const std::string_view bytes = member_->Next();
        if (!bytes.empty()) return Chunk::Own(std::string(bytes));
        if (!member_->fault().empty()) ThrowReadError({std::string(member_->fault()), EIO});
      }
      const std::string_view start = in_.NextBytes(kMagic.size());
      ended_ = start != kMagic;
      if (ended_ && passes_other_data_) return Chunk::Own(std::string(start));
      member_.emplace(in_);
    }
    return passes_other_data_ ? in_.Take() : Chunk{};
  }

  Reader in_;
  const bool passes_other_data_;
  std::optional<Inflater> member_;
  bool ended_ = false;
};

// Tapes pad a file with NULs.
bool IsPadding(std::string_view start, Reader& in) {
  for (std::string_view piece = start; !piece.empty(); piece = NextPiece(in)) {
    if (piece.find_first_not_of('\0') != std::string_view::npos) return false;
  }
  return true;
}

}  // namespace

GzipOutcome Decompress(Reader& in, Output* out, bool passes_other_data) {
  GzipOutcome outcome;
  std::string_view start;
  while (outcome.fault.empty() && (start = in.NextBytes(kMagic.size())) == kMagic) {
    Inflater member(in);
    for (std::string_view bytes; !(bytes = member.Next()).empty();) {
      if (out != nullptr) out->Write(bytes);
    }
    member.AddTo(outcome);
  }
  if (!outcome.fault.empty()) {
    outcome.end = End::kFault;
  } else if (passes_other_data) {
    for (; !start.empty() && out != nullptr; start = NextPiece(in)) out->Write(start);
  } else if (outcome.packed != 0) {
    if (!IsPadding(start, in)) outcome.end = End::kGarbage;
  } else if (start.size() < kMagic.size()) {
    outcome = {End::kFault, "unexpected end of file"};
  } else {
    outcome = {End::kNotGzip, "not in gzip format"};
  }
  return outcome;
}

StreamPtr Decompressing(StreamPtr stream, bool passes_other_data) {
  return std::make_shared<InflatedStream>(std::move(stream), passes_other_data);
}

bool StartsAsGzip(Stream& stream) {
  // A pipe may offer a single byte. No other compression or likely name starts with this one.
  return Reader(stream).Peek().starts_with(kMagic.front());
}

}  // namespace shunt::commands
