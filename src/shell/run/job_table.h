// The jobs that one shell knows, and the names such as %1 that they go by.
#pragma once

#include <string_view>
#include <vector>

#include "shell/builtins/builtin.h"
#include "shell/shell.h"

namespace shunt::shell {

int NextJobNumber(const Shell& shell);
// Also sets $!.
void RememberJob(Shell& shell, JobEntry entry);
// Call it when the shell has waited for children in the foreground.
void OnChildrenEnded(Shell& shell, int count);
// How many have ended since the last call, for the CHLD trap.
int CountEndedChildren(Shell& shell);

// Those that `jobs` shows, oldest first.
std::vector<const JobEntry*> ListedJobs(const Shell& shell);
// By %1, %+, %-, %prefix or %?text. Null, after a message, if there is not exactly one.
const JobEntry* FindJob(Invocation& call, std::string_view spec);
const JobEntry* FindJobByPid(const Shell& shell, int64_t pid);
// Pointers to entries are invalid afterwards.
JobEntry& ModifyJob(Shell& shell, const JobEntry& entry);

}  // namespace shunt::shell
