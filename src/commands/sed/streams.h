#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/shared_work.h"
#include "toolkit/context.h"

namespace shunt::commands::sed {

// Output that leaves out a last delimiter which the input lacked, unless more follows.
class LineWriter {
 public:
  LineWriter(Output& out, char delimiter) : out_(&out), delimiter_(delimiter) {}

  void WriteLine(std::string_view line, bool terminated = true) {
    Resume().Write(line);
    if (terminated) out_->Put(delimiter_);
    owes_delimiter_ = !terminated;
  }
  // For writing anything else.
  Output& Resume() {
    if (std::exchange(owes_delimiter_, false)) out_->Put(delimiter_);
    return *out_;
  }
  bool owes_delimiter() const { return owes_delimiter_; }
  void Flush() { out_->Flush(); }

 private:
  Output* out_;
  char delimiter_;
  bool owes_delimiter_ = false;
};

// The lines of some files, as one sequence. It reports a file that cannot be opened, and goes on.
class Input {
 public:
  Input(Context& ctx, std::span<const std::string> files, char delimiter)
      : ctx_(ctx), files_(files), delimiter_(delimiter) {}
  // Reads `stream`, which is open already.
  Input(Context& ctx, std::string_view name, StreamPtr stream, char delimiter);

  // It is valid until the next call of any method.
  std::optional<std::string_view> NextLine();
  bool AtEnd();
  bool IsAtLastLine();
  // The bytes at hand. None means the end.
  std::string_view Peek() { return AtEnd() ? std::string_view() : reader_->Peek(); }
  Chunk Take(std::size_t count) { return reader_->Take(count); }
  // Passes over whole lines, and tells how many. It may stop short of `most` for no reason.
  std::uint64_t SkipManyLines(std::uint64_t most);
  // Passes over the rest of the open file, if nobody could tell that it was not read.
  void SkipLocalFile();
  // For the rest of the file that is open.
  void TransformFile(Output& out, const Transform& transform);

  bool missing_delimiter() const { return reader_->missing_delimiter(); }
  // The file of the last line.
  std::string_view name() const { return line_name_; }
  bool failed() const { return failed_; }

 private:
  bool OpenUntilText();
  [[noreturn]] void FailToRead(const StreamError& failure) const;

  Context& ctx_;
  std::span<const std::string> files_;
  const char delimiter_;
  std::optional<Reader> reader_;
  std::string_view open_name_;
  std::string_view line_name_;
  bool failed_ = false;
};

// Ends sed with the status for that.
[[noreturn]] void DieOfIo(std::string_view what, const Error& error);

}  // namespace shunt::commands::sed
