#include "vfs/lazy_file.h"

#include <mutex>
#include <optional>

namespace shunt {
namespace {

class LazyFile final : public Stream {
 public:
  LazyFile(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode)
      : directory_(std::move(directory)), name_(std::move(name)), mode_(mode) {}

  Expected<StreamPtr> Open() const { return directory_->OpenToRead(name_, mode_); }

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
    if (!file_) file_ = Open();
    return *file_;
  }

  const std::shared_ptr<BackendDirectory> directory_;
  const std::string name_;
  const OpenMode mode_;
  std::mutex mutex_;
  std::optional<Expected<StreamPtr>> file_;
};

}  // namespace

StreamPtr OpenApart(const Stream& stream) {
  const auto* const lazy = dynamic_cast<const LazyFile*>(&stream);
  return lazy != nullptr ? lazy->Open().value_or(nullptr) : nullptr;
}

StreamPtr OpenLazily(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode) {
  return std::make_shared<LazyFile>(std::move(directory), std::move(name), mode);
}

}  // namespace shunt
