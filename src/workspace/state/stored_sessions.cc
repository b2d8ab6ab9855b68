#include "workspace/state/stored_sessions.h"

#include <cmath>

#include "base/checksums.h"
#include "base/formats/fields.h"

namespace shunt::workspace {
namespace {

using store::Row;
using store::StoreError;

constexpr double kMicroseconds = 1e6;

// The checksum is in the column before.
std::string CheckedBytes(const Row& row, int column) {
  if (std::int64_t{Crc32(row.Bytes(column))} != row.Integer(column - 1))
    throw StoreError("it is damaged: a session's checksum is wrong");
  return row.Text(column);
}

void SaveHistory(store::TableWriter& tables, const std::string& id, const HistoryImage& before,
                 const HistoryImage& after) {
  after.CompareWith(before, [&](std::uint64_t key, const std::string* old, const std::string* now) {
    const auto number = static_cast<std::int64_t>(key);
    if (now == nullptr) {
      tables.Erase(store::kHistory, {"", id, number});
    } else if (old == nullptr || *old != *now) {
      tables.Put(store::kHistory, {"", id, number, *now});
    }
  });
}

void SaveLargeVariables(store::TableWriter& tables, const std::string& id,
                        const shell::SavedShell& before, const shell::SavedShell& after) {
  for (const auto& [name, record] : before.large_variables) {
    if (!after.large_variables.contains(name)) tables.Erase(store::kVariables, {"", id, name});
  }
  for (const auto& [name, record] : after.large_variables) {
    const auto old = before.large_variables.find(name);
    if (old != before.large_variables.end() && (old->second == record || *old->second == *record))
      continue;
    tables.Put(store::kVariables, {"", id, name, std::int64_t{Crc32(*record)}, *record});
  }
}

}  // namespace

void LoadSessions(store::Tables& tables, const std::string& snapshot, WorkspaceImage& image) {
  std::map<std::string, SessionImage> sessions;
  tables.Scan(store::kSessions, {snapshot}, [&](const Row& row) {
    sessions[row.Text(1)] = {row.Text(2), row.Text(3), {CheckedBytes(row, 5)}};
  });
  const auto session_of = [&](const Row& row) -> SessionImage& {
    const auto found = sessions.find(row.Text(1));
    if (found == sessions.end()) throw StoreError("it is damaged: a session is missing");
    return found->second;
  };
  tables.Scan(store::kHistory, {snapshot}, [&](const Row& row) {
    HistoryImage& history = session_of(row).history;
    const auto number = static_cast<std::uint64_t>(row.Integer(2));
    if (history.Find(number) != nullptr)
      throw StoreError("it is damaged: two lines have one number");
    history.Insert(number, row.Text(3));
  });
  tables.Scan(store::kVariables, {snapshot}, [&](const Row& row) {
    session_of(row).shell.large_variables.emplace(
        row.Bytes(2), std::make_shared<const std::string>(CheckedBytes(row, 4)));
  });
  for (auto& [id, session] : sessions)
    image.Put(id, std::make_shared<const SessionImage>(std::move(session)));
}

void SaveSessions(store::TableWriter& tables, const WorkspaceImage& before,
                  const WorkspaceImage& after) {
  const SessionImage none;
  const auto save = [&](const std::string& id, const SessionImagePtr* old_place,
                        const SessionImagePtr* new_place) {
    const SessionImage& old = old_place != nullptr ? **old_place : none;
    const SessionImage& now = new_place != nullptr ? **new_place : none;
    if (&old == &now) return;
    SaveHistory(tables, id, old.history, now.history);
    SaveLargeVariables(tables, id, old.shell, now.shell);
    if (&now == &none) {
      tables.Erase(store::kSessions, {"", id});
    } else if (&old == &none || old.shell.records != now.shell.records ||
               old.profile != now.profile) {
      tables.Put(store::kSessions, {"", id, now.agent_id, now.profile,
                                    std::int64_t{Crc32(now.shell.records)}, now.shell.records});
    }
  };
  after.sessions.CompareWith(before.sessions, save);
}

StoredAsks LoadAsks(store::Tables& tables) {
  StoredAsks asks;
  tables.Scan(store::kAsks, {}, [&](const Row& row) {
    auto& [ask, answer, order] = asks.emplace_back();
    ask = {row.Text(0), row.Text(1), row.Text(2), row.Text(3), row.Text(4),
           row.Text(5), {},          row.Text(7), row.Text(8)};
    for (FieldReader words(row.Bytes(6)); !words.done();) ask.words.emplace_back(words.Next());
    for (FieldReader scripts(row.Bytes(10)); !scripts.done();)
      ask.scripts.push_back({std::string(scripts.Next()), std::string(scripts.Next())});
    ask.scripts_digest = row.Text(11);
    ask.line = row.Text(12);
    ask.time = static_cast<double>(row.Integer(13)) / kMicroseconds;
    if (row.Integer(9) > static_cast<std::int64_t>(AskAnswer::kDeny))
      throw StoreError("it is damaged: an ask has an unknown answer");
    if (row.Integer(9) >= 0) answer = static_cast<AskAnswer>(row.Integer(9));
  });
  return asks;
}

void SaveAsks(store::TableWriter& tables, const StoredAsks& asks) {
  tables.Erase(store::kAsks, {});
  for (const auto& [ask, answer, order] : asks) {
    std::string words;
    for (const std::string& word : ask.words) AppendField(words, word);
    std::string scripts;
    for (const auto& [path, text] : ask.scripts) scripts += PackFields({path, text});
    tables.Put(
        store::kAsks,
        {ask.id, ask.session_id, ask.agent_id, ask.profile, ask.reason, ask.policy, words, ask.cwd,
         ask.path, answer ? static_cast<std::int64_t>(*answer) : -1, scripts, ask.scripts_digest,
         ask.line, std::int64_t{std::llround(ask.time * kMicroseconds)}});
  }
}

}  // namespace shunt::workspace
