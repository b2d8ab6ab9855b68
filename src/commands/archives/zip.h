#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/archives/gzip_stream.h"
#include "toolkit/context.h"

namespace shunt::commands {

struct ZipArgs {
  enum class Action : std::uint8_t { kAdd, kUpdate, kFreshen, kDelete };

  Action action = Action::kAdd;
  int level = kUsualLevel;
  bool junk_paths = false;
  bool keeps_links = false;
  bool moves = false;
  bool names_on_stdin = false;
  bool omits_directories = false;
  bool quiet = false;
  bool recursive = false;
  std::string archive;
  std::vector<std::string> included;
  std::vector<std::string> excluded;
  std::vector<std::string> names;
};

int RunZip(Context& ctx, const ZipArgs& args);

}  // namespace shunt::commands
