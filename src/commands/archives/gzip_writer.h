#pragma once

#include <optional>

#include "base/tasks/work_queue.h"
#include "commands/archives/gzip_stream.h"

namespace shunt::commands {

// Compresses what is written to it into one member. A long input is cut into blocks, which idle
// cores share. The result does not depend on how many did. One task uses it.
class GzipWriter final : public Stream {
 public:
  GzipWriter(Output& out, int level, const GzipLabel& label);

  void Write(std::string_view bytes) override;
  GzipOutcome Finish();

 private:
  void Submit(bool is_last);
  void Emit(std::string_view packed);

  Output& out_;
  const int level_;
  std::string header_;  // Until it is written.
  std::string pending_;
  std::size_t history_ = 0;  // So much of `pending_` belongs to the block before.
  GzipOutcome outcome_;
  std::optional<WorkQueue> queue_;
};

GzipOutcome Compress(Reader& in, Output& out, int level, const GzipLabel& label);

}  // namespace shunt::commands
