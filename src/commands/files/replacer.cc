#include "commands/files/replacer.h"

#include "base/text/path.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"

namespace shunt::commands {

using Make = CopyArgs::Make;
using Overwrite = CopyArgs::Overwrite;

std::string Transfer::Describe() const {
  return fmt::format("{} -> {}{}", QuoteName(source), QuoteName(target),
                     backup.empty() ? "" : fmt::format(" (backup: {})", QuoteName(backup)));
}

Replacer::Replacer(Context& ctx, const CopyArgs& args)
    : ctx_(ctx), args_(args), backups_(args, ctx.env) {
  if (backups_.enabled() && args.overwrite == Overwrite::kNever) {
    DieWithUsage("options --backup and --no-clobber are mutually exclusive");
  }
}

Replacer::Verdict Replacer::Prepare(Transfer& transfer) {
  if (transfer.is_in_new_directory) return Verdict::kProceed;
  const Expected<FileInfo> existing =
      ctx_.files.Stat(transfer.target, WritesThroughLink(transfer) ? Follow::kYes : Follow::kNo);
  if (!existing) {
    const int code = existing.error().code;
    if (code == ENOENT || (code == ELOOP && args_.force)) return Verdict::kProceed;
    // A rule that refuses the path will refuse the write too, which makes the clearer message.
    if (code == EACCES && ctx_.files.Access(DirName(transfer.target), Permission::kExecute)) {
      return Verdict::kProceed;
    }
    Complain(ctx_, "cannot stat", transfer.target, existing.error());
    return Verdict::kFailed;
  }
  transfer.existing = *existing;
  const bool merges = transfer.info.is_directory() && !args_.moving;
  if (!merges && args_.overwrite == Overwrite::kNever) return Verdict::kSkip;
  if (args_.make == Make::kHardLink && existing->IsSameFile(transfer.info)) {
    return Verdict::kSkip;
  }
  if (WouldDestroySource(transfer)) {
    ctx_.Warn("{} and {} are the same file", QuoteName(transfer.source),
              QuoteName(transfer.target));
    return Verdict::kFailed;
  }
  if (!merges && Declines(transfer)) return Verdict::kSkip;
  if (!TypesFit(transfer)) return Verdict::kFailed;
  if (!merges && backups_.enabled() && !BackUp(transfer)) return Verdict::kFailed;
  return Verdict::kProceed;
}

bool Replacer::Conclude(const Transfer& transfer, bool succeeded) {
  if (succeeded && transfer.is_operand) created_.insert(transfer.target);
  if (!succeeded && !transfer.backup.empty() && !transfer.info.is_directory()) {
    Check(ctx_, ctx_.files.Rename(transfer.backup, transfer.target), "cannot un-backup",
          transfer.target);
  }
  return succeeded;
}

bool Replacer::WritesThroughLink(const Transfer& transfer) const {
  return !transfer.info.is_directory() && !transfer.info.is_symlink() && !args_.moving &&
         args_.make == Make::kCopy && !backups_.enabled() && !args_.remove_destination;
}

bool Replacer::WouldDestroySource(const Transfer& transfer) const {
  const Files& files = ctx_.files;
  const bool replaces_name = backups_.enabled() || args_.remove_destination;
  if (transfer.existing->IsSameFile(transfer.info) && !replaces_name) return true;
  if (IsSameEntry(files, transfer.source, transfer.target)) return true;
  if (transfer.existing->is_symlink() || (transfer.info.is_symlink() && backups_.enabled())) {
    return false;
  }
  // The source may be a link to the very name that is about to go.
  const Expected<std::string> real = files.RealPath(transfer.source);
  if (!real) return false;
  if (args_.moving || replaces_name) return IsSameEntry(files, *real, transfer.target);
  return files.Stat(*real).value_or(FileInfo()).IsSameFile(*transfer.existing);
}

bool Replacer::Declines(const Transfer& transfer) {
  const FileInfo& existing = *transfer.existing;
  if (args_.update && !transfer.info.is_directory() &&
      existing.modified >= transfer.info.modified) {
    return true;
  }
  if (args_.overwrite != Overwrite::kAsk) return false;
  const std::string name = QuoteName(transfer.target);
  if ((existing.mode & 0200) != 0) return !Confirm(ctx_, "overwrite " + name);
  const std::string mode = fmt::format("mode {:04o}", existing.mode);
  const std::string bits = PermissionString(existing.mode);
  return !Confirm(ctx_, args_.moving || args_.force || args_.remove_destination
                            ? fmt::format("replace {}, overriding {} ({})", name, mode, bits)
                            : fmt::format("unwritable {} ({}, {}); try anyway", name, mode, bits));
}

bool Replacer::TypesFit(const Transfer& transfer) {
  const bool from_directory = transfer.info.is_directory();
  const bool onto_directory = transfer.existing->is_directory();
  const bool set_aside = args_.moving && backups_.enabled();
  if (from_directory && !onto_directory && !set_aside) {
    ctx_.Warn("cannot overwrite non-directory {} with directory {}", QuoteName(transfer.target),
              QuoteName(transfer.source));
  } else if (!from_directory && onto_directory && !set_aside) {
    ctx_.Warn("cannot overwrite directory {} with non-directory", QuoteName(transfer.target));
  } else if (!onto_directory && !backups_.numbered() && created_.contains(transfer.target)) {
    ctx_.Warn("will not overwrite just-created {} with {}", QuoteName(transfer.target),
              QuoteName(transfer.source));
  } else {
    return true;
  }
  return false;
}

bool Replacer::BackUp(Transfer& transfer) {
  std::string name = backups_.NameFor(ctx_.files, transfer.target);
  if (IsSameEntry(ctx_.files, name, transfer.source)) {
    ctx_.Warn("backing up {} might destroy source;  {} not {}", QuoteName(transfer.target),
              QuoteName(transfer.source), args_.moving ? "moved" : "copied");
    return false;
  }
  if (!Check(ctx_, ctx_.files.Rename(transfer.target, name), "cannot backup", transfer.target)) {
    return false;
  }
  transfer.backup = std::move(name);
  transfer.existing.reset();
  return true;
}

}  // namespace shunt::commands
