#include "commands/sed/streams.h"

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

std::uint64_t Input::SkipManyLines(std::uint64_t most) try {
  return AtEnd() ? 0 : shunt::SkipManyLines(*reader_, most, delimiter_);
} catch (const StreamError& failure) {
  FailToRead(failure);
}

void Input::SkipLocalFile() {
  if (!reader_ || !reader_->stream().is_local_file()) return;
  reader_->Release();
  std::ignore = reader_->stream().Seek(0, Stream::Whence::kEnd);
  reader_.reset();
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
