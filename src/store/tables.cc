// In the statements here, {columns}, {values} and {rows} stand for what picks one workspace of a
// database that holds many.
#include "store/tables.h"

#include <fmt/format.h>

#include "base/checksums.h"
#include "base/text/text.h"

namespace shunt::store {
namespace {

// Less than this is not worth a query of its own.
constexpr std::int64_t kLargestEagerBlob = 256;

std::vector<std::string_view> ColumnsOf(const Table& table) {
  std::vector<std::string_view> names;
  for (const std::string_view name : Split(table.columns, ' '))
    names.push_back(name.substr(name.starts_with('#') ? 1 : 0));
  return names;
}

std::string Scoped(std::string_view sql, std::optional<std::int64_t> workspace, Values& values) {
  if (workspace) values.emplace_back(*workspace);
  const std::string number = fmt::format("?{}", values.size());
  return fmt::format(fmt::runtime(sql), fmt::arg("columns", workspace ? "workspace, " : ""),
                     fmt::arg("values", workspace ? number + ", " : ""),
                     fmt::arg("rows", workspace ? "workspace = " + number : "true"));
}

// A name may be too long for PostgreSQL's index, which has its digest.
std::string AsKey(const Table& table, std::string_view column, std::string_view text,
                  bool is_shared) {
  return is_shared && table.keys > 0 && column == "name" ? fmt::format("sha256({})", text)
                                                         : std::string(text);
}

std::string Matching(const Table& table, std::size_t count, bool is_shared) {
  const std::vector<std::string_view> names = ColumnsOf(table);
  std::string condition = "{rows}";
  for (std::size_t i = 0; i < count; ++i) {
    condition += fmt::format(" AND {} = {}", AsKey(table, names[i], names[i], is_shared),
                             AsKey(table, names[i], fmt::format("?{}", i + 1), is_shared));
  }
  return condition;
}

void CheckBlob(std::string_view bytes, const Blob& blob) {
  if (bytes.empty() || bytes.size() != blob.size || std::int64_t{Crc32(bytes)} != blob.checksum)
    throw StoreError("it is damaged: a file's checksum is wrong");
}

}  // namespace

void TableWriter::Run(std::string_view sql, Values values) {
  const std::string scoped = Scoped(sql, workspace_, values);
  writer_.Run(scoped, values);
}

void TableWriter::Put(const Table& table, Values row) {
  has_changed_state_ |= &table != &kReceipts && &table != &kTerms;
  const std::vector<std::string_view> names = ColumnsOf(table);
  std::vector<std::string> marks;
  std::vector<std::string> keys;
  std::vector<std::string> updates;
  for (const std::string_view name : names) {
    marks.push_back(fmt::format("?{}", marks.size() + 1));
    if (keys.size() < table.keys) {
      keys.push_back(AsKey(table, name, name, workspace_.has_value()));
    } else {
      updates.push_back(fmt::format("{0} = excluded.{0}", name));
    }
  }
  std::string sql = fmt::format("INSERT INTO {} ({{columns}}{}) VALUES ({{values}}{})", table.name,
                                fmt::join(names, ", "), fmt::join(marks, ", "));
  if (table.keys > 0) {
    sql += fmt::format(" ON CONFLICT ({{columns}}{}) DO UPDATE SET {}", fmt::join(keys, ", "),
                       fmt::join(updates, ", "));
  }
  Run(sql, std::move(row));
}

void TableWriter::Erase(const Table& table, Values start) {
  has_changed_state_ |= &table != &kReceipts && &table != &kTerms;
  const std::string condition = Matching(table, start.size(), workspace_.has_value());
  Run(fmt::format("DELETE FROM {} WHERE {}", table.name, condition), std::move(start));
}

void TableWriter::PutPiece(Values place, std::string_view bytes) {
  constexpr std::string_view kSameBlob = "FROM blobs WHERE {rows} AND crc = ?5 AND bytes = ?6";
  constexpr std::string_view kInsert =
      "INSERT INTO pieces ({columns}snapshot, mount, inode, start, blob) "
      "SELECT {values}?1, ?2, ?3, ?4, id ";
  constexpr std::string_view kReplace =
      " LIMIT 1 ON CONFLICT ({columns}snapshot, mount, inode, start) DO UPDATE SET blob = "
      "excluded.blob";
  has_changed_state_ = true;
  place.insert(place.end(), {std::int64_t{Crc32(bytes)}, bytes});
  const std::string add = fmt::format(
      "INSERT INTO blobs ({{columns}}crc, bytes) SELECT {{values}}?5, ?6 WHERE NOT EXISTS "
      "(SELECT 1 {})",
      kSameBlob);
  if (!workspace_) {
    Run(add, place);
    return Run(fmt::format("{}{}{}", kInsert, kSameBlob, kReplace), std::move(place));
  }
  // One statement, so that the bytes travel once.
  Run(fmt::format("WITH known AS (SELECT id {}), added AS ({} RETURNING id) {}FROM "
                  "(TABLE known UNION ALL TABLE added) AS found{}",
                  kSameBlob, add, kInsert, kReplace),
      std::move(place));
}

void TableWriter::CopyToSnapshot(std::string_view name) {
  Put(kSnapshots, {name});
  for (const Table* table : kAllTables) {
    if (!table->is_in_snapshots()) continue;
    const std::vector<std::string_view> names = ColumnsOf(*table);
    Run(fmt::format("INSERT INTO {0} ({{columns}}snapshot, {1}) SELECT {{values}}?1, {1} FROM {0} "
                    "WHERE {{rows}} AND snapshot = ?2",
                    table->name, fmt::join(names.begin() + 1, names.end(), ", ")),
        {name, ""});
  }
}

void TableWriter::DropSnapshot(std::string_view name) {
  for (const Table* table : kAllTables) {
    if (table->is_in_snapshots() || table == &kSnapshots) Erase(*table, {name});
  }
}

void TableWriter::EraseReceiptsBefore(std::int64_t time) {
  Run("DELETE FROM receipts WHERE {rows} AND time < ?1", {time});
}

void TableWriter::EraseUnusedBlobs() {
  Run("DELETE FROM blobs WHERE {rows} AND NOT EXISTS (SELECT 1 FROM pieces WHERE blob = blobs.id)",
      {});
}

void TableWriter::EraseAll() {
  Run("DELETE FROM blobs WHERE {rows}", {});
  for (const Table* table : kAllTables) Erase(*table, {});
}

void Tables::Query(std::string_view sql, Values values, const RowVisitor& visit) {
  const std::string scoped = Scoped(sql, workspace_, values);
  database_.Query(scoped, values, visit);
}

// A state file's columns are in this order too, and an older one lacks the last.
void Tables::Scan(const Table& table, Values start, const RowVisitor& visit) {
  const std::string sql =
      fmt::format("SELECT {} FROM {} WHERE {}{}",
                  workspace_ ? fmt::to_string(fmt::join(ColumnsOf(table), ", ")) : "*", table.name,
                  Matching(table, start.size(), workspace_.has_value()),
                  table.keys == 0 ? " ORDER BY rowid" : "");
  Query(sql, std::move(start), visit);
}

void Tables::ScanPieces(std::string_view snapshot, const PieceVisitor& visit) {
  constexpr std::string_view kSql =
      "SELECT snapshot, mount, inode, start, blob, crc, length(bytes), "
      "CASE WHEN blob > ?2 OR length(bytes) <= ?3 THEN bytes END "
      "FROM (SELECT * FROM pieces WHERE {rows} AND snapshot = ?1) AS own LEFT JOIN blobs ON id = "
      "blob";
  Query(kSql, {snapshot, last_kept_blob_, kLargestEagerBlob}, [&](const Row& row) {
    const Blob blob{row.Integer(4), row.Integer(5), static_cast<std::size_t>(row.Integer(6))};
    const bool is_late = blob.size > 0 && row.Bytes(7).empty();
    if (!is_late) CheckBlob(row.Bytes(7), blob);
    visit(row, blob, row.Bytes(7));
  });
}

std::string Tables::ReadBlob(const Blob& blob) {
  std::string bytes;
  database_.Query("SELECT bytes FROM blobs WHERE id = ?1", {blob.id},
                  [&](const Row& row) { bytes = row.Bytes(0); });
  CheckBlob(bytes, blob);
  return bytes;
}

// A row of a tree takes about 64 bytes.
std::size_t Tables::BytesOnlyInSnapshots() {
  std::size_t bytes = 0;
  Query(R"(SELECT CAST(
    (SELECT coalesce(sum(length(bytes)), 0) FROM blobs WHERE id IN
      (SELECT blob FROM pieces WHERE {rows} AND snapshot > ?1
       EXCEPT SELECT blob FROM pieces WHERE {rows} AND snapshot = ?1)) +
    (SELECT coalesce(sum(length(shell)), 0) FROM sessions WHERE {rows} AND snapshot > ?1) +
    (SELECT coalesce(sum(length(record)), 0) FROM variables WHERE {rows} AND snapshot > ?1) +
    (SELECT coalesce(sum(length(line)), 0) FROM history WHERE {rows} AND snapshot > ?1) +
    (SELECT count(*) * 64 FROM inodes WHERE {rows} AND snapshot > ?1) +
    (SELECT count(*) * 64 FROM entries WHERE {rows} AND snapshot > ?1) AS bigint))",
        {""}, [&](const Row& row) { bytes = row.Integer(0); });
  return bytes;
}

void CopyTables(Tables& from, TableWriter& to, const std::function<bool(const Table&)>& wants) {
  std::vector<std::string> snapshots{""};
  from.Scan(kSnapshots, {}, [&](const Row& row) { snapshots.push_back(row.Text(0)); });
  for (const std::string& snapshot : snapshots) {
    from.ScanPieces(snapshot, [&](const Row& row, const Blob& blob, std::string_view bytes) {
      to.PutPiece({snapshot, row.Bytes(1), row.Integer(2), row.Integer(3)},
                  bytes.empty() ? from.ReadBlob(blob) : std::string(bytes));
    });
  }
  for (const Table* table : kAllTables) {
    if (table == &kPieces || !wants(*table)) continue;
    from.Scan(*table, {}, [&](const Row& row) {
      Values values;
      for (const std::string_view name : Split(table->columns, ' ')) {
        const auto column = static_cast<int>(values.size());
        values.push_back(name.starts_with('#') ? Value(row.Integer(column)) : row.Bytes(column));
      }
      to.Put(*table, std::move(values));
    });
  }
}

}  // namespace shunt::store
