#pragma once

// What a name made by mkfifo leads to. It is a pipe of the kernel's, so that real programs can
// hold its ends too.

#include <cstdint>
#include <memory>
#include <mutex>

#include "base/io/memory_stream.h"
#include "base/io/unique_fd.h"
#include "base/tasks/charge.h"

namespace shunt {

// Whoever has an end open keeps it alive. Thread-safe.
class NamedPipe {
 public:
  static Expected<std::shared_ptr<NamedPipe>> Make();
  explicit NamedPipe(UniqueFd place) : place_(std::move(place)) {}

 private:
  friend class NamedPipeEnd;

  const UniqueFd place_;  // Neither end, but a way to open both.
  const Charge descriptor_{Resource::kDescriptors, 1};
  std::mutex mutex_;
  Condition opened_;
  std::uint64_t reader_opens_ = 0;
  std::uint64_t writer_opens_ = 0;
};

class NamedPipeEnd final : public PulledStream {
 public:
  // It does not wait. `access` is O_RDONLY, O_WRONLY or O_RDWR.
  static Expected<std::shared_ptr<NamedPipeEnd>> Open(std::shared_ptr<NamedPipe> pipe, int access,
                                                      const FileInfo& info);
  NamedPipeEnd(std::shared_ptr<NamedPipe> pipe, UniqueFd fd, int access, const FileInfo& info);

  // Whether the other end is open, or has been since this one was.
  bool HasMetOtherEnd();
  void AwaitOtherEnd();

  int fd() const { return fd_.get(); }
  const std::shared_ptr<NamedPipe>& pipe() const { return pipe_; }

  void Write(std::string_view bytes) override;
  FileInfo Info() override { return info_; }

 private:
  Chunk Pull() override;
  bool WaitPullable(Deadline until) override;
  // The caller of these two holds the pipe's mutex.
  std::uint64_t OtherOpens() const;
  bool HasMet() const;

  const std::shared_ptr<NamedPipe> pipe_;
  const UniqueFd fd_;
  const int access_;
  const FileInfo info_;
  const Charge descriptor_{Resource::kDescriptors, 1};
  std::uint64_t other_opens_ = 0;  // When this end was opened.
  bool found_other_end_ = false;
};

}  // namespace shunt
