#include "vfs/ram/file_data.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "base/huge_pages.h"
#include "vfs/ram/copy_on_write.h"
#include "vfs/ram/page_pool.h"

namespace shunt {
namespace {

// The bookkeeping of a page, so that scattered single bytes cannot pass the limit unseen.
constexpr std::size_t kPageOverhead = 96;

}  // namespace

struct FileData::Page {
  // A small file must not make the process hold a whole slab.
  Page(std::size_t size, bool is_in_large_file)
      : capacity(size),
        is_pooled_(is_in_large_file && size == kPooledPageSize),
        bytes_(is_pooled_ ? TakePooledPage() : new char[size]) {}
  explicit Page(StoredPiece piece)
      : capacity(piece.size),
        filled(piece.size),
        stored(std::make_unique<const StoredPiece>(std::move(piece))) {}
  ~Page() { is_pooled_ ? GiveBackPooledPage(bytes_) : delete[] bytes_.load(); }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  std::size_t cost() const { return capacity + kPageOverhead; }

  char* bytes() {
    char* const present = bytes_.load(std::memory_order_acquire);
    return present != nullptr ? present : Load();
  }

  bool IsSameAs(const Page& other) const {
    return this == &other ||
           (stored != nullptr && other.stored != nullptr && stored->store == other.stored->store &&
            stored->id == other.stored->id);
  }

  const std::size_t capacity;
  // No owner sees beyond this, so the one that moves it may append while others read.
  std::atomic<std::size_t> filled{0};
  const std::unique_ptr<const StoredPiece> stored;  // If set, the bytes never change.

 private:
  // With no lock, since the store may be waiting for this very page.
  char* Load() {
    const std::string text = stored->load();
    auto loaded = std::make_unique_for_overwrite<char[]>(capacity);
    text.copy(loaded.get(), capacity);
    char* other = nullptr;
    return bytes_.compare_exchange_strong(other, loaded.get()) ? loaded.release() : other;
  }

