#include "commands/bytes/joined_input.h"

#include <algorithm>

#include "toolkit/inputs.h"

namespace shunt::commands {

std::uint64_t SkipBytes(Reader& in, std::uint64_t count) {
  if (count == 0) return 0;
  in.Release();
  std::uint64_t skipped = 0;
  const FileInfo info = in.stream().Info();
  const Expected<std::uint64_t> position = in.stream().Seek(0, Stream::Whence::kCurrent);
  if (info.is_regular() && position && *position < info.size) {
    const std::uint64_t step = std::min(count, info.size - *position);
    if (in.stream().Seek(static_cast<std::int64_t>(step), Stream::Whence::kCurrent)) skipped = step;
  }
  while (skipped < count) {
    const std::size_t step = std::min<std::uint64_t>(count - skipped, in.Peek().size());
    if (step == 0) break;
    in.Consume(step);
    skipped += step;
  }
  return skipped;
}

JoinedInput::JoinedInput(Context& ctx, std::span<const std::string> paths)
    : ctx_(ctx), waiting_(paths) {
  static const std::string kStdin = "-";
  if (paths.empty()) waiting_ = {&kStdin, 1};
  OpenNext();
}

std::uint64_t JoinedInput::Skip(std::uint64_t count) {
  std::uint64_t skipped = 0;
  while (in_ && skipped < count) {
    try {
      skipped += SkipBytes(*in_, count - skipped);
    } catch (const StreamError& failure) {
      Report(failure.error);
    }
    if (skipped < count) OpenNext();
  }
  return skipped;
}

std::string_view JoinedInput::Next(std::size_t count) {
  count = std::min<std::uint64_t>(count, left_);
  block_.clear();
  while (in_ && block_.size() < count) {
    std::string_view part;
    try {
      part = in_->Peek().substr(0, count - block_.size());
    } catch (const StreamError& failure) {
      Report(failure.error);
    }
    in_->Consume(part.size());
    left_ -= part.size();
    if (part.size() == count) return part;
    charge_.Set(block_.size() + part.size());
    block_ += part;
    if (part.empty()) OpenNext();
  }
  return block_;
}

void JoinedInput::OpenNext() {
  in_.reset();
  while (!in_ && !waiting_.empty()) {
    CheckBudget();
    name_ = waiting_.front();
    waiting_ = waiting_.subspan(1);
    if (Expected<StreamPtr> stream = ctx_.OpenInput(name_)) {
      in_.emplace(std::move(*stream));
      opened_any_ = true;
    } else {
      Report(stream.error());
    }
  }
}

void JoinedInput::Report(const Error& error) {
  WarnOfFile(ctx_, "{}", name_, error);
  failed_ = true;
}

}  // namespace shunt::commands
