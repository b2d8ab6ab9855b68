#include "base/io/stream.h"

namespace shunt {

Chunk Chunk::Own(std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  const std::string_view view = *owner;
  return {view, std::move(owner)};
}

Chunk Chunk::TakeFront(std::size_t most, int delimiter) {
  std::string_view front = bytes.substr(0, most);
  if (delimiter != Stream::kNoDelimiter) {
    const std::size_t found = front.find(static_cast<char>(delimiter));
    if (found != std::string_view::npos) front = front.substr(0, found + 1);
  }
  bytes.remove_prefix(front.size());
  if (bytes.empty()) return {front, std::move(owner)};
  return {front, owner};
}

std::string StreamError::Message() const {
  return (direction == Direction::kRead ? "read error: " : "write error: ") + error.Message();
}

void ThrowReadError(Error error) {
  throw StreamError{StreamError::Direction::kRead, std::move(error)};
}

void ThrowWriteError(Error error) {
  throw StreamError{StreamError::Direction::kWrite, std::move(error)};
}

Chunk Stream::Read(std::size_t /*most*/, int /*delimiter*/) { ThrowReadError({.code = EBADF}); }

void Stream::Unread(Chunk /*rest*/) {}

bool Stream::WaitReadable(Deadline /*until*/) { return true; }

void Stream::Write(std::string_view /*bytes*/) { ThrowWriteError({.code = EBADF}); }

Expected<std::uint64_t> Stream::Seek(std::int64_t /*offset*/, Whence /*whence*/) {
  return Fail(ESPIPE);
}

Expected<void> Stream::Resize(std::uint64_t /*size*/) { return Fail(EINVAL); }

FileInfo Stream::Info() { return {.type = FileType::kPipe, .mode = 0600}; }

}  // namespace shunt
