// What ps, pgrep, pkill and killall have in common.
#pragma once

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/context.h"
#include "toolkit/process_list.h"

namespace shunt::commands {

inline ProcessList& ProcessesOf(const Context& ctx) {
  if (ctx.services.processes == nullptr) Die("there are no processes here");
  return *ctx.services.processes;
}

// As the kernel keeps it.
inline std::string ShortName(std::string_view name) { return std::string(name.substr(0, 15)); }

inline std::string CommandLineOf(const ProcessInfo& process) {
  std::string line = Join(process.words, " ");
  std::ranges::replace(line, '\n', ' ');
  return line;
}

// Whether a list with commas names the session's user.
inline bool NamesUser(std::string_view list) {
  return std::ranges::any_of(Split(list, ','), [](std::string_view user) {
    return user == kUserName || ParseInteger(user) == kUserId;
  });
}

}  // namespace shunt::commands
