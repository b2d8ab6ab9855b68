#include "commands/files/find/search.h"

#include "toolkit/quote.h"

namespace shunt::commands::find {

void Search::Failed(std::string_view path, const Error& error) {
  if (ignore_vanished && error.code == ENOENT && walk->depth() > 0) return;
  ctx.Warn("{}: {}", QuoteValue(path), error.Message());
  status = 1;
}

const FileInfo* Search::Info() {
  const Expected<FileInfo>& info = walk->Info();
  if (info) return &*info;
  if (!std::exchange(reported_current, true)) Failed(path(), info.error());
  return nullptr;
}

Output& Search::OpenOutput(const std::string& path) {
  if (path == "/dev/stdout") return ctx.out;
  if (const auto open = outputs.find(path); open != outputs.end()) return open->second;
  const Expected<StreamPtr> file = ctx.files.Open(path, kOpenWrite);
  if (!file) Die("{}: {}", QuoteValue(path), file.error().Message());
  return outputs.try_emplace(path, *file).first->second;
}

}  // namespace shunt::commands::find
