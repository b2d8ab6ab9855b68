#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

using Lines = std::vector<std::string>;

int List(Invocation& call, const Lines& lines, std::span<const std::string> operands) {
  if (operands.size() > 1) {
    call.Warn("too many arguments");
    return 1;
  }
  const std::optional<int64_t> count = operands.empty() ? INT64_MAX : ParseNumber(operands.front());
  if (!count) {
    call.Warn("{}: numeric argument required", operands.front());
    return 1;
  }
  for (size_t i = lines.size() - std::min<size_t>(*count, lines.size()); i < lines.size(); ++i) {
    call.out.Print("{:5}  {}\n", i + 1, lines[i]);
  }
  return 0;
}

// A negative position counts back from the end.
std::optional<int64_t> ToIndex(std::string_view position, const Lines& lines) {
  const std::optional<int64_t> number = ParseNumber(position);
  if (!number) return std::nullopt;
  const int64_t index = *number + (*number < 0 ? std::ssize(lines) : -1);
  return index >= 0 && index < std::ssize(lines) ? std::optional(index) : std::nullopt;
}

bool Delete(Invocation& call, std::string_view range, Lines& lines) {
  const size_t dash = range.find('-', 1);
  const std::optional<int64_t> first = ToIndex(range.substr(0, dash), lines);
  const std::optional<int64_t> last =
      dash == std::string_view::npos ? first : ToIndex(range.substr(dash + 1), lines);
  if (!first || !last || *first > *last) {
    call.Warn("{}: history position out of range", range);
    return false;
  }
  lines.erase(lines.begin() + *first, lines.begin() + *last + 1);
  return true;
}

Expected<void> Transfer(const Files& files, char letter, std::string_view path, Lines& lines) {
  if (letter == 'w') return files.WriteFile(path, lines.empty() ? "" : Join(lines, "\n") + '\n');
  const std::string text = SHUNT_TRY(files.ReadFile(path));
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return {};
}

bool UseFile(Invocation& call, char letter, std::span<const std::string> operands, Lines& lines) {
  const std::optional<std::string> path =
      operands.empty() ? GetVariable(call.shell, "HISTFILE") : operands.front();
  if (!path) {
    call.Warn("-{}: name a file, or set HISTFILE", letter);
    return false;
  }
  const Expected<void> done = Transfer(call.shell.files(), letter, *path, lines);
  if (!done) call.Warn("{}: {}", *path, done.error().Message());
  return done.has_value();
}

}  // namespace

int HistoryBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "acd:npsrw");
  if (!options) return kUsageStatus;
  if (const char letter = options->LastOf("anp")) {
    call.Warn("-{}: this option is not supported", letter);
    return kUsageStatus;
  }
  History& history = call.shell.services->history;
  Lines lines = options->Has('c') ? Lines() : history.Lines();
  if (options->letters.empty()) return List(call, lines, options->operands);
  if (options->Has('s')) {
    if (!options->operands.empty()) lines.push_back(Join(options->operands, " "));
  } else if (const std::optional<std::string_view> range = options->Value('d')) {
    if (!Delete(call, *range, lines)) return 1;
  } else if (const char letter = options->LastOf("rw")) {
    if (!UseFile(call, letter, options->operands, lines)) return 1;
  }
  history.Replace(std::move(lines));
  return 0;
}

}  // namespace shunt::shell
