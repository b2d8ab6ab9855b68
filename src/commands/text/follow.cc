#include "commands/text/follow.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/tasks/wait.h"
#include "commands/process/listing.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

void Reopen(Context& ctx, FollowedFile& file, const FollowOptions& options) {
  const Expected<FileInfo> info = ctx.files.Stat(file.name);
  if (!info) {
    if (std::exchange(file.stream, nullptr) == nullptr) return;
    if (!options.retry) return ctx.Warn("{}: {}", QuoteIfNeeded(file.name), info.error().Message());
    return ctx.Warn("{} has become inaccessible: {}", QuoteName(file.name), info.error().Message());
  }
  if (info->is_directory() || (file.stream && file.stream->Info().inode == info->inode)) return;
  const Expected<StreamPtr> stream = ctx.files.Open(file.name);
  if (!stream) return;
  ctx.Warn("{} has {};  following new file", QuoteName(file.name),
           file.stream ? "been replaced" : "appeared");
  file.stream = *stream;
}

void RewindIfTruncated(Context& ctx, const FollowedFile& file) {
  const FileInfo info = file.stream->Info();
  const std::uint64_t position = file.stream->Seek(0, Stream::Whence::kCurrent).value_or(0);
  if (!info.is_regular() || info.size >= position) return;
  ctx.Warn("{}: file truncated", QuoteIfNeeded(file.name));
  std::ignore = file.stream->Seek(0, Stream::Whence::kStart);
}

}  // namespace

void CopyRest(Reader& in, Output& out) {
  while (!in.Peek().empty()) out.Forward(in.Take());
}

void FollowFiles(Context& ctx, std::vector<FollowedFile> files, const FollowOptions& options,
                 HeaderPrinter& headers) {
  // Among several files, it looks often enough to keep their changes in order.
  constexpr std::chrono::milliseconds kBetweenChanges{5};
  Deadline next_look = After(options.interval);
  const FollowedFile* last_printed = &files.back();
  while (options.retry || std::ranges::any_of(files, [](auto& file) { return !!file.stream; })) {
    ctx.out.Flush();
    ctx.out.stream().Write({});  // Fails once a pipe's reader has gone.
    SleepUntil(std::min(next_look, files.size() > 1 ? Clock::now() + kBetweenChanges : kNever));
    const bool is_last = options.pid && !ProcessesOf(ctx).Signal(*options.pid, 0);
    const bool looks_at_names = Clock::now() >= next_look;
    if (looks_at_names) next_look = After(options.interval);
    std::multimap<FileTime, FollowedFile*> changed;
    for (FollowedFile& file : files) {
      if (looks_at_names && (file.stream ? options.by_name : options.retry))
        Reopen(ctx, file, options);
      if (!file.stream) continue;
      RewindIfTruncated(ctx, file);
      if (file.stream->WaitReadable(Clock::now()) && !Reader(*file.stream).Peek().empty())
        changed.emplace(file.stream->Info().modified, &file);
    }
    for (const auto& [time, file] : changed) {
      if (std::exchange(last_printed, file) != file) headers.Print(file->name);
      Reader in(*file->stream);
      while (!in.Peek().empty()) {
        ctx.out.Forward(in.Take());
        if (!file->stream->WaitReadable(Clock::now())) break;
      }
    }
    if (is_last) return;
  }
  Die("no files remaining");
}

}  // namespace shunt::commands
