// The variables that the shell itself provides or acts on.
#pragma once

#include <cstdint>
#include <string_view>

#include "shell/variables/store.h"

namespace shunt::shell {

struct Shell;

// A variable whose value is computed each time it is read.
struct Special {
  std::string_view name;
  uint16_t attributes = 0;
  // Gives `variable`, which is empty and marked as set, its value.
  void (*read)(Shell& shell, Variable& variable) = nullptr;
  // `key` is the subscript, or "0". Without this function, an assignment is ignored.
  void (*write)(Shell& shell, std::string_view key, std::string_view value) = nullptr;
  bool is_permanent = false;  // `unset` refuses it.
};

// What every shell starts with. All of them share this table, below their own globals.
const VariableTable& DefaultVariables();

// Whether OnChange() has something to do for this name.
bool IsWatched(std::string_view name);
void OnChange(Shell& shell, std::string_view name);

}  // namespace shunt::shell
