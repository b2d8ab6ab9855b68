#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "shell/saved_shell.h"
#include "shell/shell.h"

// What lasts of an idle shell, as bytes: all but running jobs and descriptors. State files hold
// these bytes, so a record's tag and fields never change; docs/state.md lists them.

namespace shunt::shell {

// The large variables of a shell's last save, for as long as someone else keeps that.
struct SavedVariable {
  std::uint64_t version;
  std::weak_ptr<const std::string> record;
};
using SavedVariables = std::map<std::string, SavedVariable>;

// A variable that still has its value from `configured` is left out, since it may be a secret.
SavedShell SaveShell(const Shell& shell, std::span<const Environment::Variable> configured,
                     SavedVariables& last);

// The stdout and stderr of jobs, which no line has taken yet.
using UnreadOutput = std::array<std::string, 2>;
void AddUnreadOutput(SavedShell& saved, const UnreadOutput& output);
UnreadOutput FindUnreadOutput(const SavedShell& saved);

// Into a new shell, without the variables that `hides`. False if the bytes are damaged.
bool LoadShell(Shell& shell, const SavedShell& saved,
               const std::function<bool(std::string_view)>& hides);

}  // namespace shunt::shell
