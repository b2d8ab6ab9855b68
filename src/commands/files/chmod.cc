#include "base/text/text.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"
#include "commands/files/mode_change.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"
#include "vfs/walk.h"

namespace shunt::commands {
namespace {

enum class Reports { kNone, kChanges, kAll };

struct Args {
  Reports reports = Reports::kNone;
  bool preserve_root = false;
  bool quiet = false;
  bool recursive = false;
  std::optional<std::string> reference;
  std::optional<std::string> dashed_mode;  // Such as -w, which may stand where an option can.
  std::vector<std::string> operands;
};

bool IsDashedMode(std::string_view word) {
  return word.size() > 1 && word.front() == '-' &&
         std::string_view("rwxXstugoa,+=01234567").contains(word[1]);
}

// Marks each dashed mode as the value of an option, so that it may stand anywhere.
void MarkDashedModes(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word == "--") break;
    if (IsDashedMode(word)) word.insert(0, "--mode=");
  }
}

void AddDashedMode(Args& args, std::string_view mode) {
  args.dashed_mode = args.dashed_mode ? fmt::format("{},{}", *args.dashed_mode, mode) : mode;
}

std::span<const std::string> FilesOf(const Args& args) {
  const bool has_mode_operand = !args.reference && !args.dashed_mode && !args.operands.empty();
  return std::span(args.operands).subspan(has_mode_operand ? 1 : 0);
}

std::string Show(std::uint32_t mode) {
  return fmt::format("{:04o} ({})", mode, PermissionString(mode));
}

class Changer {
 public:
  Changer(Context& ctx, const Args& args, ModeChange change)
      : ctx_(ctx), args_(args), change_(std::move(change)) {}

  bool ChangeTree(std::string_view root) {
    bool succeeded = true;
    Walker walk(ctx_.files, root, FollowLinks::kRoot);
    walk.LookAhead();
    walk.StartThrough(ctx_.operands);
    while (walk.Next()) succeeded &= Visit(walk);
    return succeeded;
  }

 private:
  bool Visit(Walker& walk) {
    using enum Walker::Event;
    const std::string& path = walk.path();
    if (walk.event() == kLeave) return true;
    if (walk.event() == kUnreadable)
      return Unreachable("cannot read directory", path, walk.error());
    if (walk.event() == kError) return Unreachable("cannot access", path, walk.error());
    if (!walk.Info()) {
      walk.Prune();
      return Unreachable("cannot access", path, walk.Info().error());
    }
    const FileInfo& info = *walk.Info();
    if (walk.is_dangling()) {
      if (!args_.quiet) ctx_.Warn("cannot operate on dangling symlink {}", QuoteName(path));
      return NotAccessed(path);
    }
    if (info.is_symlink()) {
      Report(Reports::kAll, fmt::format("neither symbolic link {} nor referent has been changed",
                                        QuoteName(path)));
      return true;
    }
    const bool refused = args_.recursive && args_.preserve_root && RefuseRoot(ctx_, path, info);
    if (!args_.recursive || refused) walk.Prune();
    return !refused && Change(walk, info);
  }

  bool Change(Walker& walk, const FileInfo& info) {
    const std::string& path = walk.path();
    const std::uint32_t mode = change_.Apply(info.mode, info.is_directory(), ctx_.process.umask);
    const Expected<void> changed = walk.SetMode(mode);
    if (!changed && !args_.quiet) Complain(ctx_, "changing permissions of", path, changed.error());
    if (args_.reports != Reports::kNone) ReportChange(path, info.mode, mode, changed.has_value());
    if (!changed) return false;
    // A mode such as -w looks as if it covered everyone, but the umask restrains it.
    const std::uint32_t expected = change_.Apply(info.mode, info.is_directory(), 0);
    if (!args_.dashed_mode || (mode & ~expected) == 0) return true;
    ctx_.Warn("{}: new permissions are {}, not {}", QuoteIfNeeded(path), PermissionString(mode),
              PermissionString(expected));
    return false;
  }

  void ReportChange(std::string_view path, std::uint32_t from, std::uint32_t to, bool succeeded) {
    const std::string subject = "mode of " + QuoteName(path);
    const std::string step = fmt::format("from {} to {}", Show(from), Show(to));
    if (!succeeded)
      return Report(Reports::kAll, fmt::format("failed to change {} {}", subject, step));
    if (from == to)
      return Report(Reports::kAll, fmt::format("{} retained as {}", subject, Show(to)));
    Report(Reports::kChanges, fmt::format("{} changed {}", subject, step));
  }

  bool Unreachable(std::string_view what, std::string_view path, const Error& error) {
    if (!args_.quiet) Complain(ctx_, what, path, error);
    return NotAccessed(path);
  }

  bool NotAccessed(std::string_view path) {
    Report(Reports::kAll, QuoteName(path) + " could not be accessed");
    return false;
  }

  void Report(Reports needed, std::string_view line) {
    if (args_.reports >= needed) ctx_.out.WriteLine(line);
  }

  Context& ctx_;
  const Args& args_;
  const ModeChange change_;
};

ModeChange ChangeOf(Context& ctx, const Args& args) {
  if (args.reference) {
    if (args.dashed_mode) DieWithUsage("cannot combine mode and --reference options");
    return ModeChange::Exactly(StatOrDie(ctx, *args.reference, "failed to get attributes of").mode);
  }
  const std::string& text = args.dashed_mode ? *args.dashed_mode : args.operands.front();
  std::optional<ModeChange> change = ModeChange::Parse(text);
  if (!change) DieWithUsage("invalid mode: {}", QuoteValue(text));
  return *std::move(change);
}

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  if (args.operands.empty()) DieWithUsage("missing operand");
  if (FilesOf(args).empty()) DieWithUsage("missing operand after {}", QuoteValue(args.operands[0]));
  Changer changer(ctx, args, ChangeOf(ctx, args));
  // A file may be named twice, so its mode must not matter.
  std::optional<OperandsAhead> ahead;
  if (args.reports == Reports::kNone && !args.recursive && !args.reference && !args.dashed_mode &&
      std::ranges::all_of(args.operands.front(), IsDigit))
    ahead.emplace(ctx.operands, FilesOf(args), OperandsAhead::Need::kStatusToChange);
  return ForEachOperand(FilesOf(args),
                        [&](std::string_view path) { return changer.ChangeTree(path); });
}

void Inspect(const Args& args, Usage& usage) {
  usage.writes.assign(FilesOf(args).begin(), FilesOf(args).end());
}

}  // namespace

Command Chmod() {
  return Spec<Args>("chmod", "[OPTION]... MODE FILE...", "Change the mode of each FILE.")
      .Flag('c', "changes", &Args::reports, Reports::kChanges, "report each change")
      .Flag('v', "verbose", &Args::reports, Reports::kAll, "report on every file")
      .Flag('f', "silent", &Args::quiet, "omit most error messages")
      .Also("quiet")
      .Flag(kNoLetter, "preserve-root", &Args::preserve_root, "refuse -R on /")
      .Flag(kNoLetter, "no-preserve-root", &Args::preserve_root, false, "do not (the default)")
      .Value(kNoLetter, "mode", "MODE", AddDashedMode, "in place of the operand MODE")
      .Value(kNoLetter, "reference", "RFILE", &Args::reference, "take the mode of RFILE")
      .As(Role::kRead)
      .Flag('R', "recursive", &Args::recursive, "also change all that directories hold")
      .Operands(&Args::operands, Role::kText)
      .Rewrite(MarkDashedModes)
      .Details("MODE is octal, or clauses such as u+x,go=rX.")
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
