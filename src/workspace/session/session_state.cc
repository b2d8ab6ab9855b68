// A session as a value: saving it, putting it back, and running a line on a copy.
#include "base/result.h"
#include "base/tasks/own_task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/image.h"
#include "workspace/line/line.h"
#include "workspace/review/patch.h"

namespace shunt::workspace {

SessionImagePtr SessionCore::Image() const {
  return std::make_shared<const SessionImage>(SessionImage{
      identity_.agent_id, profile_.name, shell_->Save(Visible(workspace_->env)), history_.Image()});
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
  const auto hides = [this](std::string_view name) { return profile_.rules.HidesVariable(name); };
  try {
    if (!image.shell.records.empty() && !shell_->Load(image.shell, hides))
      return Fail("the stored session {} is damaged", id());
  } catch (const Stop&) {
    return Fail("the stored session {} does not fit: {}", id(),
                TrimSpace(task.budget()->ending().message));
  }
  const std::lock_guard lock(mutex_);
  cwd_ = shell_->cwd();
  return {};
}

Expected<void> SessionCore::Save() {
  if (!workspace_->state.is_durable() || is_copy_) return {};
  return workspace_->state.SaveUnlessHosted([&, image = Image()](WorkspaceImage& kept) {
    if (!closed_) kept.Put(id(), image);
  });
}

void SessionCore::SaveWhatJobsLeft() {
  if (!workspace_->state.is_durable() || is_copy_) return;
  output_.AddUnread({"", quota_->TakeNotices()});
  SessionImage image = *Image();
  shell::AddUnreadOutput(image.shell, output_.Unread());
  const SessionImagePtr stored = workspace_->state.FindSession(id());
  if (stored == nullptr || stored->shell.records == image.shell.records) return;
  std::ignore = workspace_->state.SaveUnlessHosted([&](WorkspaceImage& kept) {
    if (!closed_) kept.Put(id(), std::make_shared<const SessionImage>(image));
  });
}

void SessionCore::TakeUnreadOutput(const SessionImage& image) {
  output_.AddUnread(shell::FindUnreadOutput(image.shell));
}

// The result goes to the session, so it shows only what the session could list and read.
Expected<void> SessionCore::DescribeDryRun(SessionCore& copy, LineResult& result) {
  policy::Admission before(AdmissionSetup());
  policy::Admission after(copy.AdmissionSetup());
  result.changes.emplace();
  for (const auto& [mount, overlay] : copy.throwaway_->overlays()) {
    std::set<std::string, std::less<>> left_out;
    for (const OverlayChange& change : SHUNT_TRY(Within(mount, overlay->Changes()))) {
      const std::string path = JoinPath(mount, change.path);
      const auto permits = [&](FileOp op, std::string_view target) {
        return (!change.before || before.Permits(op, target)) &&
               (!change.after || after.Permits(op, target));
      };
      if (profile_.rules.HidesPath(path) || left_out.contains(DirName(path)) ||
          !permits(FileOp::kList, DirName(path))) {
        left_out.insert(path);
        continue;
      }
      const bool has_link = (change.before && change.before->is_symlink()) ||
                            (change.after && change.after->type == FileType::kSymlink);
      const bool is_readable =
          permits(FileOp::kRead, path) && (!has_link || permits(FileOp::kReadLink, path));
      result.changes->push_back(DescribeChange(mount, change));
      result.diff += SHUNT_TRY(DiffChange(mount, *overlay, change, is_readable));
      RequireMemory(result.diff.size());
    }
  }
  return {};
}

LineResult SessionCore::DryRun(std::string_view text, const RunOptions& options, Budget& budget) {
  const auto copy = std::make_unique<SessionCore>(workspace_, profile_, identity_, quota_);
  LineResult result;
  const auto finish = [&]() -> Expected<void> {
    {
      const OwnTask task(quota_, kNoTimeout);
      copy->throwaway_ = workspace_->state.mounts()->Throwaway();
      SHUNT_TRY(copy->Reset(*Image()));
    }
    result = Line(*copy, text, options, budget).Run();
    const OwnTask task(quota_, workspace_->limits.timeout);
    try {
      copy->shell_.reset();
      SHUNT_TRY(DescribeDryRun(*copy, result));
    } catch (const Stop&) {
      return Fail("{}", TrimSpace(task.budget()->ending().message));
    }
    return workspace_->state.SaveUnlessHosted();  // For the asks that it raised.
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
