#include "commands/sed/streams.h"

#include "base/text/scan.h"
#include "commands/sed/script.h"

namespace shunt::commands::sed {

void DieOfIo(std::string_view what, const Error& error) {
  throw CommandError{fmt::format("{}: {}", what, error.Message()), kIoFailure};
}

Input::Input(Context& ctx, std::string_view name, StreamPtr stream, char delimiter)
    : ctx_(ctx),
      delimiter_(delimiter),
      reader_(std::in_place, std::move(stream)),
      open_name_(name) {}

void Input::FailToRead(const StreamError& failure) const {
  DieOfIo(fmt::format("read error on {}", open_name_ == "-" ? "stdin" : open_name_), failure.error);
}

inline bool Input::OpenUntilText() {
  while (!reader_ || reader_->Peek().empty()) {
    reader_.reset();
    if (files_.empty()) return false;
    open_name_ = files_.front();
    files_ = files_.subspan(1);
    if (Expected<StreamPtr> stream = ctx_.OpenOperand(open_name_)) {
      reader_.emplace(std::move(*stream));
    } else {
      ctx_.Warn("can't read {}: {}", open_name_, stream.error().Message());
      failed_ = true;
    }
  }
  return true;
}

bool Input::AtEnd() try { return !OpenUntilText(); } catch (const StreamError& failure) {
  FailToRead(failure);
}

// As GNU's, it takes a directory for an empty file here.
bool Input::IsAtLastLine() {
  for (;; reader_.reset()) {
    try {
      return !OpenUntilText();
    } catch (const StreamError& failure) {
      if (failure.error.code != EISDIR) FailToRead(failure);
    }
  }
}

std::uint64_t Input::SkipLines(std::uint64_t most) try {
  constexpr std::size_t kStretch = 16 << 10;
  if (most < kStretch / 8 || AtEnd()) return 0;
  if (const std::uint64_t skipped = SkipManyLines(*reader_, most, delimiter_)) return skipped;
  const std::string_view bytes = reader_->Peek().substr(0, std::min<std::uint64_t>(most, kStretch));
  const std::string_view lines = bytes.substr(0, FindLastByte(bytes, delimiter_) + 1);
  reader_->Consume(lines.size());
  return CountByte(lines, delimiter_);
} catch (const StreamError& failure) {
  FailToRead(failure);
}

void Input::TransformFile(Output& out, const Transform& transform) try {
  TransformLines(*reader_, delimiter_, out, transform);
  reader_.reset();
} catch (const StreamError& failure) {
  if (failure.direction != StreamError::Direction::kRead) throw;
  FailToRead(failure);
}

std::optional<std::string_view> Input::NextLine() try {
  if (AtEnd()) return std::nullopt;
  line_name_ = open_name_;
  return reader_->NextLine(delimiter_);
} catch (const StreamError& failure) {
  FailToRead(failure);
}

}  // namespace shunt::commands::sed
