#include "server/http/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "server/json.h"

namespace shunt::server::http {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr int kSealedVersion = 2;  // The same, with a sealed config.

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

StateFolder::StateFolder(const std::string& path, std::optional<std::string> key)
    : root_(path), sealer_(std::move(key)) {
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
    if (Holds(entry.path().filename())) ids.push_back(entry.path().filename());
  }
  return ids;
}

bool StateFolder::Holds(const std::string& id) const {
  return access(RecordFile(id).c_str(), F_OK) == 0;
}

WorkspaceRecord StateFolder::Read(const std::string& id) const {
  const Json stored = Json::parse(std::ifstream(RecordFile(id)));
  const bool is_sealed = stored.at("version") == kSealedVersion;
  if (stored.at("version") != kVersion && !is_sealed)
    throw std::runtime_error("a newer shunt has written it");
  WorkspaceRecord record{.id = id,
                         .secret = stored.at("secret"),
                         .directory = stored.at("directory"),
                         .created_at = stored.at("created_at")};
  if (!stored.at("config").is_null()) record.config = stored.at("config").get<std::string>();
  if (is_sealed) record.config = sealer_.Open(record.config.value_or(""), id);
  return record;
}

void StateFolder::Prepare(const std::string& id) const {
  Remove(id);
  // It holds secrets, so only its owner may enter. A folder that is not the server's is refused.
  Require(mkdir((root_ / id).c_str(), 0700) == 0, root_ / id);
}

void StateFolder::Write(const WorkspaceRecord& record) const {
  const bool seals = record.config && record.has_secrets;
  const Json stored{{"version", seals ? kSealedVersion : kVersion},
                    {"secret", record.secret},
                    {"config", seals           ? Json(sealer_.Seal(*record.config, record.id))
                               : record.config ? Json(*record.config)
                                               : Json()},
                    {"directory", record.directory},
                    {"created_at", record.created_at}};
  const fs::path draft = RecordFile(record.id) += ".new";
  Require(static_cast<bool>(std::ofstream(draft) << stored.dump(2) << std::endl), draft);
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

}  // namespace shunt::server::http
