#include "cli/stdin_lines.h"

#include <unistd.h>

#include <utility>

#include "cli/host_io.h"

namespace shunt::cli {
namespace {

// Cuts stdin into whole commands, each of one line or more.
class CommandReader {
 public:
  // Empty at the end. The view lasts until the next call.
  Expected<std::string_view> Next() {
    while (true) {
      const std::size_t newline = buffer_.find('\n', scanned_);
      scanned_ = newline == std::string::npos ? buffer_.size() : newline + 1;
      const std::string_view text = std::string_view(buffer_).substr(start_, scanned_ - start_);
      if (newline == std::string::npos ? ended_ : !NeedsMoreInput(text)) {
        start_ = scanned_;
        return text;
      }
      if (newline != std::string::npos) continue;
      buffer_.erase(0, start_);
      scanned_ -= std::exchange(start_, 0);
      const Expected<bool> more = ReadMore(STDIN_FILENO, buffer_);
      if (!more) return std::unexpected(more.error());
      ended_ = !*more;
    }
  }

 private:
  std::string buffer_;
  std::size_t start_ = 0;  // Of the next command.
  std::size_t scanned_ = 0;
  bool ended_ = false;
};

}  // namespace

int RunStdinLines(LineRunner& runner) {
  CommandReader reader;
  int status = 0;
  while (!runner.output_failed()) {
    const Expected<std::string_view> text = reader.Next();
    if (!text) {
      Complain("stdin: " + text.error().message);
      return kUsageError;
    }
    if (text->empty()) return runner.FinishJobs(status);
    if (HasCommand(*text)) status = runner.Run(WithoutFinalNewline(*text));
  }
  return status;
}

}  // namespace shunt::cli
