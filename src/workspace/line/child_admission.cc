#include "workspace/line/child_admission.h"

#include <algorithm>

#include "policy/catalog.h"

namespace shunt::workspace {

std::optional<std::string> ChildAdmission::Admit(const runtime::ChildCommand& child) {
  const std::optional<Refusal> refusal = Judge(child);
  if (policy::AuditListener* listener = admission_.listener();
      listener != nullptr && (!child.is_typed || refusal))
    listener->OnChild(child.words, child.cwd, refusal);
  // A pending ask ends the line here.
  admission_.Conclude(policy::ProgramName(child.words.front()), refusal);
  if (!refusal) return std::nullopt;
  return policy::DescribeRefusal(policy::ProgramName(child.words.front()), *refusal);
}

std::optional<Refusal> ChildAdmission::Judge(const runtime::ChildCommand& child) {
  policy::CommandRequest request{.kind = policy::CommandRequest::Kind::kChild,
                                 .words = child.words,
                                 .cwd = child.cwd,
                                 .runtime = &runtime_};
  const auto earlier = std::ranges::find_if(
      admitted_, [&](const auto& words) { return std::ranges::equal(words, child.words); });
  if (earlier != admitted_.end()) {
    admitted_.erase(earlier);
  } else if (!child.is_typed) {
    request.needs_listing = child.needs_listing;
    policy::CommandDecision decision = decider_.DecideCommand(request, policy::Purpose::kRun);
    if (decision.refusal) return decision.refusal;
    policy::CommandRunPtr& run = decision.run;
    if (run != nullptr && run->is_approved) {
      std::erase_if(approved_,
                    [&](const policy::CommandRunPtr& old) { return old->words == run->words; });
      approved_.push_back(std::move(run));
    }
  }
  // A link gives a program another name, but not other rules.
  policy::CommandWords named(child.words);
  if (child.real_name.empty() || child.real_name == child.words.front() ||
      admission_.profile().rules.JudgeCommand(named) != nullptr)
    return std::nullopt;
  std::vector<std::string> real(child.words.begin(), child.words.end());
  real.front() = child.real_name;
  request.words = real;
  request.needs_listing = request.hears_hooks = false;
  return decider_.DecideCommand(request, policy::Purpose::kRun).refusal;
}

bool ChildAdmission::Lists(std::span<const std::string> words) {
  policy::CommandWords command(words);
  return admission_.profile().rules.CheckListing(command) == policy::Rules::Listing::kAllowed;
}

}  // namespace shunt::workspace
