#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/stream.h"
#include "vfs/ram/storage.h"

namespace shunt {

// A chunk of zeros that needs no memory of its own.
Chunk Zeros(std::size_t most);

// A piece of a file that is still in a store. Pieces with the same `store` and `id` are equal.
struct StoredPiece {
  const void* store;
  std::int64_t id;
  std::size_t size;
  // Any thread may call it. It gives `size` bytes, or throws a Stop.
  std::function<std::string()> load;
};

// The bytes of a file in RAM, in pages that readers borrow and that copies share. Bytes that
// another owner can see never change. Holes take no room, and a copy costs one pointer.
// One thread uses each copy at a time.
class FileData {
 public:
  static constexpr std::size_t kPageSize = 256 << 10;

  std::uint64_t size() const { return size_; }
  // What it has taken from storage.
  std::size_t stored() const { return stored_; }

  // Some bytes from `offset`; none at the end.
  Chunk Read(std::uint64_t offset) const;
  std::string ReadAll() const;
  // At the storage limit, the pages that were written before it stay.
  void Write(std::uint64_t offset, std::string_view bytes, StorageShare& storage);
  void Resize(std::uint64_t size, StorageShare& storage);
  // It is loaded when it is first needed. False unless it starts a page that holds nothing yet.
  bool AddStored(std::uint64_t offset, StoredPiece piece, StorageShare& storage);

  // Names each piece that differs from `before` by its offset. One that is gone has no bytes.
  void CompareWith(const FileData& before,
                   const std::function<void(std::uint64_t, std::string_view)>& visit) const;

 private:
  struct Page;

  // The start of one page-sized stretch of the file. The rest of the stretch is zeros.
  struct Extent {
    std::uint64_t index = 0;
    std::size_t size = 0;
    std::shared_ptr<Page> page;
  };

  void WriteInPage(std::uint64_t index, std::size_t start, std::string_view bytes,
                   StorageShare& storage);

  std::shared_ptr<std::vector<Extent>> extents_;  // By index.
  std::uint64_t size_ = 0;
  std::size_t stored_ = 0;
};

}  // namespace shunt
