#pragma once

#include <string_view>

#include "toolkit/context.h"

namespace shunt::commands {

struct RemoveOptions {
  bool recursive = false;
  bool empty_directories = false;
  bool ignore_missing = false;
  bool ask = false;
  bool verbose = false;
  bool one_file_system = false;
  bool preserve_root = true;
  bool preserve_mounts = false;
};

// Removes a file or a tree as rm does, with its messages. False if anything failed.
bool RemovePath(Context& ctx, std::string_view path, const RemoveOptions& options);

}  // namespace shunt::commands
