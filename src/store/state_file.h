#pragma once

#include <atomic>

#include "store/sqlite.h"
#include "store/tables.h"

namespace shunt::store {

// A workspace's SQLite file, which it holds locked. docs/state.md describes the format.
class StateFile final : public Tables {
 public:
  enum class Reading : std::uint8_t {
    kAtOnce,      // All of the file is checked first.
    kWhenNeeded,  // Files' data is read, and checked, as it is used.
  };

  // Makes the file if it is missing or empty. With no path, it is in memory.
  static std::shared_ptr<StateFile> Open(const std::string& path, Reading reading);
  StateFile(std::unique_ptr<Sqlite> file, std::int64_t last_kept_blob)
      : Tables(*file, std::nullopt, last_kept_blob), file_(std::move(file)) {}

  // Commits all that `body` writes, or none of it. One thread calls these two at a time.
  void Change(const Body& body);
  void Close();

  void Scan(const Table& table, Values start, const RowVisitor& visit) override;
  std::size_t BytesOnlyInSnapshots() override;

 private:
  bool is_version_1() const { return file_->version() == 1 && !has_changed_; }
  void Prepare(TableWriter& tables);

  const std::unique_ptr<Sqlite> file_;
  std::atomic<bool> has_changed_{false};
};

}  // namespace shunt::store
