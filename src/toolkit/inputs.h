#pragma once

// Opens a command's file operands in turn, and reports those that fail as GNU does.

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "toolkit/context.h"

namespace shunt {

// How a tool words a file that fails. "{}" stands for the name, and the error follows a colon.
// The name is quoted only if needed where it starts the message, and always otherwise.
struct InputWording {
  std::string_view open = "{}";
  std::string_view read = "{}";
};

// head's and tail's. The default is that of cat, wc, cut and most others.
inline constexpr InputWording kVerboseWording{"cannot open {} for reading", "error reading {}"};

using InputVisitor = std::function<void(Reader& in, std::string_view name)>;

// Visits each of `paths`, where "-" is stdin, or stdin alone under the name "-" if there are none.
// A file that cannot be opened or read is reported, and the rest still follow. Returns 1 if any
// failed, else 0. Of many files, some are read ahead of their turn.
int ForEachInput(Context& ctx, std::span<const std::string> paths, const InputVisitor& visit,
                 const InputWording& wording = {});

// Prints one of an InputWording's messages.
void WarnOfFile(Context& ctx, std::string_view wording, std::string_view name, const Error& error);

// Whether the locale variables select plain C, in which every byte is a character.
bool UsesByteLocale(const Environment& env);

}  // namespace shunt
