#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/files/quoting_style.h"
#include "toolkit/context.h"

namespace shunt::commands::patch {

enum class Format : std::uint8_t { kAny, kNormal, kContext, kUnified };

struct Args {
  enum class Verbosity : std::uint8_t { kSilent, kUsual, kVerbose };
  enum class ReadOnly : std::uint8_t { kIgnore, kWarn, kFail };

  bool silent() const { return verbosity == Verbosity::kSilent; }
  bool verbose() const { return verbosity == Verbosity::kVerbose; }

  std::optional<std::size_t> strip;  // Without it, only the last component of a name counts.
  std::size_t fuzz = 2;
  Format format = Format::kAny;
  Format reject_format = Format::kAny;
  Verbosity verbosity = Verbosity::kUsual;
  ReadOnly read_only = ReadOnly::kWarn;
  QuotingStyle quoting = QuotingStyle::kShell;
  bool loose_blanks = false;
  bool binary = false;
  bool reverse = false;
  bool forward = false;
  bool force = false;
  bool batch = false;
  bool dry_run = false;
  bool removes_empty = false;
  bool backs_up = false;
  bool backs_up_mismatch = true;
  std::optional<std::string> backup_control;
  std::optional<std::string> backup_prefix;
  std::optional<std::string> backup_name_prefix;
  std::optional<std::string> backup_suffix;
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> reject_file;
  std::string directory;
  std::vector<std::string> operands;
};

int Run(Context& ctx, const Args& args);

// An error that ends the whole command.
template <typename... Values>
[[noreturn]] void Fatal(fmt::format_string<Values...> format, Values&&... values) {
  Die("**** {}", fmt::vformat(format, fmt::make_format_args(values...)));
}

}  // namespace shunt::commands::patch
