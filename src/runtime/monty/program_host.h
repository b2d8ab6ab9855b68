#pragma once

#include <string>
#include <vector>

#include "runtime/monty/held_files.h"
#include "runtime/monty/protocol.h"
#include "toolkit/context.h"

namespace shunt::runtime::monty {

// A program's view of the session.
class ProgramHost final : public Host {
 public:
  // For code that is only compiled.
  ProgramHost() = default;
  // For an expression script: it has no input and no variables, and what it prints is dropped.
  explicit ProgramHost(const Files& files) : files_(&files) {}
  ProgramHost(Context& ctx, std::vector<std::string> argv)
      : files_(&ctx.files), ctx_(&ctx), argv_(std::move(argv)) {}

  void Print(std::string_view text, bool to_stderr) override;
  void CallFunction(std::span<const Message::Field> arguments, Values& result) override;
  bool CallSystem(const Message::Field& call, Values& result) override;
  std::optional<std::string_view> Variable(std::string_view name) override;

  HeldFiles& held_files() { return held_; }

 private:
  void ReadInput(bool all, bool binary, Values& result);
  void AddArguments(Values& result) const;
  void AddEnvironment(Values& result) const;

  const Files* const files_ = nullptr;
  Context* const ctx_ = nullptr;
  const std::vector<std::string> argv_{""};
  HeldFiles held_;
};

}  // namespace shunt::runtime::monty
