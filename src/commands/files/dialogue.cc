#include "commands/files/dialogue.h"

namespace shunt::commands {

bool Complain(Context& ctx, std::string_view what, std::string_view path, const Error& error) {
  ctx.Warn("{} {}: {}", what, QuoteName(path), error.Message());
  return false;
}

bool Check(Context& ctx, const Expected<void>& outcome, std::string_view what,
           std::string_view path) {
  return outcome || Complain(ctx, what, path, outcome.error());
}

bool ComplainOfPath(Context& ctx, std::string_view path, const Error& error) {
  ctx.Warn("{}: {}", QuoteIfNeeded(path), error.Message());
  return false;
}

FileInfo StatOrDie(Context& ctx, std::string_view path, std::string_view what, Follow follow) {
  const Expected<FileInfo> info = ctx.files.Stat(path, follow);
  if (!info) Die("{} {}: {}", what, QuoteName(path), info.error().Message());
  return *info;
}

bool ReadsYes(Context& ctx, std::string_view prompt) {
  ctx.WriteError(prompt);
  const std::string_view answer = ctx.in.NextLine().value_or("");
  return answer.starts_with('y') || answer.starts_with('Y');
}

bool Confirm(Context& ctx, std::string_view question) {
  return ReadsYes(ctx, fmt::format("{}: {}? ", ctx.name, question));
}

bool RefuseRoot(Context& ctx, std::string_view path, const FileInfo& info) {
  const Expected<FileInfo> root = ctx.files.Stat("/");
  if (!root || !root->IsSameFile(info)) return false;
  ctx.Warn("it is dangerous to operate recursively on {}{}", QuoteName(path),
           path == "/" ? "" : " (same as '/')");
  ctx.Warn("use --no-preserve-root to override this failsafe");
  return true;
}

}  // namespace shunt::commands
