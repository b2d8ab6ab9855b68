#include "cli/state_commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include "cli/host_io.h"
#include "cli/reports.h"
#include "cli/signal_watcher.h"

namespace shunt::cli {
namespace {

using Text = Expected<std::string>;

template <typename T>
Text Silently(const Expected<T>& outcome) {
  return outcome ? Text("") : std::unexpected(outcome.error());
}

std::string ListChanges(const std::vector<Change>& changes, bool as_json) {
  std::string text;
  for (const Change& change : changes)
    text += as_json ? change.ToJson() + '\n' : FormatChange(change);
  return text;
}

std::string ListIgnored(const Review& review) {
  if (review.ignored_count == 0) return {};
  return fmt::format("ignored  {} more that git ignores, which only --ignored applies\n",
                     review.ignored_count);
}

Text ShowReview(const Workspace& workspace, const Arguments& arguments) {
  const Expected<Review> review =
      workspace.Review(arguments.operands, {arguments.applying.ignored});
  if (!review) return std::unexpected(review.error());
  if (arguments.json) return review->ToJson() + '\n';
  return fmt::format("{}{}\n{}review {}\n", ListChanges(review->changes, false),
                     ListIgnored(*review), PrintableLines(review->diff), review->id);
}

Text ShowChanges(const Workspace& workspace, const Arguments& arguments) {
  const Expected<Review> review = workspace.Review(
      arguments.operands, {.ignored = arguments.applying.ignored, .lists_only = true});
  if (!review) return std::unexpected(review.error());
  return ListChanges(review->changes, arguments.json) +
         (arguments.json ? "" : ListIgnored(*review));
}

// At a terminal, an agent's escape sequences could hide a part of the diff.
Text ShowDiff(const Workspace& workspace, const Arguments& arguments) {
  const Text diff = workspace.Diff(arguments.operands, {arguments.applying.ignored});
  return diff && isatty(STDOUT_FILENO) != 0 ? PrintableLines(*diff) : diff;
}

// A signal stops it cleanly if nothing has been replaced yet, and otherwise lets it finish.
Text Apply(const Workspace& workspace, const Arguments& arguments) {
  ApplyOptions options = arguments.applying;
  const CancelToken& cancel = options.cancel.emplace();
  const SignalWatcher watcher(
      [&, is_first = true](int /*signal*/) mutable {
        cancel.Cancel();
        return std::exchange(is_first, false);
      },
      [] {});
  return Silently(workspace.Apply(arguments.operands, options));
}

Text Perform(const Workspace& workspace, const Arguments& arguments) {
  const std::string& command = arguments.state_command;
  const std::vector<std::string>& operands = arguments.operands;
  if (command == "review") return ShowReview(workspace, arguments);
  if (command == "changes") return ShowChanges(workspace, arguments);
  if (command == "diff") return ShowDiff(workspace, arguments);
  if (command == "apply") return Apply(workspace, arguments);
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
  std::string message = PrintableLines(text.error().message);
  message.pop_back();
  Complain(message);
  return 1;
}

}  // namespace shunt::cli
