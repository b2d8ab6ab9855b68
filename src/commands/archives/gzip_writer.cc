#include "commands/archives/gzip_writer.h"

#include <new>

#include "base/checksums.h"
#include "base/scope_exit.h"
#include "base/tasks/charge.h"
#include "commands/archives/deflate.h"
#include "commands/archives/zlib_ng.h"
#include "commands/bytes/pieces.h"

namespace shunt::commands {
namespace {

constexpr std::size_t kPackedTogether = 256 << 10;
constexpr std::size_t kWindowSize = 32 << 10;

std::string LittleEndian(std::uint32_t number) {
  std::string bytes;
  for (; bytes.size() < sizeof number; number >>= 8) bytes += static_cast<char>(number);
  return bytes;
}

const std::uint8_t* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// It ends on a byte, so that the next block can simply follow.
std::string DeflateBlock(std::string_view history, std::string_view bytes, int level,
                         bool is_last) {
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kBetweenChecks = 16 << 10;
  constexpr std::size_t kFlushSize = 16;
  zng_stream stream{};
  if (SHUNT_ZNG(deflateInit2)(&stream, level, Z_DEFLATED, -MAX_WBITS, kMemoryLevel,
                              Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const ScopeExit end([&] { SHUNT_ZNG(deflateEnd)(&stream); });
  SHUNT_ZNG(deflateSetDictionary)(&stream, Unsigned(history), history.size());
  std::string packed(SHUNT_ZNG(deflateBound)(&stream, bytes.size()) + kFlushSize, '\0');
  stream.next_out = reinterpret_cast<std::uint8_t*>(packed.data());
  stream.avail_out = packed.size();
  do {
    CheckBudget();
    stream.next_in = Unsigned(bytes);
    stream.avail_in = std::min(bytes.size(), kBetweenChecks);
    bytes.remove_prefix(stream.avail_in);
    SHUNT_ZNG(deflate)(&stream, !bytes.empty() ? Z_NO_FLUSH : is_last ? Z_FINISH : Z_SYNC_FLUSH);
    if (stream.avail_out == 0) Die("the compressed data is larger than its bound");
  } while (!bytes.empty());
  packed.resize(packed.size() - stream.avail_out);
  return packed;
}

}  // namespace

GzipWriter::GzipWriter(Output& out, int level, const GzipLabel& label)
    : out_(out), level_(level), header_("\x1f\x8b\x08") {
  constexpr char kHasName = 8;
  constexpr char kUnix = 3;
  header_ += label.name.empty() ? '\0' : kHasName;
  header_ += LittleEndian(label.modified);
  header_ += level == 9 ? '\2' : level == 1 ? '\4' : '\0';
  header_ += kUnix;
  if (!label.name.empty()) header_.append(label.name) += '\0';
  outcome_.overhead = header_.size() + 2 * sizeof(std::uint32_t);
}

void GzipWriter::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (pending_.size() == history_ + kPackedTogether) Submit(/*is_last=*/false);
    const std::string_view part = bytes.substr(0, history_ + kPackedTogether - pending_.size());
    pending_ += part;
    bytes.remove_prefix(part.size());
  }
}

void GzipWriter::Submit(bool is_last) {
  std::string next;
  next.reserve(is_last ? 0 : kWindowSize + kPackedTogether);
  if (!is_last) next.assign(pending_, pending_.size() - kWindowSize);
  if (!queue_) queue_.emplace();
  queue_->Add(
      [this, is_last, text = std::exchange(pending_, std::move(next)),
       start = std::exchange(history_, kWindowSize),
       held = Charge(Resource::kOverhead, 3 * kPackedTogether)]() mutable -> WorkQueue::Sequel {
        const std::string_view bytes = std::string_view(text).substr(start);
        // zlib-ng's first level packs far worse than gzip's does.
        return [this, size = bytes.size(), crc = SHUNT_ZNG(crc32)(0, Unsigned(bytes), bytes.size()),
                packed = DeflateBlock({text.data(), start}, bytes, std::max(level_, 2), is_last),
                held = std::move(held)] {
          outcome_.crc = SHUNT_ZNG(crc32_combine)(outcome_.crc, crc, static_cast<z_off64_t>(size));
          outcome_.plain += size;
          Emit(packed);
        };
      });
  if (is_last || !WorkQueue::IsWorthwhile()) queue_->Finish();
}

void GzipWriter::Emit(std::string_view packed) {
  outcome_.packed += header_.size() + packed.size();
  out_.Write(std::exchange(header_, {}));
  out_.Write(packed);
}

GzipOutcome GzipWriter::Finish() {
  if (queue_) {
    Submit(/*is_last=*/true);
  } else {
    outcome_.crc = Crc32(pending_);
    outcome_.plain = pending_.size();
    Emit(Deflate(pending_, level_));
  }
  Emit(LittleEndian(outcome_.crc) + LittleEndian(static_cast<std::uint32_t>(outcome_.plain)));
  return outcome_;
}

GzipOutcome Compress(Reader& in, Output& out, int level, const GzipLabel& label) {
  GzipWriter writer(out, level, label);
  for (std::string_view piece; !(piece = NextPiece(in)).empty();) writer.Write(piece);
  return writer.Finish();
}

}  // namespace shunt::commands
