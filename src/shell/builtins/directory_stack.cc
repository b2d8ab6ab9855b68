// dirs, pushd and popd.
#include <algorithm>

#include "shell/builtins/arguments.h"
#include "shell/builtins/cd.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

// As dirs lists them: the working directory first.
using Entries = std::vector<std::string>;

Entries Load(const Shell& shell) {
  Entries entries{shell.cwd};
  const std::vector<std::string>& stack = shell.builtins.directory_stack;
  entries.insert(entries.end(), stack.rbegin(), stack.rend());
  return entries;
}

size_t Footprint(std::span<const std::string> paths) {
  size_t bytes = 0;
  for (const std::string& path : paths) bytes += sizeof(std::string) + path.size();
  return bytes;
}

// Keeps all but the first entry.
void Save(Shell& shell, const Entries& entries) {
  BuiltinState& state = shell.builtins;
  state.charge.Add(Footprint(std::span(entries).subspan(1)));
  state.charge.Subtract(Footprint(state.directory_stack));
  state.directory_stack.assign(entries.rbegin(), entries.rend() - 1);
}

struct Request {
  std::string letters;
  std::string_view offset;  // +N or -N.
  std::span<const std::string> operands;
};

// After a mistake, this has printed the usage and gives nothing.
std::optional<Request> ParseRequest(Invocation& call, std::string_view known) {
  Request request{.operands = call.args};
  for (; !request.operands.empty(); request.operands = request.operands.subspan(1)) {
    const std::string_view word = request.operands.front();
    if (word == "--") request.operands = request.operands.subspan(1);
    if (word == "--" || word == "-" || !(word.starts_with('+') || word.starts_with('-'))) break;
    if (word.size() == 2 && word.front() == '-' && known.contains(word.back())) {
      request.letters += word.back();
    } else if (ParseNumber(word.substr(1))) {
      request.offset = word;
    } else {
      call.Warn("{}: invalid number", word);
      PrintUsage(call);
      return std::nullopt;
    }
  }
  return request;
}

std::optional<size_t> FindEntry(Invocation& call, const Entries& entries, std::string_view offset) {
  const auto count = static_cast<size_t>(*ParseNumber(offset.substr(1)));
  if (count < entries.size()) return offset.front() == '+' ? count : entries.size() - 1 - count;
  if (entries.size() == 1) {
    call.Warn("directory stack empty");
  } else {
    call.Warn("{}: directory stack index out of range",
              call.name == "dirs" ? offset.substr(1) : offset);
  }
  return std::nullopt;
}

void PrintEntry(Invocation& call, std::string_view path, size_t index, std::string_view letters) {
  if (letters.contains('v')) call.out.Print("{:2}  ", index);
  const std::string home =
      letters.contains('l') ? "" : GetVariable(call.shell, "HOME").value_or("");
  if (home.size() > 1 && path.starts_with(home) &&
      (path.size() == home.size() || path[home.size()] == '/')) {
    call.out.Put('~');
    path.remove_prefix(home.size());
  }
  call.out.Write(path);
}

int PrintStack(Invocation& call, std::string_view letters = {}) {
  const Entries entries = Load(call.shell);
  const bool in_lines = letters.contains('p') || letters.contains('v');
  for (size_t i = 0; i < entries.size(); ++i) {
    PrintEntry(call, entries[i], i, letters);
    call.out.Put(in_lines || i + 1 == entries.size() ? '\n' : ' ');
  }
  return 0;
}

// Makes `entries` the stack, if its top can be entered.
int EnterTop(Invocation& call, const Entries& entries) {
  if (!ChangeDirectory(call, entries.front(), call.shell.options.physical)) return 1;
  Save(call.shell, entries);
  return PrintStack(call);
}

int Rearrange(Invocation& call, const Request& request, Entries entries) {
  const bool stays = request.letters.contains('n');
  if (!request.offset.empty()) {
    const std::optional<size_t> index = FindEntry(call, entries, request.offset);
    if (!index) return 1;
    std::ranges::rotate(entries, entries.begin() + static_cast<ptrdiff_t>(*index));
  } else if (stays) {
    return 0;
  } else if (entries.size() == 1) {
    call.Warn("no other directory");
    return 1;
  } else {
    std::swap(entries[0], entries[1]);
  }
  Save(call.shell, entries);
  return stays ? 0 : EnterTop(call, entries);
}

int RefuseOperand(Invocation& call, const Request& request, std::string_view what) {
  call.Warn("{}: invalid {}", request.operands.front(), what);
  return PrintUsage(call);
}

}  // namespace

int DirsBuiltin(Invocation& call) {
  const std::optional<Request> request = ParseRequest(call, "clpv");
  if (!request) return kUsageStatus;
  if (!request->operands.empty()) return RefuseOperand(call, *request, "option");
  if (request->letters.contains('c')) {
    Save(call.shell, {call.shell.cwd});
    return 0;
  }
  if (request->offset.empty()) return PrintStack(call, request->letters);
  const Entries entries = Load(call.shell);
  const std::optional<size_t> index = FindEntry(call, entries, request->offset);
  if (!index) return 1;
  PrintEntry(call, entries[*index], *index, request->letters);
  call.out.Put('\n');
  return 0;
}

int PushdBuiltin(Invocation& call) {
  const std::optional<Request> request = ParseRequest(call, "n");
  if (!request) return kUsageStatus;
  Entries entries = Load(call.shell);
  if (!request->offset.empty() || request->operands.empty()) {
    return Rearrange(call, *request, std::move(entries));
  }
  if (request->letters.contains('n')) {
    entries.insert(entries.begin() + 1, request->operands.front());
    Save(call.shell, entries);
    return PrintStack(call);
  }
  if (request->operands.size() > 1) {
    call.Warn("too many arguments");
    return 1;
  }
  entries.insert(entries.begin(), request->operands.front());
  return EnterTop(call, entries);
}

int PopdBuiltin(Invocation& call) {
  const std::optional<Request> request = ParseRequest(call, "n");
  if (!request) return kUsageStatus;
  if (!request->operands.empty()) return RefuseOperand(call, *request, "argument");
  Entries entries = Load(call.shell);
  if (entries.size() == 1) {
    call.Warn("directory stack empty");
    return 1;
  }
  std::optional<size_t> index =
      request->offset.empty() ? 0 : FindEntry(call, entries, request->offset);
  if (!index) return 1;
  if (index == 0 && request->letters.contains('n')) index = 1;
  entries.erase(entries.begin() + static_cast<ptrdiff_t>(*index));
  if (index == 0) return EnterTop(call, entries);
  Save(call.shell, entries);
  return PrintStack(call);
}

}  // namespace shunt::shell
