#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/formats/archives.h"

namespace shunt::commands::tar {

inline constexpr int kDiffers = 1;
inline constexpr int kFailure = 2;

enum class Operation : std::uint8_t { kNone, kCreate, kAppend, kUpdate, kList, kExtract, kCompare };
enum class OldFiles : std::uint8_t { kReplace, kRefuse, kSkip, kKeepNewer };

// An option or operand that holds for the operands after it.
struct Step {
  enum class Kind : std::uint8_t {
    kName,
    kNamesFile,
    kDirectory,
    kExclude,
    kExcludeFile,
    kRecursion,
    kNoRecursion,
  };

  Kind kind;
  std::string text;
};

struct Args {
  bool Writes() const {
    return operation == Operation::kCreate || operation == Operation::kAppend ||
           operation == Operation::kUpdate;
  }

  Operation operation = Operation::kNone;
  std::string archive = "-";
  ArchiveFormat format = ArchiveFormat::kGnuTar;
  Compression compression = Compression::kNone;
  OldFiles old_files = OldFiles::kReplace;
  int verbosity = 0;
  std::uint64_t stripped = 0;
  bool absolute_names = false;
  bool auto_compress = false;
  bool dereference = false;
  bool exact_modes = false;
  bool full_time = false;
  bool hard_dereference = false;
  bool ignore_failed_read = false;
  bool null = false;
  bool numeric_owner = false;
  bool one_file_system = false;
  bool remove_files = false;
  bool shows_new_names = false;
  bool to_stdout = false;
  bool touch = false;
  bool utc = false;
  bool wildcards = false;
  std::optional<std::string> owner;
  std::optional<std::string> group;
  std::optional<std::string> mode;
  std::optional<std::string> mtime;
  std::vector<std::string> transforms;
  std::vector<Step> steps;
};

}  // namespace shunt::commands::tar
