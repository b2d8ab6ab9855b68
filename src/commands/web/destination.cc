#include "commands/web/destination.h"

#include "base/http/libcurl.h"

namespace shunt::commands::web {

Expected<void> Destination::Open() {
  if (!path_.empty() && file_ == nullptr) file_ = SHUNT_TRY(ctx_.files.Open(path_, mode_));
  return {};
}

Expected<void> Destination::Write(std::string_view bytes) try {
  SHUNT_TRY(Open());
  ctx_.out.Flush();
  (file_ != nullptr ? *file_ : ctx_.out.stream()).Write(bytes);
  written_ += bytes.size();
  return {};
} catch (const StreamError& failure) {
  return std::unexpected(failure.error);
} catch (const BrokenPipe&) {
  return Fail(EPIPE);  // Both programs ignore SIGPIPE.
}

Expected<void> Destination::Close() {
  return file_ != nullptr ? std::exchange(file_, nullptr)->Commit() : Expected<void>();
}

std::uint64_t Destination::Discard() {
  if (file_ == nullptr || !file_->Info().is_regular()) return 0;
  const std::uint64_t start = file_->Info().size - std::min(written_, file_->Info().size);
  if (const Expected<void> cut = file_->Resize(start); !cut) ThrowWriteError(cut.error());
  std::ignore = file_->Seek(static_cast<std::int64_t>(start), Stream::Whence::kStart);
  return std::exchange(written_, 0);
}

void Destination::SetTime(const std::string& date) const {
  const FileTime time{SHUNT_CURL(curl_getdate)(date.c_str(), nullptr)};
  if (!path_.empty() && time.seconds >= 0)
    std::ignore = ctx_.files.SetAttributes(path_, {.modified = time});
}

}  // namespace shunt::commands::web
