#include "runtime/remote/worker/ledger.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>

#include "runtime/remote/worker/helper.h"

namespace shunt::runtime::remote {
namespace {

std::string ReadWhole(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY));
  std::string text;
  std::array<char, kLargestPayload> buffer;
  for (ssize_t count = 0; (count = read(file.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), count);
  }
  return text;
}

bool AwaitLock(int file) {
  constexpr int kPauseMs = 5;
  while (flock(file, LOCK_EX | LOCK_NB) != 0) {
    pollfd closed{kChannelFd, POLLRDHUP};
    if (errno != EWOULDBLOCK || poll(&closed, 1, kPauseMs) > 0) return false;
  }
  return true;
}

}  // namespace

std::string Ledger::FindHome() {
  for (const char* parent :
       std::array<const char*, 4>{std::getenv("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm"}) {
    if (parent == nullptr) continue;
    std::string home = std::string(parent) + "/.shunt-sync-" + std::to_string(geteuid());
    mkdir(home.c_str(), 0700);
    struct stat status{};
    if (lstat(home.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
        status.st_uid == geteuid()) {
      return home;
    }
  }
  return {};
}

bool Ledger::Open(const std::string& home, const std::string& folder) {
  path_ = home + '/' + std::to_string(std::hash<std::string>{}(folder));
  lock_ = UniqueFd(open((path_ + ".lock").c_str(), O_RDWR | O_CREAT, 0600));
  if (!lock_ || !AwaitLock(lock_.get())) return false;
  saved_ = ReadWhole(path_);
  const Fields fields = Unpack(saved_);
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    records[fields[i]] = {fields[i + 1], fields[i + 2]};
  }
  return true;
}

bool Ledger::Save() {
  std::string text;
  for (const auto& [path, record] : records) text += Pack({path, record.version, record.stamp});
  if (text == saved_) return true;
  const std::string draft = path_ + ".new";
  const UniqueFd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  if (!file || !WriteAll(file.get(), text) || rename(draft.c_str(), path_.c_str()) != 0)
    return false;
  saved_ = std::move(text);
  return true;
}

}  // namespace shunt::runtime::remote
