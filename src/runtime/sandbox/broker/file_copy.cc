#include "runtime/sandbox/broker/file_copy.h"

#include <fmt/core.h>

namespace shunt::runtime::sandbox {

Expected<std::unique_ptr<FileCopy>> FileCopy::Make(Stream* content) {
  std::unique_ptr<FileCopy> copy(new FileCopy(SHUNT_TRY(MemoryFile::Create())));
  if (content == nullptr) return copy;
  RequireMemory(content->Info().size);
  try {
    for (Chunk chunk;
         !(chunk = content->Read(Stream::kAnySize, Stream::kNoDelimiter)).bytes.empty();) {
      const std::size_t offset = copy->charge_.bytes();
      copy->charge_.Add(chunk.bytes.size());
      SHUNT_TRY(copy->file_.Write(offset, chunk.bytes));
    }
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
  copy->file_.ForgetWrites();
  return copy;
}

template <typename Visit>
void FileCopy::ForEachPiece(Visit visit) const {
  constexpr std::size_t kPieceSize = 256 << 10;
  const std::uint64_t size = file_.status().size;
  for (std::uint64_t offset = 0; offset < size; offset += kPieceSize) {
    CheckBudget();
    visit(file_.Read(offset, std::min<std::uint64_t>(kPieceSize, size - offset)).value_or(""));
  }
}

std::string FileCopy::Fingerprint() const {
  std::string print = std::to_string(file_.status().size);
  ForEachPiece([&](const std::string& piece) {
    print += fmt::format(" {:x}", std::hash<std::string>{}(piece));
  });
  return print;
}

void FileCopy::WriteTo(StreamPtr destination) {
  if (destination_ == nullptr) flushed_ = Fingerprint();
  destination_ = std::move(destination);
}

Expected<void> FileCopy::Flush() {
  if (destination_ == nullptr) return {};
  std::string print = Fingerprint();
  if (print != flushed_ || file_.status().written) {
    file_.ForgetWrites();
    SHUNT_TRY(destination_->Resize(0));
    SHUNT_TRY(destination_->Seek(0, Stream::Whence::kStart));
    try {
      ForEachPiece([this](const std::string& piece) { destination_->Write(piece); });
    } catch (const StreamError& failure) {
      return std::unexpected(failure.error);
    }
  }
  flushed_ = std::move(print);
  return destination_->Commit();
}

}  // namespace shunt::runtime::sandbox
