#include "runtime/remote/worker/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdio>
#include <ctime>

#include "base/io/unique_fd.h"
#include "runtime/remote/worker/helper.h"

namespace shunt::runtime::remote {
namespace {

using std::to_string;

constexpr std::string_view kOwnPrefix = ".shunt-sync-";

int ErrorOf(int result) { return result == 0 ? 0 : errno; }

std::string ParentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

// Returns the first error. With no file, the content is dropped.
int ReceiveContent(int file) {
  int error = 0;
  while (const std::optional<Message> piece = Receive()) {
    if (piece->kind != Kind::kContent) return EPROTO;
    if (piece->payload.empty()) return error;
    if (file >= 0 && error == 0 && !WriteAll(file, piece->payload)) error = errno;
  }
  return EPIPE;
}

int WriteDraft(const Entry& entry, const std::string& draft) {
  if (entry.type == Entry::Type::kLink)
    return ErrorOf(symlink(entry.target.c_str(), draft.c_str()));
  const UniqueFd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600));
  const int open_error = file ? 0 : errno;
  const int error = ReceiveContent(file.get());
  if (open_error != 0 || error != 0) return open_error != 0 ? open_error : error;
  const timespec modified{entry.seconds, entry.nanoseconds};
  const std::array times{modified, modified};
  if (fchmod(file.get(), entry.mode) != 0) return errno;
  return ErrorOf(futimens(file.get(), times.data()));
}

// Its owner can always write in it, or it could not be kept up to date.
int StoreDirectory(const Entry& entry) {
  const char* const path = entry.path.c_str();
  const mode_t mode = entry.mode | S_IRWXU;
  struct stat status{};
  if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
    unlink(path);
    if (mkdir(path, mode) != 0) return errno;
  } else if ((status.st_mode & ACCESSPERMS) == mode || status.st_uid != geteuid()) {
    return 0;
  }
  return ErrorOf(chmod(path, mode));
}

}  // namespace

std::string StampOf(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  if (S_ISDIR(status.st_mode)) return 'd' + to_string(status.st_mode);
  if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) return {};
  std::string stamp = to_string(status.st_mode) + ' ' + to_string(status.st_ino);
  for (const std::int64_t part : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                  status.st_ctim.tv_sec, status.st_ctim.tv_nsec}) {
    stamp += ' ' + to_string(part);
  }
  return stamp;
}

void Survey::Add(const std::string& folder) {
  for (std::vector pending{folder}; !pending.empty();) {
    const std::string directory = std::move(pending.back());
    pending.pop_back();
    DIR* const listing = opendir(directory.c_str());
    if (listing == nullptr) {
      if (errno != ENOENT) unreadable[directory] = errno;
      continue;
    }
    while (const dirent* entry = readdir(listing)) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == ".." || name.starts_with(kOwnPrefix)) continue;
      const std::string path = directory + '/' + entry->d_name;
      errno = 0;
      std::string stamp = StampOf(path);
      if (stamp.empty() && errno != 0 && errno != ENOENT) unreadable[directory] = errno;
      if (stamp.starts_with('d')) pending.push_back(path);
      if (!stamp.empty()) stamps[path] = std::move(stamp);
    }
    closedir(listing);
  }
}

bool Survey::IsUnseen(const std::string& path) const {
  return std::ranges::any_of(unreadable,
                             [&](const auto& one) { return path.starts_with(one.first + '/'); });
}

void AwaitNextTick() {
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  nanosleep(&tick, nullptr);
}

int MakeDirectories(const std::string& path) {
  struct stat status{};
  if (path.empty()) return 0;
  if (stat(path.c_str(), &status) == 0) return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
  if (const int error = MakeDirectories(ParentOf(path))) return error;
  return ErrorOf(mkdir(path.c_str(), 0777));
}

int RemoveEntry(const std::string& path) {
  // A directory stays for as long as it holds files that are not ours.
  return remove(path.c_str()) == 0 || errno == ENOENT || errno == ENOTEMPTY ? 0 : errno;
}

int StoreEntry(const Entry& entry) {
  if (entry.type == Entry::Type::kDirectory) return StoreDirectory(entry);
  const std::string draft =
      ParentOf(entry.path) + '/' + std::string(kOwnPrefix) + to_string(getpid());
  unlink(draft.c_str());
  int error = WriteDraft(entry, draft);
  if (error == 0) {
    rmdir(entry.path.c_str());
    error = ErrorOf(rename(draft.c_str(), entry.path.c_str()));
  }
  if (error != 0) unlink(draft.c_str());
  return error;
}

void SkipContent(const Entry& entry) {
  if (entry.type == Entry::Type::kFile) ReceiveContent(-1);
}

int SendEntry(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return errno;
  Entry entry{.path = path,
              .mode = status.st_mode & ACCESSPERMS,
              .seconds = status.st_mtim.tv_sec,
              .nanoseconds = static_cast<std::int32_t>(status.st_mtim.tv_nsec)};
  std::array<char, kLargestPayload> buffer;
  if (!S_ISREG(status.st_mode)) {
    entry.type = S_ISDIR(status.st_mode) ? Entry::Type::kDirectory : Entry::Type::kLink;
    if (entry.type == Entry::Type::kLink) {
      const ssize_t size = readlink(path.c_str(), buffer.data(), buffer.size());
      if (size < 0) return errno;
      entry.target.assign(buffer.data(), size);
    }
    return Send(Kind::kPut, entry.Payload()) ? 0 : EPIPE;
  }
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  if (!file) return errno;
  Send(Kind::kPut, entry.Payload());
  while (true) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count < 0) return errno;
    if (!Send(Kind::kContent, {buffer.data(), static_cast<std::size_t>(count)})) return EPIPE;
    if (count == 0) return 0;
  }
}

std::string FailurePayload(const std::string& path, int error) {
  return Pack({path, to_string(error)});
}

}  // namespace shunt::runtime::remote
