#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "shell/shell.h"

// What lasts of an idle shell, as bytes: all but its jobs and descriptors. State files hold these
// bytes, so a record's tag and fields never change; docs/state.md lists them.

namespace shunt::shell {

// A variable that still has its value from `configured` is left out, since it may be a secret.
std::string SaveShell(const Shell& shell, std::span<const Environment::Variable> configured);

// Into a new shell, without the variables that `hides`. False if the bytes are damaged.
bool LoadShell(Shell& shell, std::string_view image,
               const std::function<bool(std::string_view)>& hides);

}  // namespace shunt::shell
