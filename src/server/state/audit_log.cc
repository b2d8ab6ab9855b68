#include "server/state/audit_log.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <spanstream>

namespace shunt::server {
namespace {

// `first` is the place of the stream's first byte.
std::vector<AuditLog::Entry> ReadLines(std::istream& log, std::uint64_t first,
                                       AuditLog::Extent range) {
  std::uint64_t at = std::max(range.start, first);
  std::string record;
  if (at > first) {
    // On to the start of a record.
    log.seekg(static_cast<std::streamoff>(at - first - 1));
    log.ignore(static_cast<std::streamsize>(range.end - range.start + 1), '\n');
    at += log.gcount() - 1;
  }
  std::vector<AuditLog::Entry> entries;
  // A record without its newline is still being written.
  while (at < range.end && std::getline(log, record) && !log.eof()) {
    entries.push_back({at, std::move(record)});
    at = entries.back().end();
  }
  return entries;
}

class AuditFile final : public AuditLog {
 public:
  explicit AuditFile(std::string path) : path_(std::move(path)) {}

  Extent extent() override {
    return {0, std::filesystem::exists(path_) ? std::filesystem::file_size(path_) : 0};
  }

  std::vector<Entry> Read(Extent range) override {
    std::ifstream log(path_, std::ios::binary);
    if (!log) throw std::runtime_error("cannot read " + path_);
    return ReadLines(log, 0, range);
  }

 private:
  const std::string path_;
};

}  // namespace

AuditLogPtr ReadAuditFile(std::string path) { return std::make_shared<AuditFile>(std::move(path)); }

void MemoryAuditLog::Add(std::string_view record) {
  constexpr std::size_t kKeptBytes = 1 << 20;
  const std::lock_guard lock(mutex_);
  if (latest_.size() > 2 * kKeptBytes) {
    const std::size_t cut = latest_.find('\n', latest_.size() - kKeptBytes) + 1;
    latest_.erase(0, cut);
    dropped_ += cut;
  }
  latest_.append(record) += '\n';
}

AuditLog::Extent MemoryAuditLog::extent() {
  const std::lock_guard lock(mutex_);
  return {dropped_, dropped_ + latest_.size()};
}

std::vector<AuditLog::Entry> MemoryAuditLog::Read(Extent range) {
  const std::lock_guard lock(mutex_);
  std::ispanstream log(latest_);
  return ReadLines(log, dropped_, range);
}

}  // namespace shunt::server
