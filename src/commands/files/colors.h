#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/file_info.h"
#include "toolkit/process.h"

namespace shunt::commands {

// The colours of file names, from LS_COLORS.
class Colors {
 public:
  // Whether the variables give colours, or name a terminal that has some.
  static bool AreAvailable(const Environment& env);

  explicit Colors(const Environment& env);

  // The parameters of the escape sequence, such as "01;34". Empty for no colour.
  std::string_view For(std::string_view name, const FileInfo& info, bool is_broken_link) const;
  // Of the name that a broken link holds.
  std::string_view ForMissing() const;

 private:
  std::string_view Get(std::string_view kind) const;
  std::string_view ForDirectory(std::uint32_t mode) const;
  std::string_view ForRegular(std::string_view name, const FileInfo& info) const;

  std::map<std::string, std::string, std::less<>> kinds_;
  std::vector<std::pair<std::string, std::string>> endings_;  // In lower case.
};

}  // namespace shunt::commands
