#pragma once

// Asks a profile's hooks, in the current task, and joins their answers.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/tasks/host_call.h"
#include "policy/scripts/script_context.h"
#include "policy/scripts/scripts.h"
#include "shunt/results.h"

namespace shunt::policy {

// What the rules and hooks made of one command, file operation or variable write.
struct Judgment {
  // Of a deny or a failure, only the first is kept.
  void Add(const Refusal& objection);

  std::optional<Refusal> refusal;
  std::vector<Refusal> asks;  // They only count without a refusal.
};

template <typename Context>
struct Hook {
  using Function = HostFunction<std::optional<Objection>, Context>;

  std::string name;
  std::variant<Function, Program> source;
};

// Asks each hook in turn, until one refuses. `files` is what scripts may read.
template <typename Context>
void HearHooks(const std::vector<Hook<Context>>& hooks, const Context& ctx,
               const HookSetting& setting, const Files& files, Judgment& judgment);

}  // namespace shunt::policy
