#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text/pattern.h"
#include "commands/files/describe.h"
#include "commands/files/quoting_style.h"
#include "commands/files/size_format.h"
#include "toolkit/context.h"

namespace shunt::commands::ls {

enum class Format : std::uint8_t { kLines, kLong, kColumns, kAcross, kCommas };
enum class Hidden : std::uint8_t { kOmit, kAllButDots, kAll };
enum class Indicators : std::uint8_t { kNone, kSlash, kFileType, kClassify };
enum class Order : std::uint8_t { kName, kNone, kTime, kSize, kExtension, kVersion, kWidth };
enum class Dereference : std::uint8_t { kNever, kOperandsToDirectories, kOperands, kAlways };

struct Args {
  Format format = Format::kLines;
  Hidden hidden = Hidden::kOmit;
  Indicators indicators = Indicators::kNone;
  std::optional<Order> order;
  std::optional<Dereference> dereference;
  std::optional<QuotingStyle> quoting;
  TimeField time = TimeField::kModified;
  std::optional<std::string> time_style;
  std::optional<SizeFormat> sizes;
  std::optional<std::uint64_t> width;
  std::uint64_t tab_size = 8;
  std::vector<Pattern> ignored;
  std::vector<Pattern> ignored_unless_all;
  char line_end = '\n';
  bool author = false;
  bool blocks = false;
  bool color = false;
  bool directories_first = false;
  bool directories_themselves = false;
  bool group = true;
  bool hide_controls = false;
  bool inodes = false;
  bool kibibytes = false;
  bool numeric_ids = false;
  bool owner = true;
  bool recursive = false;
  bool reverse = false;
  std::vector<std::string> paths;
};

struct Entry {
  std::string name;
  FileInfo info;  // Only the type, unless `examined`.
  bool examined = false;
  std::string link_text;
  std::optional<FileInfo> link_target;
};

int Run(Context& ctx, const Args& args);

}  // namespace shunt::commands::ls
