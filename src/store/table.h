#pragma once

// The tables that hold a workspace, in a state file and in PostgreSQL alike. docs/state.md says
// what their rows mean.

#include <array>
#include <cstddef>
#include <string_view>

namespace shunt::store {

struct Table {
  bool is_in_snapshots() const { return columns.starts_with("snapshot "); }

  std::string_view name;
  std::string_view columns;  // Between spaces. A # marks an integer.
  std::size_t keys;  // So many of the first identify a row. With none, rows keep their order.
};

inline constexpr Table kSettings{"settings", "key value", 1};
inline constexpr Table kSnapshots{"snapshots", "name", 0};
inline constexpr Table kInodes{"inodes",
                               "snapshot mount #inode #type #mode #links #size #atime #atime_ns "
                               "#mtime #mtime_ns #ctime #ctime_ns",
                               3};
inline constexpr Table kEntries{"entries", "snapshot mount #inode name #child", 4};
inline constexpr Table kPieces{"pieces", "snapshot mount #inode #start #blob", 4};
inline constexpr Table kSessions{"sessions", "snapshot id agent_id profile #crc shell", 2};
inline constexpr Table kHistory{"history", "snapshot session #number line", 3};
inline constexpr Table kVariables{"variables", "snapshot session name #crc record", 3};
inline constexpr Table kAsks{"asks",
                             "id session agent_id profile reason policy words cwd path #answer "
                             "scripts scripts_digest line #time",
                             0};
// Only a server has rows in these two.
inline constexpr Table kReceipts{"receipts", "key digest #time #status headers body", 1};
inline constexpr Table kTerms{"terms", "session #generation #lifetime #idle_until", 1};

inline constexpr std::array kAllTables{&kSettings, &kSnapshots, &kInodes,  &kEntries,
                                       &kPieces,   &kSessions,  &kHistory, &kVariables,
                                       &kAsks,     &kReceipts,  &kTerms};

}  // namespace shunt::store
