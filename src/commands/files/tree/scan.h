#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/context.h"

namespace shunt::commands::tree {

enum class Order : std::uint8_t { kName, kVersion, kSize, kModified, kChanged, kNone };
enum class First : std::uint8_t { kNeither, kDirectories, kFiles };
enum class Names : std::uint8_t { kEscaped, kRaw, kQuestionMarks };

struct Args {
  // What is listed, and in what order.
  bool all = false;
  bool directories_only = false;
  bool follow = false;
  bool ignore_case = false;
  bool match_directories = false;
  bool one_file_system = false;
  bool prune = false;
  bool reverse = false;
  bool sum_sizes = false;
  std::uint64_t levels = UINT64_MAX;
  std::uint64_t file_limit = 0;
  std::vector<std::string> wanted;
  std::vector<std::string> ignored;
  Order order = Order::kName;
  First first = First::kNeither;

  // How it is shown.
  bool ascii = false;
  bool classify = false;
  bool color = false;
  bool full_paths = false;
  bool group = false;
  bool inodes = false;
  bool json = false;
  bool mode = false;
  bool no_indent = false;
  bool no_report = false;
  bool quote = false;
  bool size = false;
  bool time = false;
  bool user = false;
  std::uint64_t size_base = 0;  // 1024 or 1000 for sizes with a unit.
  Names names = Names::kEscaped;
  std::optional<std::string> time_format;
  std::optional<std::string> output;

  std::vector<std::string> roots;
};

struct Node {
  bool is_directory() const { return target.is_directory(); }

  std::string path;
  FileInfo info;
  FileInfo target;  // The same, except for a link that leads somewhere.
  std::string link_text;
  std::string remark;  // Why a directory was not opened.
  bool exists = true;
  bool failed = false;
  std::vector<Node> children;
};

// The tree at `root`, held against `charge`.
Node Scan(const Files& files, const Args& args, const std::string& root, MemoryCharge& charge);

}  // namespace shunt::commands::tree
