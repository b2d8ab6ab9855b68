#include "base/random_id.h"
#include "base/text/path.h"
#include "commands/files/copier.h"
#include "commands/files/dialogue.h"
#include "commands/files/remover.h"
#include "vfs/store/store_backend.h"

namespace shunt::commands {
namespace {

using Overwrite = CopyArgs::Overwrite;

struct Args : CopyArgs {
  Args() {
    moving = recursive = preserve_times = preserve_links = true;
    preserve_mode = true;
    follow = FollowLinks::kNever;
  }
};

class Mover {
 public:
  Mover(Context& ctx, const Args& args)
      : ctx_(ctx), args_(args), replacer_(ctx, args), copier_(ctx, args) {}

  bool Move(std::string_view source, std::string target) {
    const Expected<FileInfo> info = ctx_.files.Stat(source, Follow::kNo);
    if (!info) return Complain(ctx_, "cannot stat", source, info.error());
    Transfer transfer{std::string(source), std::move(target), *info, /*is_operand=*/true};
    const Replacer::Verdict verdict = replacer_.Prepare(transfer);
    if (verdict != Replacer::Verdict::kProceed) return verdict == Replacer::Verdict::kSkip;

    const Expected<void> renamed = ctx_.files.Rename(source, transfer.target);
    if (!renamed && renamed.error().code == EXDEV) {
      if (OverlapsSource(transfer)) {
        ctx_.Warn("{} and {} are the same file, or one holds the other", QuoteName(source),
                  QuoteName(transfer.target));
        return replacer_.Conclude(transfer, false);
      }
      return replacer_.Conclude(transfer, CopyAcross(transfer)) &&
             RemovePath(ctx_, source, {.recursive = true, .verbose = args_.verbose});
    }
    Report(transfer, renamed);
    return replacer_.Conclude(transfer, renamed.has_value());
  }

 private:
  void Report(const Transfer& transfer, const Expected<void>& renamed) {
    if (renamed) {
      if (args_.verbose) ctx_.out.Print("renamed {}\n", transfer.Describe());
    } else if (renamed.error().code == EINVAL) {
      ctx_.Warn("cannot move {} to a subdirectory of itself, {}", QuoteName(transfer.source),
                QuoteName(transfer.target));
    } else {
      Complain(ctx_, fmt::format("cannot move {} to", QuoteName(transfer.source)), transfer.target,
               renamed.error());
    }
  }

  // Two mounts may show one store, and nothing in a file's status tells. So where that could be, it
  // looks for a file that it has made beside the target.
  bool OverlapsSource(const Transfer& transfer) const {
    const FileInfo& source = transfer.info;
    std::string_view parent = DirName(transfer.target);
    const int stores = static_cast<int>(source.lacks_modes) +
                       static_cast<int>(ctx_.files.Stat(parent).value_or(FileInfo()).lacks_modes);
    const bool may_overlap =
        source.is_directory()
            ? stores == 2
            : stores > 0 && transfer.existing && transfer.existing->size == source.size &&
                  transfer.existing->modified.seconds == source.modified.seconds &&
                  BaseName(transfer.source) == BaseName(transfer.target);
    std::string mark = ".shunt-mv-" + RandomHex(4);
    const std::string made = JoinPath(parent, mark);
    if (!may_overlap || !ctx_.files.WriteFile(made, "")) return false;
    const auto shows_in = [&](std::string_view place) {
      return ctx_.files.Stat(JoinPath(place, mark)).has_value();
    };
    bool overlaps = BaseName(transfer.source) == BaseName(transfer.target) &&
                    shows_in(DirName(transfer.source));
    for (; source.is_directory() && !overlaps; parent = DirName(parent)) {
      overlaps = shows_in(transfer.source);
      if (parent == DirName(parent)) break;
      mark = JoinPath(BaseName(parent), mark);
    }
    std::ignore = ctx_.files.RemoveFile(made);
    return overlaps;
  }

  bool CopyAcross(Transfer& transfer) {
    // Removing such a file first would lose it if the copy failed.
    const bool overwrites =
        transfer.existing && IsReplacedWhole(*transfer.existing) && transfer.info.is_regular();
    if (transfer.existing && !overwrites) {
      const Expected<void> removed = transfer.existing->is_directory()
                                         ? ctx_.files.RemoveDirectory(transfer.target)
                                         : ctx_.files.RemoveFile(transfer.target);
      if (!removed) {
        ctx_.Warn("inter-device move failed: {} to {}; unable to remove target: {}",
                  QuoteName(transfer.source), QuoteName(transfer.target),
                  removed.error().Message());
        return false;
      }
      transfer.existing.reset();
    }
    return copier_.Carry(transfer);
  }

  Context& ctx_;
  const Args& args_;
  Replacer replacer_;
  Copier copier_;
};

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Mover mover(ctx, args);
  const Destination destination = FindDestination(ctx, args);
  bool succeeded = true;
  for (std::string_view source : args.sources()) {
    if (args.strip_slashes) source = WithoutTrailingSlashes(source);
    succeeded &= mover.Move(source, destination.For(source));
  }
  return succeeded ? 0 : 1;
}

void Inspect(const Args& args, Usage& usage) {
  InspectTargets(args, usage);
  usage.writes.insert(usage.writes.begin(), usage.reads.begin(), usage.reads.end());
}

}  // namespace

Command Mv() {
  return SpecWithTargets<Args>("mv", "[OPTION]... SOURCE... DEST",
                               "Rename SOURCE to DEST, or move each into the directory DEST.")
      .Flag<Overwrite>('f', "force", &Args::overwrite, Overwrite::kAlways, "never ask")
      .Flag<Overwrite>('i', "interactive", &Args::overwrite, Overwrite::kAsk,
                       "ask before replacing")
      .Flag<Overwrite>('n', "no-clobber", &Args::overwrite, Overwrite::kNever, "never replace")
      .Flag(kNoLetter, "strip-trailing-slashes", &Args::strip_slashes, "drop them from each SOURCE")
      .Flag('u', "update", &Args::update, "replace only older files")
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
