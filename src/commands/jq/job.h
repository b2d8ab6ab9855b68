#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What passes between the command and its worker. The command sends a Job. The worker then sends
// frames that each start with a Message byte, of which kExit is the last.

namespace shunt::commands::jq {

enum class Message : char {
  kStdout = 'o',
  kStderr = 'e',
  kExit = 'x',  // The status, in decimal.
  // Each of these is answered by two frames: an errno value in decimal, and bytes.
  // A path. It replaces the open file. If there are bytes, they are fields: the whole of this input
  // and of the next few, which are then not asked for.
  kOpen = 'f',
  kReadFile = 'r',
  kReadStdin = 'i',
  kLoad = 'l',  // A path. The answer is the whole file.
  kExists = 's',
};

inline constexpr std::string_view kConfiguration = "libjq in a worker process of shunt";
inline constexpr int kUsageStatus = 2;
inline constexpr int kNoResultStatus = 4;
inline constexpr int kTabIndent = -1;
inline constexpr int kNoIndent = -2;

// For --exit-status.
constexpr int StatusByResult(std::optional<bool> last_was_true) {
  return !last_was_true ? kNoResultStatus : *last_was_true ? 0 : 1;
}

struct Switches {
  bool null_input = false;
  bool raw_input = false;
  bool slurp = false;
  bool stream = false;
  bool stream_errors = false;
  bool seq = false;
  bool raw_output = false;
  bool join_output = false;
  bool nul_output = false;
  bool ascii = false;
  bool sort_keys = false;
  bool color = false;
  bool monochrome = false;
  bool unbuffered = false;
  bool exit_status = false;
  bool from_file = false;
  bool disassemble = false;
  std::int8_t trace = 0;
  std::int8_t indent = 2;
};

// A value from the command line.
struct Argument {
  enum class Kind : char { kText = 't', kJson = 'j', kRawFile = 'r', kSlurpFile = 's' };

  Kind kind;
  std::string name;  // Unused for a positional one.
  std::string value;
};

struct Job {
  static Job Unpack(std::string_view frame);
  std::string Pack() const;

  Switches switches;
  std::string filter = ".";  // A path, with `from_file`.
  std::vector<std::string> inputs;
  std::vector<std::string> libraries;
  std::vector<std::string> variables;  // NAME=VALUE.
  std::vector<Argument> named;
  std::vector<Argument> positional;
  std::uint64_t done_lines = 0;  // With -R, so many blank ones stand for input that is done.
};

}  // namespace shunt::commands::jq
