#pragma once

// What the engine has begun, and libjq must go on with.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/tasks/budget.h"

namespace shunt::commands::jq {

// They stand for input that is done, so that a message names the right line and column.
struct Blanks {
  static Blanks For(std::string_view text);
  void Append(const Blanks& later);

  std::uint64_t lines = 0;
  std::uint64_t columns = 0;
};

// The start of an input, which has been read from its stream.
struct Backlog {
  bool empty() const { return blanks.lines == 0 && blanks.columns == 0 && texts.empty(); }
  // The next bytes.
  std::string Take(std::size_t most);
  // For a text that is done.
  void DropFirst();

  Blanks blanks;
  std::deque<std::string> texts;
  std::size_t start = 0;  // In the first text.
  MemoryCharge charge;    // For the texts.
};

struct BegunInput {
  Backlog backlog;
  Expected<StreamPtr> rest;  // Null for stdin, and for a file that has been read to its end.
};

struct Handover {
  std::size_t first_input = 0;  // Those before it are done.
  std::deque<BegunInput> inputs;
  std::uint64_t printed = 0;  // So many bytes of what libjq will print are out already.
  std::optional<bool> last_was_true;
};

}  // namespace shunt::commands::jq
