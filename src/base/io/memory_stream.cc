#include "base/io/memory_stream.h"

#include "base/io/reader.h"

namespace shunt {
namespace {

class TextSource final : public PulledStream {
 public:
  explicit TextSource(Chunk chunk) : charge_(chunk.bytes.size()), rest_(std::move(chunk)) {}

  std::size_t size() const { return charge_.bytes(); }

 private:
  // In pieces, so that readers check the budget as they go.
  Chunk Pull() override { return rest_.TakeFront(1 << 20, kNoDelimiter); }

  MemoryCharge charge_;
  Chunk rest_;
};

}  // namespace

StreamPtr MakeTextSource(std::string bytes) {
  return MakeChunkSource(Chunk::Own(std::move(bytes)));
}

StreamPtr MakeChunkSource(Chunk chunk) { return std::make_shared<TextSource>(std::move(chunk)); }

std::optional<std::size_t> TextSourceSize(const Stream& stream) {
  const auto* text = dynamic_cast<const TextSource*>(&stream);
  return text != nullptr ? std::optional(text->size()) : std::nullopt;
}

Expected<std::string> ReadWhole(Stream& stream) try {
  return Reader(stream).ReadAll();
} catch (const StreamError& failure) {
  return std::unexpected(failure.error);
}

void CaptureStream::Write(std::string_view bytes) {
  CheckBudget();
  const std::lock_guard lock(mutex_);
  charge_.Add(bytes.size());
  // To grow copies all into pages that are new. Room that is not used costs nothing.
  constexpr std::size_t kLarge = 64 << 10;
  constexpr std::size_t kAmple = 4 << 20;
  if (bytes_.size() + bytes.size() > kLarge && bytes_.capacity() < kAmple) bytes_.reserve(kAmple);
  bytes_ += bytes;
}

std::string CaptureStream::Take() {
  const std::lock_guard lock(mutex_);
  charge_.Set(0);
  return std::exchange(bytes_, {});
}

bool PulledStream::TakeHeld(std::size_t most, int delimiter, Chunk& taken) {
  const std::lock_guard lock(mutex_);
  if (held_.empty()) return false;
  taken = held_.back().TakeFront(most, delimiter);
  if (held_.back().bytes.empty()) held_.pop_back();
  return true;
}

Chunk PulledStream::Read(std::size_t most, int delimiter) {
  CheckBudget();
  Chunk taken;
  if (TakeHeld(most, delimiter, taken)) return taken;
  const std::lock_guard lock(pulling_);
  if (TakeHeld(most, delimiter, taken)) return taken;
  Chunk piece = Pull();
  taken = piece.TakeFront(most, delimiter);
  Unread(std::move(piece));
  return taken;
}

void PulledStream::Unread(Chunk rest) {
  if (rest.bytes.empty()) return;
  const std::lock_guard lock(mutex_);
  held_.push_back(std::move(rest));
}

bool PulledStream::WaitReadable(Deadline until) {
  if (const std::lock_guard lock(mutex_); !held_.empty()) return true;
  return WaitPullable(until);
}

}  // namespace shunt
