// The tables in which the shell looks for a command's name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shell/shell.h"

namespace shunt::shell {

// The programs that `name` could run, best first.
std::vector<std::string> FindPrograms(Shell& shell, std::string_view name);

// Runs a program, from where the shell last found it.
Expected<int> LaunchHashed(Shell& shell, Process& process, bool is_exec = false);
// Gives every program that has run its entry among the hashed paths.
void LocateUsedPrograms(Shell& shell);
void ForgetPrograms(Shell& shell);

// For the aliases and the hashed paths, whose memory the shell is charged for.
void Remember(Shell& shell, NameMap<std::string>& table, std::string_view name,
              std::string_view value);
// False if there is no such entry.
bool Forget(Shell& shell, NameMap<std::string>& table, std::string_view name);
void ForgetAll(Shell& shell, NameMap<std::string>& table);

}  // namespace shunt::shell
