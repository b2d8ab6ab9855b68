#include <algorithm>
#include <climits>
#include <csignal>

#include "base/text/text.h"
#include "shell/builtins/input.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"
#include "toolkit/numbers.h"

namespace shunt::shell {
namespace {

constexpr int kTimeoutStatus = 128 + SIGALRM;

std::optional<double> ParseSeconds(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  if (text.empty() || text == ".") return 0;
  return ParseFloat(text);
}

// False after a mistake.
bool ChooseCount(Invocation& call, const BuiltinOptions& options, RecordRules& rules) {
  const char letter = options.LastOf("nN");
  if (letter == 0) return true;
  const std::string_view text = *options.Value(letter);
  const int64_t count = ParseNumber(text).value_or(-1);
  if (count < 0 || count > INT_MAX) {
    call.Warn("{}: invalid number", text);
    return false;
  }
  rules.most = count;
  rules.uses_bytes = UsesBytes(call.shell);
  if (options.Has('N')) rules.delimiter = Stream::kNoDelimiter;
  return true;
}

bool StoreInArray(Invocation& call, std::string_view name, FieldCursor& fields) {
  if (!CheckName(call, name)) return false;
  if ((GetAttributes(call.shell, name).value_or(0) & kAssociative) != 0) {
    call.Warn("{}: not an indexed array", name);
    return false;
  }
  std::vector<std::string> values;
  MemoryCharge charge;
  while (!fields.done()) {
    CheckBudget();
    values.emplace_back(fields.TakeField());
    charge.Add(sizeof(std::string) + values.back().size());
  }
  charge.Set(0);
  return SetArray(call.shell, name, std::move(values));
}

bool StoreRecord(Invocation& call, const BuiltinOptions& options, const Record& record) {
  const std::optional<std::string_view> array = options.Value('a');
  if (!array && options.operands.empty()) return SetVariable(call.shell, "REPLY", record.text);
  const std::string separators =
      options.Has('N') ? "" : GetVariable(call.shell, "IFS").value_or(" \t\n");
  FieldCursor fields(record, separators);
  if (array) return StoreInArray(call, *array, fields);
  for (const std::string& name : options.operands) {
    const bool is_last = &name == &options.operands.back();
    if (!CheckReference(call, name) ||
        !SetReference(call.shell, name, is_last ? fields.TakeRest() : fields.TakeField())) {
      return false;
    }
  }
  return true;
}

int ReadFrom(Invocation& call, const BuiltinOptions& options, Stream& stream) {
  RecordRules rules{.delimiter = static_cast<unsigned char>(ChooseDelimiter(options)),
                    .is_raw = options.Has('r')};
  if (!ChooseCount(call, options, rules)) return 1;
  if (const std::optional<std::string_view> text = options.Value('t')) {
    const std::optional<double> seconds = ParseSeconds(*text);
    if (!seconds) {
      call.Warn("{}: invalid timeout specification", *text);
      return 1;
    }
    if (*seconds == 0) return stream.WaitReadable(Clock::now()) ? 0 : 1;
    rules.until = After(std::chrono::duration<double>(*seconds));
  } else if (const std::optional<std::string> preset = GetVariable(call.shell, "TMOUT")) {
    const double seconds = ParseSeconds(*preset).value_or(0);
    if (seconds > 0) rules.until = After(std::chrono::duration<double>(seconds));
  }
  if (!options.operands.empty() && !CheckReference(call, options.operands.front())) return 1;

  if (call.shell.traps.has_signals) rules.trapping = &call.shell;
  const Record record = ReadRecord(stream, rules);
  if (call.shell.flow != Flow::kNext) return call.shell.status;
  if (!StoreRecord(call, options, record)) return 1;
  if (record.end == Record::End::kTimeout) return kTimeoutStatus;
  return record.end == Record::End::kComplete ? 0 : 1;
}

}  // namespace

// As in bash, -e, -i, -p and -s only act on a terminal, and no descriptor here is one.
int ReadBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "ersa:d:i:n:p:t:u:N:");
  if (!options) return kUsageStatus;
  const std::optional<int> fd = ChooseDescriptor(call, *options);
  if (!fd) return 1;
  try {
    const StreamPtr held = call.shell.fds.Get(*fd);  // A trap may close the descriptor.
    return ReadFrom(call, *options, call.shell.fds[*fd]);
  } catch (const StreamError& failure) {
    call.Warn("read error: {}: {}", *fd, failure.error.Message());
    return 1;
  }
}

}  // namespace shunt::shell
