#include "vfs/store/streams.h"

#include <fmt/core.h>

#include <exception>

#include "vfs/file_stream.h"

namespace shunt::store {
namespace {

class SourceStream final : public FileStream {
 public:
  SourceStream(std::unique_ptr<Source> source, const FileInfo& info, OpenMode mode)
      : FileStream(mode), source_(std::move(source)), info_(info) {}

  FileInfo Describe() override { return info_; }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t /*wanted*/) override {
    return offset < source_->size() ? source_->ReadAt(offset) : Chunk();
  }

  const std::unique_ptr<Source> source_;
  const FileInfo info_;
};

class WrittenStream final : public FileStream {
 public:
  WrittenStream(std::shared_ptr<WrittenObject> written, std::string_view path, const FileInfo& info,
                OpenMode mode)
      : FileStream(mode),
        written_(std::move(written)),
        path_(path),
        info_(info),
        writes_(Changes(mode)),
        unsaved_(writes_) {
    if (writes_) written_->AddWriter();
  }

  ~WrittenStream() override {
    if (unsaved_) Settle();
    if (writes_) written_->RemoveWriter();
  }

  WrittenStream(const WrittenStream&) = delete;
  WrittenStream& operator=(const WrittenStream&) = delete;

  FileInfo Describe() override { return store::Describe(info_, written_->info()); }

  // A descriptor that stays open is committed after every line, but reports a failure once.
  Expected<void> Commit() override {
    if (!unsaved_.exchange(false)) return {};
    Expected<void> stored = written_->Commit();
    committed_ = true;
    return stored;
  }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) override {
    return written_->Read(offset, wanted);
  }

  Expected<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                  std::string_view bytes) override {
    if (offset > kLargestFile - bytes.size()) return Fail(EFBIG);
    Expected<std::uint64_t> end = written_->Write(offset, bytes);
    if (end) unsaved_ = true;
    return end;
  }

  Expected<void> SetSize(std::uint64_t size) override {
    SHUNT_TRY(written_->Resize(size));
    unsaved_ = true;
    return {};
  }

  Expected<void> SetTimes(const Attributes& /*times*/) override { return Fail(EOPNOTSUPP); }

  void Settle() {
    try {
      CheckBudgetNow();
      if (std::uncaught_exceptions() > 0) {
        Notify(fmt::format("{}: not stored, as its writer ended early", path_));
      } else if (committed_) {
        // A job and the shell that started it may end at once, each leaving this to the other.
        const Expected<void> stored = written_->Commit();
        if (!stored) Notify(fmt::format("{}: {}", path_, stored.error().Message()));
      }
    } catch (const Stop&) {
      // The line reports what stopped it.
    }
  }

  const std::shared_ptr<WrittenObject> written_;
  const std::string path_;
  const FileInfo info_;
  const bool writes_;
  std::atomic<bool> unsaved_;
  std::atomic<bool> committed_{false};
};

}  // namespace

FileInfo Describe(FileInfo identity, const ObjectInfo& object) {
  constexpr std::uint64_t kBlock = 512;
  identity.size = object.size;
  identity.blocks = (object.size + kBlock - 1) / kBlock;
  identity.accessed = identity.modified = identity.changed = object.modified;
  return identity;
}

StreamPtr OpenSource(std::unique_ptr<Source> source, const FileInfo& info, OpenMode mode) {
  return std::make_shared<SourceStream>(std::move(source), info, mode);
}

StreamPtr OpenWritten(std::shared_ptr<WrittenObject> written, std::string_view path,
                      const FileInfo& info, OpenMode mode) {
  return std::make_shared<WrittenStream>(std::move(written), path, info, mode);
}

}  // namespace shunt::store
