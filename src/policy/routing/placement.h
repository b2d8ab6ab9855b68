#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/tasks/host_call.h"
#include "runtime/runtime.h"
#include "shunt/config.h"

namespace shunt::policy {

inline constexpr std::string_view kWorkspace = "workspace";

// One entry of a workspace's `runtimes`.
struct RuntimeEntry {
  using Function = HostFunction<bool, RouteContext>;

  bool CapturesByName(std::string_view command) const;
  // Whether it runs an agent's programs, which only exec mode allows.
  bool needs_exec_mode() const { return runtime != nullptr && !serves_host_commands; }

  std::string name;
  std::shared_ptr<runtime::Runtime> runtime;  // Null for the workspace itself.
  std::vector<std::string> captures;
  bool captures_external = false;
  bool captures_line = false;
  bool serves_host_commands = false;  // Only the first entry can.
  std::variant<std::monostate, ScriptSource, Function> script;
  bool when_fits = false;
  bool needs_route = false;  // It serves a command only where a route or the caller names it.
};

// By name, where "vfs" is the workspace. Null if there is none.
const RuntimeEntry* FindEntry(std::span<const RuntimeEntry> entries, std::string_view name);

// Where one command goes, and why.
struct Destination {
  enum class Why : std::uint8_t {
    kRouted,
    kFirstWilling,
    kExternal,
    kInProcess,
    kNoneWilling,
    kUnknown,
    kShell,  // A builtin, a function or a script, which the shell itself takes.
    kGiven,  // With its whole line, or with the program that started it.
  };

  bool leaves_workspace() const { return entry != nullptr && entry->runtime != nullptr; }

  const RuntimeEntry* entry;  // Null for kNoneWilling, kUnknown and kShell.
  Why why;
};

// Which runtime serves each command of one line. It is fixed before the line runs, so nested lines
// and jobs inherit it. From then on, any task may read it.
class Placement {
 public:
  // `entries` holds the workspace, and outlives this.
  explicit Placement(std::span<const RuntimeEntry> entries) : entries_(entries) {}

  void RouteTo(const RuntimeEntry& entry) { routed_ = &entry; }
  void StepAside(const RuntimeEntry& entry) { unwilling_.push_back(&entry); }
  std::span<const RuntimeEntry> entries() const { return entries_; }
  const RuntimeEntry* routed() const { return routed_; }

  // `in_process` says whether the workspace can serve the name itself.
  Destination Place(std::string_view command, bool in_process) const;
  // Whether the entry in `destination` serves `command` only if the program fits there.
  bool DependsOnFit(const Destination& destination, std::string_view command) const;
  // Moves on from `destination` while the program does not fit, and adds each reason to `reasons`.
  Destination PlaceByFit(Destination destination, std::string_view command,
                         runtime::Candidate& candidate, std::vector<std::string>& reasons) const;
  // The entry that takes a whole line with these commands, or null.
  const RuntimeEntry* WholeLineRuntime(std::span<const RouteCommand> commands) const;

  bool IsCapturedByName(std::string_view command) const;
  // The other runtimes that could serve a command that the workspace cannot.
  std::vector<std::string> Alternatives(std::string_view command, const RuntimeEntry& taken) const;

 private:
  bool IsWilling(const RuntimeEntry& entry) const;
  // Where `command` goes if `entry` steps aside. The entry is null if there is nowhere.
  Destination DestinationAfter(const RuntimeEntry& entry, std::string_view command) const;

  std::span<const RuntimeEntry> entries_;
  const RuntimeEntry* routed_ = nullptr;
  std::vector<const RuntimeEntry*> unwilling_;
};

}  // namespace shunt::policy
