#include "cli/state_commands.h"

#include <fmt/core.h>

#include "cli/host_io.h"
#include "cli/reports.h"

namespace shunt::cli {
namespace {

using Text = Expected<std::string>;

template <typename T>
Text Silently(const Expected<T>& outcome) {
  return outcome ? Text("") : std::unexpected(outcome.error());
}

Text ListChanges(const Workspace& workspace, const Arguments& arguments) {
  const Expected<std::vector<Change>> changes = workspace.Changes(arguments.operands);
  if (!changes) return std::unexpected(changes.error());
  std::string text;
  for (const Change& change : *changes) {
    text += arguments.json ? change.ToJson()
                           : fmt::format("{:8} {}{}{}", ToString(change.kind),
                                         Printable(change.path), change.is_directory ? "/" : "",
                                         change.conflicts ? "  (the host has changed it too)" : "");
    text += '\n';
  }
  return text;
}

Text Perform(const Workspace& workspace, const Arguments& arguments) {
  const std::string& command = arguments.state_command;
  const std::vector<std::string>& operands = arguments.operands;
  if (command == "changes") return ListChanges(workspace, arguments);
  if (command == "diff") return workspace.Diff(operands);
  if (command == "apply") return Silently(workspace.Apply(operands));
  if (command == "discard") return Silently(workspace.Discard(operands));
  if (command == "restore") return Silently(workspace.Restore(operands.at(0)));
  if (command == "drop-snapshot") return Silently(workspace.DropSnapshot(operands.at(0)));
  if (command == "fork")
    return Silently(workspace.Fork({operands.size() > 1 ? operands[1] : "", operands.at(0)}));
  if (command == "snapshot") {
    const Text name = workspace.Snapshot(operands.empty() ? "" : operands.front());
    return name ? *name + '\n' : name;
  }
  std::string names;
  for (const std::string& name : workspace.Snapshots()) names += Printable(name) + '\n';
  return names;
}

}  // namespace

int RunStateCommand(const Workspace& workspace, const Arguments& arguments) {
  const Text text = Perform(workspace, arguments);
  if (text) return Print(*text);
  Complain(text.error().message);
  return 1;
}

}  // namespace shunt::cli
