#include "runtime/monty/program_host.h"

#include <sys/random.h>

#include "runtime/monty/file_calls.h"
#include "runtime/monty/stand_ins.h"

namespace shunt::runtime::monty {
namespace {

// Arms of OsCall.
constexpr int kGetEnviron = 22;
constexpr int kUrandom = 25;

void AddRandomBytes(std::size_t count, Values& result) {
  RequireMemory(count);
  std::string bytes(count, '\0');
  constexpr std::size_t kAtOnce = 256;  // getrandom() never gives less than this.
  for (std::size_t done = 0; done < count; done += kAtOnce) {
    CheckBudget();
    if (getrandom(&bytes[done], std::min(kAtOnce, count - done), 0) < 0)
      throw OsError({.code = errno});
  }
  result.Bytes(bytes);
}

}  // namespace

void ProgramHost::Print(std::string_view text, bool to_stderr) {
  if (ctx_ == nullptr) return;
  if (to_stderr) return ctx_->WriteError(text);
  ctx_->out.Write(text);
  ctx_->out.Flush();  // The worker has done the buffering.
}

void ProgramHost::CallFunction(std::span<const Message::Field> arguments, Values& result) {
  const auto argument = [&](std::size_t index) {
    return index < arguments.size() ? arguments[index] : Message::Field{};
  };
  const std::string_view name = argument(0).bytes;
  const std::string_view first = argument(1).bytes;
  if (const StandIn* stand_in = name == "source" ? FindStandIn(first) : nullptr) {
    result.Str(stand_in->source);
  } else if (name == "argv") {
    AddArguments(result);
  } else if (name == "read") {
    ReadInput(argument(1).number != 0, argument(2).number != 0, result);
  } else if (name == "write") {
    Print(first, argument(2).number != 0);
  } else if (name == "chmod") {
    const std::uint32_t mode = IntOf(argument(2)) & 07777;
    OrRaise(files_->SetAttributes(first, {.mode = mode}), first);
  } else if (name == "symlink") {
    OrRaise(files_->Symlink(first, argument(2).bytes), first, argument(2).bytes);
  } else if (name == "readlink") {
    result.Str(OrRaise(files_->ReadLink(first), first));
  } else {
    throw Exception{"ValueError", "unknown request to the host"};
  }
}

bool ProgramHost::CallSystem(const Message::Field& call, Values& result) {
  if (call.tag == kGetEnviron) {
    AddEnvironment(result);
  } else if (call.tag == kUrandom) {
    AddRandomBytes(Message(call.bytes).Number(1), result);
  } else {
    return CallFiles(*files_, held_, call, result);
  }
  return true;
}

std::optional<std::string_view> ProgramHost::Variable(std::string_view name) {
  return ctx_ != nullptr ? ctx_->env.Get(name) : std::nullopt;
}

void ProgramHost::ReadInput(bool all, bool binary, Values& result) {
  std::string whole;
  std::string_view bytes;
  if (ctx_ != nullptr) bytes = all ? whole = ctx_->in.ReadAll() : ctx_->in.NextLines();
  if (binary) {
    result.Bytes(bytes);
  } else {
    RequireText(bytes);
    result.Str(bytes);
  }
}

void ProgramHost::AddArguments(Values& result) const {
  std::vector<NodeId> words;
  for (const std::string& word : argv_) {
    RequireText(word);
    words.push_back(result.Str(word));
  }
  result.Sequence(kList, words);
}

void ProgramHost::AddEnvironment(Values& result) const {
  std::vector<NodeId> members;
  if (ctx_ != nullptr) {
    for (const auto& [name, value] : ctx_->env.variables()) {
      members.push_back(result.Str(name));
      members.push_back(result.Str(value));
    }
  }
  result.Dict(members);
}

}  // namespace shunt::runtime::monty
