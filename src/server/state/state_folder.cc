#include "server/state/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace shunt::server {
namespace {

namespace fs = std::filesystem;

void Require(bool succeeded, const fs::path& path) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), path);
}

void Sync(const fs::path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = fsync(fd) == 0;
  close(fd);
  Require(synced, path);
}

}  // namespace

StateFolder::StateFolder(const std::string& path) : root_(path) {
  fs::create_directories(root_);
  lock_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Require(lock_ >= 0, root_);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
  close(lock_);
  throw std::runtime_error(path + " is in use by another server");
}

StateFolder::~StateFolder() { close(lock_); }

std::vector<std::string> StateFolder::Ids() const {
  std::vector<std::string> ids;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_)) {
    const std::string name = entry.path().filename();
    if (IsWorkspaceId(name) && Holds(name)) ids.push_back(name);
  }
  return ids;
}

bool StateFolder::Holds(const std::string& id) const {
  return access(RecordFile(id).c_str(), F_OK) == 0;
}

WorkspaceRecord StateFolder::Read(const std::string& id) const {
  std::ostringstream text;
  const std::ifstream file(RecordFile(id));
  Require(file.is_open(), RecordFile(id));
  text << file.rdbuf();
  return WorkspaceRecord::Parse(id, text.str());
}

void StateFolder::Prepare(const std::string& id) const {
  Remove(id);
  // It holds secrets, so only its owner may enter. A folder that is not the server's is refused.
  Require(mkdir((root_ / id).c_str(), 0700) == 0, root_ / id);
}

void StateFolder::Write(const WorkspaceRecord& record) const {
  const fs::path draft = RecordFile(record.id) += ".new";
  Require(
      static_cast<bool>(std::ofstream(draft) << Json::parse(record.ToJson()).dump(2) << std::endl),
      draft);
  Sync(draft);
  fs::rename(draft, RecordFile(record.id));
  Sync(root_ / record.id);
  Sync(root_);
}

// The record goes first, and only the server's own files go at all.
void StateFolder::Remove(const std::string& id) const {
  if (!fs::is_directory(root_ / id)) return;
  const std::string record = RecordFile(id);
  const std::string state = StateFile(id);
  for (const std::string& file :
       {record, record + ".new", state + "-wal", state + "-shm", state, AuditFile(id)}) {
    fs::remove(file);
  }
  rmdir((root_ / id).c_str());
}

}  // namespace shunt::server
