#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/archives/gzip_stream.h"
#include "toolkit/context.h"

namespace shunt::commands {

struct GzipArgs {
  // Whether a file makes way for another.
  bool Replaces() const { return !to_stdout && !list && !test; }
  // The name without its suffix, if it has one that marks a compressed file.
  std::optional<std::string> PlainName(std::string_view path) const;

  bool decompress = false;
  bool to_stdout = false;
  bool force = false;
  bool keep = false;
  bool list = false;
  bool test = false;
  bool recursive = false;
  int verbosity = 0;
  int level = kUsualLevel;
  std::optional<bool> keeps_name;
  std::string suffix = ".gz";
  std::vector<std::string> files;
};

int RunGzip(Context& ctx, const GzipArgs& args);

}  // namespace shunt::commands
