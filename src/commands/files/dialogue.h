#pragma once

#include <span>
#include <string>
#include <string_view>

#include "toolkit/context.h"
#include "toolkit/quote.h"

// What the file tools say to the user, and ask.

namespace shunt::commands {

// Prints "NAME: WHAT 'PATH': ERROR". Returns false, for the caller to pass on.
bool Complain(Context& ctx, std::string_view what, std::string_view path, const Error& error);
// Complains if `outcome` is a failure. Returns whether it is a success.
bool Check(Context& ctx, const Expected<void>& outcome, std::string_view what,
           std::string_view path);
// Prints "NAME: PATH: ERROR", and returns false.
bool ComplainOfPath(Context& ctx, std::string_view path, const Error& error);
// For a file that an option names. It dies with the message of Complain().
FileInfo StatOrDie(Context& ctx, std::string_view path, std::string_view what,
                   Follow follow = Follow::kYes);

// Prints `prompt` on stderr, and reads a line from stdin.
bool ReadsYes(Context& ctx, std::string_view prompt);
// With the prompt "NAME: QUESTION? ".
bool Confirm(Context& ctx, std::string_view question);

// The failsafe of --preserve-root: says so if `path` is the root directory.
bool RefuseRoot(Context& ctx, std::string_view path, const FileInfo& info);

// Dies unless there is one. Then the status is 1 if `act` returned false for any.
template <typename Act>
int ForEachOperand(std::span<const std::string> operands, Act act) {
  if (operands.empty()) DieWithUsage("missing operand");
  int status = 0;
  for (const std::string& operand : operands) {
    CheckBudget();
    if (!act(operand)) status = 1;
  }
  return status;
}

}  // namespace shunt::commands
