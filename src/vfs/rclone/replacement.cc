#include "vfs/rclone/replacement.h"

#include <filesystem>
#include <fstream>

#include "base/io/scratch_folder.h"
#include "base/random_id.h"
#include "base/scope_exit.h"
#include "base/tasks/cleanup.h"
#include "base/text/path.h"

namespace shunt::rclone {
namespace {

Expected<void> Transfer(Daemon& daemon, std::string_view method, const Place& from,
                        const std::string& to) {
  // Or a file with the same size and time would count as sent.
  SHUNT_TRY(daemon.Call(method, {{"srcFs", from.fs},
                                 {"srcRemote", from.path},
                                 {"dstFs", kRoot},
                                 {"dstRemote", to},
                                 {"_config", {{"IgnoreTimes", true}}}}));
  return {};
}

Expected<void> Move(Daemon& daemon, const std::string& from, const std::string& to) {
  return Transfer(daemon, "operations/movefile", {kRoot, from}, to);
}

Expected<Json> CallOn(Daemon& daemon, std::string_view method, const std::string& path) {
  return daemon.Call(method, {{"fs", kRoot}, {"remote", path}});
}

// It ends as `path` does, since a store may take the content type from that.
std::string NameBeside(std::string_view path, std::string_view role) {
  constexpr std::size_t kLongestEnd = 100;
  std::string_view name = BaseName(path);
  if (name.size() > kLongestEnd) name = "file";
  return JoinPath(store::ParentOf(path), fmt::format(".shunt-{}-{}-{}", role, RandomHex(4), name));
}

class SpooledUpload final : public store::Upload {
 public:
  using Send = std::function<Expected<std::string>(const Place&)>;

  SpooledUpload(std::shared_ptr<DiskAccount> disk, Send send)
      : disk_(std::move(disk)), send_(std::move(send)) {}
  ~SpooledUpload() override { disk_->Give(size_); }
  SpooledUpload(const SpooledUpload&) = delete;
  SpooledUpload& operator=(const SpooledUpload&) = delete;

  std::size_t part_size() const override { return 8 << 20; }

  Expected<void> SendPart(std::string_view bytes) override {
    if (!folder_) folder_.emplace(SHUNT_TRY(ScratchFolder::Make("shunt-upload")));
    if (!disk_->TryTake(bytes.size())) ExceedLimit(Limit::kDisk);
    std::fstream file(folder_->path() + "/file",
                      size_ == 0 ? std::ios::out : std::ios::in | std::ios::out);
    file.seekp(static_cast<std::streamoff>(std::exchange(size_, size_ + bytes.size())));
    if (file.write(bytes.data(), std::ssize(bytes)).flush()) return {};
    return Fail(ENOSPC, "The host's temporary folder cannot hold the file");
  }

  Expected<std::string> Finish(std::string_view rest) override {
    const std::uint64_t before = size_;
    // After a Stop, it may be called again with the same bytes.
    const ScopeExit rewind([&] { disk_->Give(std::exchange(size_, before) - before); });
    SHUNT_TRY(SendPart(rest));
    std::error_code ignored;
    std::filesystem::resize_file(folder_->path() + "/file", size_, ignored);
    return send_({"/", folder_->path().substr(1) + "/file"});
  }

 private:
  const std::shared_ptr<DiskAccount> disk_;
  const Send send_;
  std::optional<ScratchFolder> folder_;
  std::uint64_t size_ = 0;
};

}  // namespace

Expected<void> Replace(Daemon& daemon, store::ObjectStore& store, const Place& source,
                       const store::Target& target, bool is_atomic) {
  const std::string& path = target.path;
  if (is_atomic) return Transfer(daemon, "operations/copyfile", source, path);
  const std::string draft = NameBeside(path, "new");
  const std::string old = NameBeside(path, "old");
  bool is_aside = false;
  bool is_placed = false;
  const ScopeExit undo([&] {
    if (is_placed) return;
    RunCleanup([&] {
      const Expected<Json> now = is_aside ? CallOn(daemon, "operations/stat", path) : Fail(EEXIST);
      if (now && now->value("item", Json()).is_null()) std::ignore = Move(daemon, old, path);
      std::ignore = CallOn(daemon, "operations/deletefile", draft);
    });
  });
  SHUNT_TRY(Transfer(daemon, "operations/copyfile", source, draft));
  SHUNT_TRY(CheckCondition(store, target));
  is_aside = target.replaces.has_value();
  if (is_aside) SHUNT_TRY(Move(daemon, path, old));
  if (const Expected<void> moved = Move(daemon, draft, path); !moved) {
    const std::string advice =
        fmt::format(" (if the old file is missing, it is {})", BaseName(old));
    return Fail(moved.error().code, moved.error().Message() + (is_aside ? advice : ""));
  }
  is_placed = true;
  if (is_aside && !CallOn(daemon, "operations/deletefile", old))
    store::Notify(fmt::format("the old version of {} is left behind as {}", path, BaseName(old)));
  return {};
}

std::unique_ptr<store::Upload> Spool(std::shared_ptr<DiskAccount> disk, SpooledUpload::Send send) {
  return std::make_unique<SpooledUpload>(std::move(disk), std::move(send));
}

}  // namespace shunt::rclone
