#include "server/http/audit_log.h"

#include <algorithm>
#include <fstream>
#include <spanstream>

#include "server/http/exchange.h"

namespace shunt::server::http {
namespace {

constexpr std::uint64_t kPageBytes = 256 << 10;
constexpr std::size_t kKeptBytes = 1 << 20;

// `start` is the place of the stream's first byte.
AuditLog::Page ReadPage(std::istream& log, std::uint64_t start,
                        std::optional<std::uint64_t> place) {
  const std::uint64_t size = std::max<std::streamoff>(log.seekg(0, std::ios::end).tellg(), 0);
  std::uint64_t at = size - std::min(size, kPageBytes);
  if (place) at = *place < start || *place > start + size ? 0 : *place - start;
  std::string record;
  log.clear();
  log.seekg(static_cast<std::streamoff>(at - std::min<std::uint64_t>(at, 1)));
  if (at > 0 && std::getline(log, record)) at += record.size();  // On to the start of a record.

  AuditLog::Page page;
  const std::uint64_t end = std::min(size, at + kPageBytes);
  // A record without its newline is still being written.
  while (at < end && std::getline(log, record) && !log.eof()) {
    at += record.size() + 1;
    page.records.push_back(record);
  }
  page.next = start + at;
  page.has_more = at >= end && at < size;
  return page;
}

}  // namespace

Expected<void> AuditLog::KeepIn(const std::string& path) {
  Expected<AuditSink> file = OpenAuditFile(path);
  if (!file) return std::unexpected(file.error());
  path_ = path;
  file_ = *std::move(file);
  return {};
}

void AuditLog::Add(std::string_view record) {
  if (file_) return file_(record);
  const std::lock_guard lock(mutex_);
  if (latest_.size() > 2 * kKeptBytes) {
    const std::size_t cut = latest_.find('\n', latest_.size() - kKeptBytes) + 1;
    latest_.erase(0, cut);
    dropped_ += cut;
  }
  latest_.append(record) += '\n';
}

AuditLog::Page AuditLog::Read(std::optional<std::uint64_t> place) {
  if (file_) {
    std::ifstream log(path_, std::ios::binary);
    if (!log) throw Failure{500, "cannot read " + path_};
    return ReadPage(log, 0, place);
  }
  const std::lock_guard lock(mutex_);
  std::ispanstream log(latest_);
  return ReadPage(log, dropped_, place);
}

}  // namespace shunt::server::http
