#include "commands/diff/equal_files.h"

#include <algorithm>

#include "base/tasks/charge.h"
#include "base/tasks/work_queue.h"
#include "commands/bytes/pieces.h"
#include "vfs/directory.h"
#include "vfs/lazy_file.h"

namespace shunt::commands {
namespace {

struct NamedStreams {
  // Whatever goes wrong is met again in its turn.
  bool AreEqual() const try {
    if (streams[0]->Info().size != streams[1]->Info().size) return false;
    Reader first(*streams[0]);
    Reader second(*streams[1]);
    return HaveSameBytes(first, second);
  } catch (const StreamError&) {
    return false;
  }

  std::string_view name;
  std::array<StreamPtr, 2> streams;
};

StreamPtr OpenIfSure(const Directory& directory, const Caller& caller, std::string_view name) {
  if (!directory.WouldAdmitRead(caller, name)) return nullptr;
  const StreamPtr file = OpenLazily(directory.handle(), std::string(name), kOpenToSkim);
  return directory.OpenToRead(caller, name, kOpenToSkim, file).value_or(nullptr);
}

}  // namespace

bool HaveSameBytes(Reader& first, Reader& second) {
  while (true) {
    const std::string_view piece = NextPiece(first);
    if (piece.empty()) return second.Peek().empty();
    if (second.NextBytes(piece.size()) != piece) return false;
  }
}

std::vector<std::string_view> FindEqualFiles(const Files& files,
                                             const std::array<std::string_view, 2>& directories,
                                             std::span<const std::string_view> names) {
  constexpr std::size_t kPairsPerJob = 4;
  if (names.size() < kPairsPerJob || !WorkQueue::IsWorthwhile() || !HasSpareDescriptors())
    return {};
  const Caller& caller = files.caller();
  const Directory first = files.file_system().OpenDirectory(caller, directories[0]);
  const Directory second = files.file_system().OpenDirectory(caller, directories[1]);
  if (!first.is_held() || !second.is_held()) return {};
  std::vector<std::string_view> equal;
  WorkQueue queue;
  for (; !names.empty(); names = names.subspan(std::min(names.size(), kPairsPerJob))) {
    std::vector<NamedStreams> pairs;
    for (const std::string_view name : names.first(std::min(names.size(), kPairsPerJob))) {
      NamedStreams pair{name, {OpenIfSure(first, caller, name), OpenIfSure(second, caller, name)}};
      if (pair.streams[0] != nullptr && pair.streams[1] != nullptr)
        pairs.push_back(std::move(pair));
    }
    queue.Add([&equal, pairs = std::move(pairs)]() mutable -> WorkQueue::Sequel {
      std::vector<std::string_view> found;
      for (NamedStreams& pair : pairs) {
        if (pair.AreEqual()) found.push_back(pair.name);
        pair.streams = {};
      }
      return [&equal, found = std::move(found)] {
        equal.insert(equal.end(), found.begin(), found.end());
      };
    });
  }
  queue.Finish();
  return equal;
}

}  // namespace shunt::commands
