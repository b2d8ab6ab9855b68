#include "policy/routing/placement.h"

#include <algorithm>

#include "base/text/short_names.h"

namespace shunt::policy {

bool RuntimeEntry::CapturesByName(std::string_view command) const {
  return std::ranges::any_of(captures,
                             [&](const std::string& name) { return IsSameShort(name, command); });
}

const RuntimeEntry* FindEntry(std::span<const RuntimeEntry> entries, std::string_view name) {
  const auto found =
      std::ranges::find(entries, name == "vfs" ? kWorkspace : name, &RuntimeEntry::name);
  return found == entries.end() ? nullptr : &*found;
}

bool Placement::IsWilling(const RuntimeEntry& entry) const {
  return std::ranges::find(unwilling_, &entry) == unwilling_.end();
}

Destination Placement::Place(std::string_view command, bool in_process) const {
  using Why = Destination::Why;
  // The host's commands are the workspace's own, so `@external` does not cover them.
  const RuntimeEntry& first = entries_.front();
  in_process = in_process || (first.serves_host_commands && first.CapturesByName(command));
  if (routed_ != nullptr &&
      (routed_->CapturesByName(command) || (routed_->captures_external && !in_process))) {
    return {routed_, Why::kRouted};
  }
  bool captured = false;
  for (const RuntimeEntry& entry : entries_) {
    if (!entry.CapturesByName(command) || entry.needs_route) continue;
    if (IsWilling(entry)) return {&entry, Why::kFirstWilling};
    captured = true;
  }
  // A name that an entry lists is known, so those entries come before any that take the unknown.
  for (const RuntimeEntry& entry : entries_) {
    const bool serves =
        in_process ? entry.runtime == nullptr && !captured : entry.captures_external;
    if (!serves) continue;
    if (IsWilling(entry)) return {&entry, in_process ? Why::kInProcess : Why::kExternal};
    captured = true;
  }
  return {nullptr, captured ? Why::kNoneWilling : Why::kUnknown};
}

Destination Placement::DestinationAfter(const RuntimeEntry& entry, std::string_view command) const {
  Destination destination{nullptr, Destination::Why::kNoneWilling};
  for (const RuntimeEntry& later : entries_.subspan(&entry - entries_.data() + 1)) {
    if (later.runtime == nullptr || later.needs_route || !IsWilling(later)) continue;
    if (later.CapturesByName(command)) return {&later, Destination::Why::kFirstWilling};
    if (later.captures_external && destination.entry == nullptr)
      destination = {&later, Destination::Why::kExternal};
  }
  return destination;
}

bool Placement::DependsOnFit(const Destination& destination, std::string_view command) const {
  return destination.entry != nullptr && destination.entry->when_fits &&
         destination.why != Destination::Why::kRouted &&
         DestinationAfter(*destination.entry, command).entry != nullptr;
}

Destination Placement::PlaceByFit(Destination destination, std::string_view command,
                                  runtime::Candidate& candidate,
                                  std::vector<std::string>& reasons) const {
  while (DependsOnFit(destination, command)) {
    std::optional<std::string> reason;
    try {
      reason = destination.entry->runtime->ExplainWhyUnfit(candidate);
    } catch (const Unreachable& failure) {
      reason = fmt::format("cannot be judged ({})", failure.cause);
    }
    if (!reason) break;
    reasons.push_back(
        fmt::format("{} steps aside: the program {}", destination.entry->name, *reason));
    destination = DestinationAfter(*destination.entry, command);
  }
  return destination;
}

const RuntimeEntry* Placement::WholeLineRuntime(std::span<const RouteCommand> commands) const {
  if (routed_ != nullptr) return routed_->captures_line ? routed_ : nullptr;
  for (const RuntimeEntry& entry : entries_) {
    if (!IsWilling(entry)) continue;
    if (entry.captures_line) return &entry;
    const auto captures = [&](const RouteCommand& command) {
      return entry.CapturesByName(command.command) ||
             (entry.captures_external && !command.builtin && !command.command.empty());
    };
    if (std::ranges::any_of(commands, captures)) return nullptr;
  }
  return nullptr;
}

bool Placement::IsCapturedByName(std::string_view command) const {
  return std::ranges::any_of(
      entries_, [&](const RuntimeEntry& entry) { return entry.CapturesByName(command); });
}

std::vector<std::string> Placement::Alternatives(std::string_view command,
                                                 const RuntimeEntry& taken) const {
  std::vector<std::string> names;
  for (const RuntimeEntry& entry : entries_) {
    // One that judges fit has been asked already.
    if (&entry == &taken || entry.runtime == nullptr || entry.needs_route ||
        (entry.when_fits && &entry < &taken))
      continue;
    if (entry.CapturesByName(command) || entry.captures_external || entry.captures_line) {
      names.push_back(entry.name);
    }
  }
  return names;
}

}  // namespace shunt::policy
