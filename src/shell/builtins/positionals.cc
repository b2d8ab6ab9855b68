// shift and getopts.
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/errors.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

// Where getopts stands in its words, and what it has just passed.
struct Scan {
  enum class Found { kOption, kUnknown, kMissingValue, kEnd };

  size_t index = 0;   // OPTIND - 1.
  size_t offset = 0;  // In that word.
  char letter = 0;
  std::optional<std::string_view> value;
};

Scan::Found Advance(Scan& scan, std::span<const std::string> words, std::string_view known) {
  scan.index = std::min(scan.index, words.size());
  if (scan.index == words.size() || scan.offset >= words[scan.index].size()) scan.offset = 0;
  if (scan.index == words.size()) return Scan::Found::kEnd;
  const std::string_view word = words[scan.index];
  if (scan.offset == 0) {
    if (word == "--") ++scan.index;
    if (word == "--" || word.size() < 2 || word.front() != '-') return Scan::Found::kEnd;
    scan.offset = 1;
  }
  scan.letter = word[scan.offset++];
  const std::string_view attached = word.substr(scan.offset);
  const size_t position = scan.letter == ':' ? std::string_view::npos : known.find(scan.letter);
  const bool is_known = position != std::string_view::npos;
  const bool takes_value = is_known && known.substr(position + 1).starts_with(':');
  if (attached.empty() || takes_value) {
    ++scan.index;
    scan.offset = 0;
  }
  if (!takes_value) return is_known ? Scan::Found::kOption : Scan::Found::kUnknown;
  if (attached.empty() && scan.index == words.size()) return Scan::Found::kMissingValue;
  scan.value = attached.empty() ? std::string_view(words[scan.index++]) : attached;
  return Scan::Found::kOption;
}

// Sets OPTARG or complains, and returns what the script's variable gets.
char Report(Shell& shell, const Scan& scan, Scan::Found found, bool is_silent) {
  const bool is_mistake = found == Scan::Found::kUnknown || found == Scan::Found::kMissingValue;
  if (is_mistake && is_silent) {
    SetVariable(shell, "OPTARG", std::string_view(&scan.letter, 1));
    return found == Scan::Found::kUnknown ? '?' : ':';
  }
  scan.value ? SetVariable(shell, "OPTARG", *scan.value) : UnsetVariable(shell, "OPTARG");
  if (is_mistake && GetVariable(shell, "OPTERR") != "0") {
    const std::string_view fault =
        found == Scan::Found::kUnknown ? "illegal option" : "option requires an argument";
    WriteError(shell,
               fmt::format("{}: {} -- {}\n", shell.name == kSessionName ? "bash" : shell.name,
                           fault, scan.letter));
  }
  return found == Scan::Found::kOption ? scan.letter : '?';
}

}  // namespace

int ShiftBuiltin(Invocation& call) {
  std::span<const std::string> words = call.args;
  if (!words.empty() && words.front() == "--help") return ParseOptions(call, "") ? 0 : kUsageStatus;
  if (!words.empty() && words.front() == "--") words = words.subspan(1);
  const std::optional<int64_t> count = words.empty() ? 1 : ParseNumber(words.front());
  if (!count) {
    call.Warn("{}: numeric argument required", words.front());
    return 1;
  }
  if (words.size() > 1) {
    call.Warn("too many arguments");
    throw ShellError{ShellError::Reach::kInput};
  }
  if (static_cast<uint64_t>(*count) <= call.shell.positionals.size()) {
    call.shell.positionals.Shift(*count);
    return 0;
  }
  if (*count < 0 || call.shell.options.shift_verbose) {
    call.Warn("{}shift count out of range", words.empty() ? "" : words.front() + ": ");
  }
  return 1;
}

int GetoptsBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  const std::span<const std::string> operands = options->operands;
  if (operands.size() < 2) return PrintUsage(call);
  Shell& shell = call.shell;
  const int64_t index = ParseNumber(GetVariable(shell, "OPTIND").value_or("")).value_or(1);
  Scan scan{static_cast<size_t>(std::max<int64_t>(index, 1) - 1), shell.builtins.getopts_offset};
  const Scan::Found found = Advance(
      scan, operands.size() > 2 ? operands.subspan(2) : shell.positionals.all(), operands[0]);
  SetVariable(shell, "OPTIND", std::to_string(scan.index + 1));
  shell.builtins.getopts_offset = scan.offset;
  const char result = Report(shell, scan, found, operands[0].starts_with(':'));
  if (!CheckName(call, operands[1])) return 1;
  if (!SetVariable(shell, operands[1], std::string_view(&result, 1))) return kUsageStatus;
  return found == Scan::Found::kEnd ? 1 : 0;
}

}  // namespace shunt::shell
