#include "base/io/pipe.h"

#include <bit>
#include <cstring>
#include <vector>

#include "base/tasks/charge.h"
#include "base/tasks/wait.h"

namespace shunt {
namespace {

constexpr std::size_t kCapacity = 512 << 10;
// Blocks start small, so that a short line does not pay for a buffer that it never fills.
constexpr std::size_t kSmallestBlock = 256;
constexpr std::size_t kLargestBlock = 64 << 10;
// Below this size, copying a chunk is cheaper than keeping its owner's whole block alive.
constexpr std::size_t kWorthForwarding = 32 << 10;

class Channel {
 public:
  Chunk Read(std::size_t most, int delimiter) {
    CheckBudget();
    std::unique_lock lock(mutex_);
    if (!IsReadable()) LetWritesGather(lock);
    readable_.Wait(lock, [this] { return IsReadable(); });
    if (queue_.empty()) return {};
    Chunk taken = queue_.front().TakeFront(most, delimiter);
    if (queue_.front().bytes.empty()) queue_.erase(queue_.begin());
    size_ -= taken.bytes.size();
    if (HasDrained()) drained_.NotifyAll();
    return taken;
  }

  void Unread(Chunk rest) {
    if (rest.bytes.empty()) return;
    const std::lock_guard lock(mutex_);
    size_ += rest.bytes.size();
    queue_.insert(queue_.begin(), std::move(rest));
    readable_.NotifyAll();
  }

  bool WaitReadable(Deadline until) {
    std::unique_lock lock(mutex_);
    return readable_.Wait(lock, [this] { return IsReadable(); }, until);
  }

  void Write(std::string_view bytes) {
    if (bytes.empty()) LockWithRoom();  // This is how `tail -f` learns that its reader has gone.
    // The writer holds them for as long as the reader likes.
    if (bytes.size() > kCapacity) SetMemoryAside(bytes.size());
    while (!bytes.empty()) {
      const std::unique_lock lock = LockWithRoom();
      const std::string_view part = bytes.substr(0, kLargestBlock);
      ChargeFor(part.size());
      Copy(part);
      bytes.remove_prefix(part.size());
      NoteWrite(part.size());
    }
  }

  void Forward(Chunk chunk) {
    if (chunk.bytes.empty()) return;
    if (chunk.bytes.size() < kWorthForwarding || chunk.owner == nullptr) return Write(chunk.bytes);
    while (!chunk.bytes.empty()) {
      const std::unique_lock lock = LockWithRoom();
      ChargeFor(chunk.bytes.size());
      queue_.push_back(chunk.TakeFront(kCapacity, Stream::kNoDelimiter));
      NoteWrite(queue_.back().bytes.size());
    }
  }

  void CloseReadEnd() {
    const std::lock_guard lock(mutex_);
    has_reader_ = false;
    queue_.clear();
    drained_.NotifyAll();
  }

  void CloseWriteEnd() {
    const std::lock_guard lock(mutex_);
    has_writer_ = false;
    gathered_.NotifyAll();
    readable_.NotifyAll();
  }

 private:
  bool IsReadable() const { return !queue_.empty() || !has_writer_; }
  // A blocked writer sleeps until half is free, so it is not woken for every line that is read.
  bool HasDrained() const { return size_ <= kCapacity / 2 || !has_reader_; }

  bool HasGathered() const { return size_ >= kWorthForwarding || !has_writer_; }

  void NoteWrite(std::size_t size) {
    size_ += size;
    ++writes_;
    readable_.NotifyAll();
    if (HasGathered()) gathered_.NotifyAll();
  }

  // To wake the reader costs a writer more than a short write does. So one that has often waited
  // naps instead, for as long as several writes come meanwhile: in a dialogue, they do not.
  void LetWritesGather(std::unique_lock<std::mutex>& lock) {
    constexpr std::chrono::microseconds kNap{200};
    constexpr std::size_t kMostWaitsBeforeNap = 4096;
    if (++waits_ < waits_before_nap_) return;
    writes_ = 0;
    gathered_.Wait(lock, [this] { return HasGathered(); }, After(kNap));
    if (writes_ > 2) return;
    waits_ = 0;
    waits_before_nap_ = std::min(2 * waits_before_nap_, kMostWaitsBeforeNap);
  }

  std::unique_lock<std::mutex> LockWithRoom() {
    CheckBudget();
    std::unique_lock lock(mutex_);
    if (size_ >= kCapacity) drained_.Wait(lock, [this] { return HasDrained(); });
    if (!has_reader_) throw BrokenPipe();
    return lock;
  }

  // It keeps the most that it has needed, so that most writes touch nothing shared.
  void ChargeFor(std::size_t more) {
    constexpr std::size_t kNegligible = 1 << 10;
    const std::size_t size = std::min(size_ + more, kCapacity);
    if (size > kNegligible && 2 * size > charge_.amount()) charge_.Set(2 * std::bit_ceil(size));
  }

  // Readers only ever see the filled part of a block, so the rest can be written while they look.
  void Copy(std::string_view bytes) {
    if (bytes.size() > block_size_ - block_used_) {
      block_size_ =
          std::max(bytes.size(), std::clamp(block_size_ * 4, kSmallestBlock, kLargestBlock));
      block_ = std::make_shared_for_overwrite<char[]>(block_size_);
      block_used_ = 0;
    }
    char* const start = block_.get() + block_used_;
    std::memcpy(start, bytes.data(), bytes.size());
    block_used_ += bytes.size();
    if (!queue_.empty()) {
      Chunk& last = queue_.back();
      if (last.owner == block_ && last.bytes.data() + last.bytes.size() == start) {
        last.bytes = {last.bytes.data(), last.bytes.size() + bytes.size()};
        return;
      }
    }
    queue_.push_back({{start, bytes.size()}, block_});
  }

  std::mutex mutex_;
  Condition readable_;
  Condition gathered_;
  Condition drained_;
  std::size_t writes_ = 0;  // Since the last nap began.
  std::size_t waits_ = 0;
  std::size_t waits_before_nap_ = 16;
  std::vector<Chunk> queue_;
  std::size_t size_ = 0;
  std::shared_ptr<char[]> block_;
  std::size_t block_size_ = 0;
  std::size_t block_used_ = 0;
  Charge charge_{Resource::kOverhead};
  bool has_reader_ = true;
  bool has_writer_ = true;
};

class ReadEnd final : public Stream {
 public:
  explicit ReadEnd(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  ~ReadEnd() override { channel_->CloseReadEnd(); }

  Chunk Read(std::size_t most, int delimiter) override { return channel_->Read(most, delimiter); }
  void Unread(Chunk rest) override { channel_->Unread(std::move(rest)); }
  bool WaitReadable(Deadline until) override { return channel_->WaitReadable(until); }

 private:
  std::shared_ptr<Channel> channel_;
};

class WriteEnd final : public Stream {
 public:
  WriteEnd(std::shared_ptr<Channel> channel, Handing handing)
      : channel_(std::move(channel)), handing_(handing) {}
  ~WriteEnd() override { channel_->CloseWriteEnd(); }

  void Write(std::string_view bytes) override { channel_->Write(bytes); }
  void Forward(const Chunk& chunk) override { channel_->Forward(chunk); }
  bool wants_output_early() const override { return handing_ == Handing::kEarly; }

 private:
  std::shared_ptr<Channel> channel_;
  const Handing handing_;
};

}  // namespace

Pipe MakePipe(Handing handing) {
  auto channel = std::make_shared<Channel>();
  return {std::make_shared<ReadEnd>(channel), std::make_shared<WriteEnd>(channel, handing)};
}

}  // namespace shunt
