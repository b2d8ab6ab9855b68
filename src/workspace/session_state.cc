// A session as a value: saving it, putting it back, and running a line on a copy.
#include "base/text.h"
#include "workspace/changes.h"
#include "workspace/config_errors.h"
#include "workspace/line.h"
#include "workspace/own_task.h"

namespace shunt::workspace {

SessionCore::Pause::Pause(SessionCore& session)
    : session_(session), held_(session.turns_.Take(kNoTimeout, nullptr).has_value()) {}

SessionCore::Pause::~Pause() {
  if (held_) session_.turns_.GiveBack();
}

SessionImagePtr SessionCore::Image() const {
  return std::make_shared<const SessionImage>(
      SessionImage{identity_.agent_id, access_.clearance.profile,
                   shell_->Save(Visible(workspace_->env)), history_.Image()});
}

Expected<void> SessionCore::Reset(const SessionImage& image) {
  const OwnTask task(quota_, kNoTimeout);
  std::shared_ptr<shell::SessionShell> shell;
  {
    const std::lock_guard lock(mutex_);
    shell = std::exchange(shell_, std::make_shared<shell::SessionShell>(Visible(workspace_->env)));
  }
  shell.reset();  // Its jobs end, and its memory is free for what is loaded.
  history_.Reset(image.history);
  const auto hides = [this](std::string_view name) {
    return access_.clearance.rules.HidesVariable(name);
  };
  try {
    if (!image.shell.empty() && !shell_->Load(image.shell, hides))
      return Invalid("the stored session {} is damaged", id());
  } catch (const Stop&) {
    return Invalid("the stored session {} does not fit: {}", id(),
                   TrimSpace(task.budget()->ending().message));
  }
  const std::lock_guard lock(mutex_);
  cwd_ = shell_->cwd();
  return {};
}

Expected<void> SessionCore::Save() {
  if (!workspace_->keeper.is_durable() || is_copy_) return {};
  return workspace_->keeper.Save([&, image = Image()](WorkspaceImage& kept) {
    if (!closed_) kept.Put(id(), image);
  });
}

LineResult SessionCore::DryRun(std::string_view text, const RunOptions& options, Budget& budget) {
  const auto copy = std::make_unique<SessionCore>(workspace_, access_, identity_, quota_);
  LineResult result;
  const auto finish = [&]() -> Expected<void> {
    {
      const OwnTask task(quota_, kNoTimeout);
      copy->throwaway_ = workspace_->keeper.mounts()->Throwaway();
      SHUNT_TRY(copy->Reset(*Image()));
    }
    result = Line(*copy, text, options, budget).Run();
    const OwnTask task(quota_, workspace_->limits.timeout);
    try {
      copy->shell_.reset();
      result.changes = SHUNT_TRY(ListChanges(*copy->throwaway_, {}));
      result.diff = SHUNT_TRY(DiffChanges(*copy->throwaway_, {}));
    } catch (const Stop&) {
      return Invalid("{}", TrimSpace(task.budget()->ending().message));
    }
    return workspace_->keeper.Save();  // For the asks that it raised.
  };
  if (const Expected<void> done = finish(); !done) {
    const LineResult failure = Refused(
        {kShuntFailedStatus, fmt::format("shunt: dry run: {}\n", done.error().message)}, options);
    result.exit_code = failure.exit_code;
    result.err += failure.err;
  }
  return result;
}

}  // namespace shunt::workspace
