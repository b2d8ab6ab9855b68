#include <climits>

#include "base/io/memory_stream.h"
#include "base/io/reader.h"
#include "shell/builtins/input.h"
#include "shell/builtins/table.h"
#include "shell/interpreter.h"
#include "shell/quoting.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

struct MapRequest {
  std::string_view array;
  char delimiter = '\n';
  bool trims = false;
  int64_t skipped = 0;
  int64_t most = 0;     // 0 means all.
  int64_t origin = -1;  // Unless it is given, the array is emptied first.
  std::optional<std::string_view> callback;
  int64_t quantum = 5000;
};

bool TakeCount(Invocation& call, std::optional<std::string_view> text, std::string_view what,
               int64_t& count, int64_t least = 0) {
  if (!text) return true;
  count = ParseNumber(*text).value_or(-1);
  if (count >= least && count <= UINT_MAX) return true;
  call.Warn("{}: invalid {}", *text, what);
  return false;
}

class LineSource {
 public:
  LineSource(StreamPtr stream, const MapRequest& request)
      : in_(std::move(stream)), request_(request) {
    for (int64_t i = 0; i < request.skipped && in_.NextLine(request.delimiter);) ++i;
  }

  std::optional<std::string> Next() {
    if (request_.most != 0 && count_ == request_.most) return std::nullopt;
    const std::optional<std::string_view> line = in_.NextLine(request_.delimiter);
    if (!line) return std::nullopt;
    ++count_;
    std::string value(*line);
    if (!request_.trims && !in_.missing_delimiter()) value += request_.delimiter;
    value.resize(std::min(value.find('\0'), value.size()));
    return value;
  }

  int64_t count() const { return count_; }
  void Release() { in_.Release(); }

 private:
  Reader in_;
  const MapRequest& request_;
  int64_t count_ = 0;
};

bool StoreAtOnce(Shell& shell, const MapRequest& request, LineSource& lines) {
  std::vector<std::string> values;
  MemoryCharge charge;
  while (std::optional<std::string> line = lines.Next()) {
    charge.Add(sizeof(std::string) + line->size());
    values.push_back(std::move(*line));
  }
  charge.Set(0);
  return SetArray(shell, request.array, std::move(values));
}

bool StoreOneByOne(Shell& shell, const MapRequest& request, LineSource& lines) {
  if (request.origin < 0 && !SetArray(shell, request.array, {})) return false;
  int64_t index = std::max<int64_t>(request.origin, 0);
  while (std::optional<std::string> line = lines.Next()) {
    if (request.callback && lines.count() % request.quantum == 0) {
      lines.Release();
      RunText(shell, fmt::format("{} {} {}", *request.callback, index, SingleQuote(*line)),
              "mapfile", shell.line);
      if (shell.flow != Flow::kNext) break;
    }
    if (!SetElement(shell, request.array, index++, std::move(*line))) return false;
  }
  return true;
}

}  // namespace

int MapfileBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "d:u:n:O:tC:c:s:");
  if (!options) return kUsageStatus;
  MapRequest request{
      .array = options->operands.empty() ? "MAPFILE" : std::string_view(options->operands.front()),
      .delimiter = ChooseDelimiter(*options),
      .trims = options->Has('t'),
      .callback = options->Value('C')};
  if (request.array.empty()) {
    call.Warn("empty array variable name");
    return kUsageStatus;
  }
  const std::optional<int> fd = ChooseDescriptor(call, *options);
  if (!fd || !TakeCount(call, options->Value('n'), "line count", request.most) ||
      !TakeCount(call, options->Value('s'), "line count", request.skipped) ||
      !TakeCount(call, options->Value('O'), "array origin", request.origin) ||
      !TakeCount(call, options->Value('c'), "callback quantum", request.quantum, 1) ||
      !CheckName(call, request.array)) {
    return 1;
  }
  Shell& shell = call.shell;
  if ((GetAttributes(shell, request.array).value_or(0) & kAssociative) != 0) {
    call.Warn("{}: not an indexed array", request.array);
    return 1;
  }
  if (shell.fds.Get(*fd) == nullptr) ThrowReadError({.code = EBADF});
  const bool is_directory = shell.fds[*fd].Info().is_directory();  // To bash, it is empty.
  LineSource lines(is_directory ? MakeTextSource("") : shell.fds.Get(*fd), request);
  const bool stored = request.callback || request.origin >= 0 ? StoreOneByOne(shell, request, lines)
                                                              : StoreAtOnce(shell, request, lines);
  if (shell.flow != Flow::kNext) return shell.status;
  return stored ? 0 : 1;
}

}  // namespace shunt::shell
