#pragma once

#include <memory>
#include <optional>

#include "store/database.h"
#include "store/table.h"

namespace shunt::store {

// Equal pieces of files share one blob.
struct Blob {
  std::int64_t id;
  std::int64_t checksum;
  std::size_t size;
};

// Changes one workspace's rows, in one transaction.
class TableWriter {
 public:
  // `workspace` is its number in a database that holds many.
  TableWriter(Writer& writer, std::optional<std::int64_t> workspace)
      : writer_(writer), workspace_(workspace) {}

  // Replaces the row that has the same keys.
  void Put(const Table& table, Values row);
  // Those whose first columns have these values.
  void Erase(const Table& table, Values start);
  // `place` has the keys of kPieces.
  void PutPiece(Values place, std::string_view bytes);
  void CopyToSnapshot(std::string_view name);
  void DropSnapshot(std::string_view name);
  void EraseReceiptsBefore(std::int64_t time);
  void EraseUnusedBlobs();
  void EraseAll();

  // Whether it has written more than a server's own tables.
  bool has_changed_state() const { return has_changed_state_; }

 private:
  void Run(std::string_view sql, Values values);

  Writer& writer_;
  const std::optional<std::int64_t> workspace_;
  bool has_changed_state_ = false;
};

// Reads one workspace's rows. Thread-safe.
class Tables {
 public:
  using Body = std::function<void(TableWriter&)>;
  // The row starts with the columns of kPieces. No bytes come with a blob that can be read later.
  using PieceVisitor = std::function<void(const Row&, const Blob&, std::string_view bytes)>;

  // Blobs up to `last_kept_blob` stay while this is in use, even if no piece has them, and so can
  // be read late.
  Tables(Database& database, std::optional<std::int64_t> workspace, std::int64_t last_kept_blob)
      : database_(database), workspace_(workspace), last_kept_blob_(last_kept_blob) {}
  virtual ~Tables() = default;

  // The rows whose first columns have these values.
  virtual void Scan(const Table& table, Values start, const RowVisitor& visit);
  void ScanPieces(std::string_view snapshot, const PieceVisitor& visit);
  std::string ReadBlob(const Blob& blob);
  virtual std::size_t BytesOnlyInSnapshots();

  std::int64_t last_kept_blob() const { return last_kept_blob_; }

 private:
  void Query(std::string_view sql, Values values, const RowVisitor& visit);

  Database& database_;
  const std::optional<std::int64_t> workspace_;
  const std::int64_t last_kept_blob_;
};

using TablesPtr = std::shared_ptr<Tables>;

// Where a workspace is kept.
struct Storage {
  std::string name;  // For messages.
  TablesPtr tables;
  // Commits all that the body writes, or none of it.
  std::function<void(const Tables::Body&)> commit;
  // Set for a file of the workspace's own. A server says itself when a line is saved.
  std::function<void()> close;
};

// Writes every row of `from` that `wants` its table.
void CopyTables(Tables& from, TableWriter& to, const std::function<bool(const Table&)>& wants);

}  // namespace shunt::store
