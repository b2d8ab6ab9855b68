#pragma once

#include <map>
#include <memory>
#include <string>

namespace shunt::shell {

// What lasts of an idle shell, as the records that shell/image.h writes. It never changes.
struct SavedShell {
  std::string records;  // Empty for a new shell.
  // The record of each large variable, by name. One that is unchanged is shared with the last save.
  std::map<std::string, std::shared_ptr<const std::string>> large_variables;
};

}  // namespace shunt::shell
