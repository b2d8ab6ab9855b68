#pragma once

#include <memory>

#include "base/io/memory_file.h"
#include "base/io/stream.h"
#include "base/tasks/budget.h"
#include "vfs/lendable.h"

namespace shunt::runtime::sandbox {

// Stands in for a file that cannot be lent, such as an object in S3. It counts as the session's
// memory, and reaches the file only at Flush().
class FileCopy final : public Lendable {
 public:
  // Without `content`, it starts empty.
  static Expected<std::unique_ptr<FileCopy>> Make(Stream* content);

  const MemoryFile& file() const { return file_; }
  bool is_writable() const { return destination_ != nullptr; }
  void WriteTo(StreamPtr destination);
  Expected<void> Flush();

  Expected<UniqueFd> Lend(int flags) override { return Reopen(file_.fd(), flags); }
  bool backs_loan() const override { return true; }
  bool IsStillLent() override { return file_.IsOpenElsewhere(); }
  void ChargeLoan() override { charge_.Set(file_.status().stored); }

 private:
  explicit FileCopy(MemoryFile file) : file_(std::move(file)) {}

  template <typename Visit>
  void ForEachPiece(Visit visit) const;
  // A write through a mapping changes no time, so the content itself is compared.
  std::string Fingerprint() const;

  MemoryFile file_;
  MemoryCharge charge_;
  StreamPtr destination_;
  std::string flushed_;
};

}  // namespace shunt::runtime::sandbox
