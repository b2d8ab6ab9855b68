#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/decision.h"
#include "runtime/runtime.h"

namespace shunt::workspace {

// Admits the processes that one command starts on a runtime, as if each had been typed.
class ChildAdmission final : public runtime::ChildGate {
 public:
  ChildAdmission(policy::Decider& decider, const policy::RuntimeEntry& runtime)
      : decider_(decider), admission_(decider.admission()), runtime_(runtime) {}

  // For a whole line, whose commands were admitted before it started: each may start once more.
  void AddAdmitted(std::vector<std::string> words) { admitted_.push_back(std::move(words)); }

  std::optional<std::string> Admit(const runtime::ChildCommand& child) override;
  bool Lists(std::span<const std::string> words) override;

 private:
  std::optional<Refusal> Judge(const runtime::ChildCommand& child);

  policy::Decider& decider_;
  policy::Admission& admission_;
  const policy::RuntimeEntry& runtime_;
  std::vector<std::vector<std::string>> admitted_;
  std::vector<policy::CommandRunPtr> approved_;  // When a child ends is not known here.
};

}  // namespace shunt::workspace
