// What read and mapfile share: taking one record from a stream, and splitting it.
#pragma once

#include <bitset>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/stream.h"
#include "base/tasks/budget.h"
#include "shell/builtins/arguments.h"

namespace shunt::shell {

// The descriptor that -u names, or stdin. After a mistake, this has said so and gives nothing.
std::optional<int> ChooseDescriptor(Invocation& call, const BuiltinOptions& options);
// The byte that -d names, or a newline.
char ChooseDelimiter(const BuiltinOptions& options);

struct RecordRules {
  int delimiter = '\n';     // Or Stream::kNoDelimiter.
  size_t most = SIZE_MAX;   // Characters.
  bool is_raw = false;      // A backslash is an ordinary character.
  bool uses_bytes = false;  // Each byte is a character.
  Deadline until = kNever;
  Shell* trapping = nullptr;  // If set, its signal traps run while the input is awaited.
};

struct Record {
  enum class End { kComplete, kEndOfInput, kTimeout };

  std::string text;           // Without the delimiter, NUL bytes and the escaping backslashes.
  std::vector<bool> escaped;  // By position. It ends at the last escaped byte.
  End end = End::kComplete;
  MemoryCharge charge;
};

// Takes nothing from `stream` beyond the record. Throws StreamError.
Record ReadRecord(Stream& stream, const RecordRules& rules);

// Cuts a record into fields at the characters of IFS.
class FieldCursor {
 public:
  FieldCursor(const Record& record, std::string_view separators);

  bool done() const { return next_ == text_.size(); }
  std::string_view TakeField();
  // What the last variable gets: the one field that is left, or else all of them.
  std::string_view TakeRest();

 private:
  // The size of the separator at `position`, or 0.
  size_t SeparatorAt(size_t position) const;
  bool IsSpaceAt(size_t position) const;
  void SkipSpace();

  const std::string_view text_;
  const std::vector<bool>& escaped_;
  const std::string_view separators_;
  std::bitset<256> starts_;  // The bytes of `separators_`.
  size_t next_ = 0;
};

}  // namespace shunt::shell