  const bool is_pooled_ = false;
  std::atomic<char*> bytes_{nullptr};
};

Chunk Zeros(std::size_t most) {
  static constexpr std::array<char, 64 << 10> kZeros{};
  const std::string_view bytes(kZeros.data(), std::min(most, kZeros.size()));
  // An owner that owns nothing, as a chunk with none would be copied when it is forwarded.
  return {bytes, std::shared_ptr<const void>(std::shared_ptr<const void>(), bytes.data())};
}

Chunk FileData::Read(std::uint64_t offset) const {
  if (offset >= size_) return {};
  const std::uint64_t index = offset / kPageSize;
  const std::size_t start = offset % kPageSize;
  if (extents_ != nullptr) {
    const auto extent = std::ranges::lower_bound(*extents_, index, {}, &Extent::index);
    if (extent != extents_->end() && extent->index == index && start < extent->size) {
      return {{extent->page->bytes() + start, extent->size - start}, extent->page};
    }
  }
  return Zeros(std::min<std::uint64_t>(size_ - offset, kPageSize - start));
}

std::string FileData::ReadAll() const {
  std::string bytes;
  while (bytes.size() < size_) bytes += Read(bytes.size()).bytes;
  return bytes;
}

void FileData::Write(std::uint64_t offset, std::string_view bytes, StorageShare& storage) {
  while (!bytes.empty()) {
    const std::size_t start = offset % kPageSize;
    const std::string_view part = bytes.substr(0, kPageSize - start);
    WriteInPage(offset / kPageSize, start, part, storage);
    offset += part.size();
    bytes.remove_prefix(part.size());
    size_ = std::max(size_, offset);
  }
}

void FileData::WriteInPage(std::uint64_t index, std::size_t start, std::string_view bytes,
                           StorageShare& storage) {
  std::vector<Extent>& extents = Unshare(extents_);
  auto extent = std::ranges::lower_bound(extents, index, {}, &Extent::index);
  const std::size_t end = start + bytes.size();
  const auto new_page = [&](std::size_t capacity, std::size_t old_cost) {
    storage.Take(capacity + kPageOverhead - old_cost);
    stored_ += capacity + kPageOverhead - old_cost;
    return std::make_shared<Page>(capacity, /*is_in_large_file=*/stored_ > kHugePage / 2);
  };

  if (extent == extents.end() || extent->index != index) {
    // A file that has filled a page is likely to fill the next.
    const bool continues = index > 0 && start == 0 && size_ == index * kPageSize;
    extent = extents.insert(extent, {index, 0, new_page(continues ? kPageSize : end, 0)});
  }
  const std::size_t size = std::max(extent->size, end);
  Page& page = *extent->page;
  std::size_t filled = extent->size;
  const bool in_place = end <= page.capacity && page.stored == nullptr &&
                        ((start >= filled && page.filled.compare_exchange_strong(filled, size)) ||
                         IsSoleOwner(extent->page));
  if (!in_place) {
    const std::size_t capacity =
        end <= page.capacity ? page.capacity : std::clamp(page.capacity * 2, end, kPageSize);
    const char* const old = page.bytes();
    std::shared_ptr<Page> copy = new_page(capacity, page.cost());
    std::memcpy(copy->bytes(), old, extent->size);
    extent->page = std::move(copy);
  }
  char* const target = extent->page->bytes();
  if (start > extent->size) std::memset(target + extent->size, 0, start - extent->size);
  std::memcpy(target + start, bytes.data(), bytes.size());
  extent->page->filled = size;
  extent->size = size;
}

bool FileData::AddStored(std::uint64_t offset, StoredPiece piece, StorageShare& storage) {
  std::vector<Extent>& extents = Unshare(extents_);
  const std::uint64_t index = offset / kPageSize;
  const auto place = std::ranges::lower_bound(extents, index, {}, &Extent::index);
  if (offset % kPageSize != 0 || piece.size > kPageSize ||
      (place != extents.end() && place->index == index))
    return false;
  auto page = std::make_shared<Page>(std::move(piece));
  storage.Take(page->cost());
  stored_ += page->cost();
  extents.insert(place, {index, page->capacity, page});
  return true;
}

void FileData::CompareWith(
    const FileData& before,
    const std::function<void(std::uint64_t, std::string_view)>& visit) const {
  if (extents_ == before.extents_) return;
  const auto all = [](const FileData& data) {
    return data.extents_ != nullptr ? std::span<const Extent>(*data.extents_)
                                    : std::span<const Extent>();
  };
  const auto find = [](std::span<const Extent> extents, std::uint64_t index) {
    const auto extent = std::ranges::lower_bound(extents, index, {}, &Extent::index);
    return extent != extents.end() && extent->index == index ? &*extent : nullptr;
  };
  for (const Extent& old : all(before)) {
    if (find(all(*this), old.index) == nullptr) visit(old.index * kPageSize, {});
  }
  for (const Extent& now : all(*this)) {
    const Extent* old = find(all(before), now.index);
    if (old == nullptr || !old->page->IsSameAs(*now.page) || old->size != now.size)
      visit(now.index * kPageSize, {now.page->bytes(), now.size});
  }
}

void FileData::Resize(std::uint64_t size, StorageShare& storage) {
  if (size == 0) {
    storage.Give(stored_);
    *this = {};
    return;
  }
  if (size < size_ && extents_ != nullptr) {
    std::vector<Extent>& extents = Unshare(extents_);
    while (!extents.empty() && extents.back().index * kPageSize >= size) {
      storage.Give(extents.back().page->cost());
      stored_ -= extents.back().page->cost();
      extents.pop_back();
    }
    if (!extents.empty()) {
      Extent& last = extents.back();
      last.size = std::min<std::uint64_t>(last.size, size - last.index * kPageSize);
    }
  }
  size_ = size;
}

}  // namespace shunt
