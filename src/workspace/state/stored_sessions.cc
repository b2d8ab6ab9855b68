#include "workspace/state/stored_sessions.h"

#include "workspace/state/stored_trees.h"

namespace shunt::workspace {
namespace {

std::string CheckedBytes(const Database::Rows& row, int column) {
  if (Checksum(row.Bytes(column)) != row.Integer(column + 1))
    throw DatabaseError{"it is damaged: a session's checksum is wrong"};
  return std::string(row.Bytes(column));
}

void SaveHistory(Database& database, const std::string& id, const HistoryImage& before,
                 const HistoryImage& after) {
  after.CompareWith(before, [&](std::uint64_t key, const std::string* old, const std::string* now) {
    const auto number = static_cast<std::int64_t>(key);
    if (now == nullptr) {
      database.Run("DELETE FROM history WHERE snapshot = x'' AND session = ? AND number = ?",
                   {id, number});
    } else if (old == nullptr || *old != *now) {
      database.Run("REPLACE INTO history VALUES (x'', ?, ?, ?)", {id, number, *now});
    }
  });
}

void SaveLargeVariables(Database& database, const std::string& id, const shell::SavedShell& before,
                        const shell::SavedShell& after) {
  for (const auto& [name, record] : before.large_variables) {
    if (after.large_variables.contains(name)) continue;
    database.Run("DELETE FROM variables WHERE snapshot = x'' AND session = ? AND name = ?",
                 {id, name});
  }
  for (const auto& [name, record] : after.large_variables) {
    const auto old = before.large_variables.find(name);
    if (old != before.large_variables.end() && (old->second == record || *old->second == *record))
      continue;
    database.Run("REPLACE INTO variables VALUES (x'', ?, ?, ?, ?)",
                 {id, name, Checksum(*record), *record});
  }
}

}  // namespace

void LoadSessions(Database& database, const std::string& snapshot, bool has_variables,
                  WorkspaceImage& image) {
  for (auto row = database.Query(
           "SELECT id, agent_id, profile, shell, crc FROM sessions WHERE snapshot = ?", {snapshot});
       row.Next();) {
    const std::string id(row.Bytes(0));
    SessionImage session{
        std::string(row.Bytes(1)), std::string(row.Bytes(2)), {CheckedBytes(row, 3)}};
    for (auto line = database.Query(
             "SELECT number, line FROM history WHERE snapshot = ? AND session = ?", {snapshot, id});
         line.Next();) {
      const auto number = static_cast<std::uint64_t>(line.Integer(0));
      if (session.history.Find(number) != nullptr)
        throw DatabaseError{"it is damaged: two lines have one number"};
      session.history.Insert(number, std::string(line.Bytes(1)));
    }
    if (has_variables) {
      for (auto variable = database.Query(
               "SELECT name, record, crc FROM variables WHERE snapshot = ? AND session = ?",
               {snapshot, id});
           variable.Next();) {
        session.shell.large_variables.emplace(
            variable.Bytes(0), std::make_shared<const std::string>(CheckedBytes(variable, 1)));
      }
    }
    image.Put(id, std::make_shared<const SessionImage>(std::move(session)));
  }
}

void SaveSessions(Database& database, const WorkspaceImage& before, const WorkspaceImage& after) {
  const SessionImage none;
  const auto save = [&](const std::string& id, const SessionImagePtr* old_place,
                        const SessionImagePtr* new_place) {
    const SessionImage& old = old_place != nullptr ? **old_place : none;
    const SessionImage& now = new_place != nullptr ? **new_place : none;
    if (&old == &now) return;
    SaveHistory(database, id, old.history, now.history);
    SaveLargeVariables(database, id, old.shell, now.shell);
    if (&now == &none) {
      database.Run("DELETE FROM sessions WHERE snapshot = x'' AND id = ?", {id});
    } else if (&old == &none || old.shell.records != now.shell.records ||
               old.profile != now.profile) {
      database.Run("REPLACE INTO sessions VALUES (x'', ?, ?, ?, ?, ?)",
                   {id, now.agent_id, now.profile, Checksum(now.shell.records), now.shell.records});
    }
  };
  after.sessions.CompareWith(before.sessions, save);
}

}  // namespace shunt::workspace
