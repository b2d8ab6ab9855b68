#pragma once

#include <string_view>
#include <utility>

#include "base/result.h"
#include "runtime/monty/held_files.h"
#include "runtime/monty/protocol.h"
#include "vfs/files.h"

namespace shunt::runtime::monty {

// Serves an arm of OsCall that concerns files, or returns false. A failure throws Exception.
bool CallFiles(const Files& files, HeldFiles& held, const Message::Field& call, Values& result);

// The OSError that CPython would raise. `target` is the second path of a rename.
Exception OsError(const Error& error, std::string_view path = {}, std::string_view target = {});

template <typename T>
T OrRaise(Expected<T> result, std::string_view path, std::string_view target = {}) {
  if (!result) throw OsError(result.error(), path, target);
  return *std::move(result);
}

// Throws UnicodeDecodeError unless `bytes` are UTF-8.
void RequireText(std::string_view bytes);

}  // namespace shunt::runtime::monty
