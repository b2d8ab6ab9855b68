#include "shell/shell.h"

#include <utility>

namespace shunt::shell {

MemoryCharge ChargeFor(std::span<const std::string> words) {
  size_t bytes = 0;
  for (const std::string& word : words) bytes += sizeof(word) + word.size();
  return bytes > kNegligibleBytes ? MemoryCharge(bytes) : MemoryCharge();
}

Positionals::Positionals(std::vector<std::string> values, size_t skip) : skip_(skip) {
  MemoryCharge charge = ChargeFor(values);
  data_ = std::make_shared<Data>(std::move(values), std::move(charge));
}

void FollowDirectory(Shell& shell) {
  FileSystem& files = shell.services->commands.files;
  Whereabouts& place = shell.whereabouts;
  uint64_t seen = place.moves_seen;
  std::string path = shell.cwd;
  bool has_moved = files.FollowMoves(seen, path);
  if (seen == place.moves_seen) return;
  if (place.names != nullptr) {
    path = place.names->real;
    seen = place.moves_seen;
    has_moved |= files.FollowMoves(seen, path);
  }
  place.moves_seen = seen;
  if (!has_moved) return;
  place.names = std::make_shared<Whereabouts::Names>(path, shell.shown_cwd());
  shell.cwd = std::move(path);
}

}  // namespace shunt::shell
