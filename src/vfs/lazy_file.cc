#include "vfs/lazy_file.h"

#include <mutex>
#include <optional>

#include "vfs/file_stream.h"

namespace shunt {
namespace {

class LazyFile final : public Stream {
 public:
  LazyFile(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode)
      : directory_(std::move(directory)), name_(std::move(name)), mode_(mode) {}

  Chunk Read(std::size_t most, int delimiter) override {
    const Expected<StreamPtr>& file = Opened();
    if (!file) ThrowReadError(file.error());
    return (*file)->Read(most, delimiter);
  }
  void Unread(Chunk rest) override {
    if (!rest.bytes.empty()) (*Opened())->Unread(std::move(rest));
  }
  bool is_local_file() const override { return true; }
  std::function<Chunk()> ReadLater() override {
    const Expected<StreamPtr>& file = Opened();
    return file ? (*file)->ReadLater() : nullptr;
  }
  Expected<std::uint64_t> Seek(std::int64_t offset, Whence whence) override {
    const Expected<StreamPtr>& file = Opened();
    return file ? (*file)->Seek(offset, whence) : std::unexpected(file.error());
  }
  FileInfo Info() override {
    const Expected<StreamPtr>& file = Opened();
    return file ? (*file)->Info() : FileInfo();
  }

 private:
  const Expected<StreamPtr>& Opened() {
    const std::lock_guard lock(mutex_);
    if (!file_) file_ = OpenAndCopyIfSmall(*directory_, name_, mode_);
    return *file_;
  }

  const std::shared_ptr<BackendDirectory> directory_;
  const std::string name_;
  const OpenMode mode_;
  std::mutex mutex_;
  std::optional<Expected<StreamPtr>> file_;
};

}  // namespace

Expected<StreamPtr> OpenAndCopyIfSmall(BackendDirectory& directory, std::string_view name,
                                       OpenMode mode) try {
  constexpr std::uint64_t kLargestCopied = 16 << 10;
  StreamPtr file = SHUNT_TRY(directory.OpenToRead(name, mode));
  const FileInfo info = file->Info();
  if (info.size > kLargestCopied || file->is_in_memory()) return file;
  Chunk bytes = file->Read(Stream::kAnySize, Stream::kNoDelimiter);
  if (file->Read(1, Stream::kNoDelimiter).bytes.empty()) return OpenCopy(info, std::move(bytes));
  SHUNT_TRY(file->Seek(0, Stream::Whence::kStart));
  return file;
} catch (const StreamError& failure) {
  return std::unexpected(failure.error);
}

StreamPtr OpenLazily(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode) {
  return std::make_shared<LazyFile>(std::move(directory), std::move(name), mode);
}

}  // namespace shunt
