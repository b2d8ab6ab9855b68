#include "commands/files/copier.h"

#include <algorithm>
#include <cstring>

#include "base/text/path.h"
#include "commands/files/dialogue.h"

namespace shunt::commands {
namespace {

using Make = CopyArgs::Make;

FollowLinks DefaultFollowing(const CopyArgs& args) {
  return args.recursive && args.make != Make::kHardLink ? FollowLinks::kNever
                                                        : FollowLinks::kAlways;
}

bool IsAllZeros(std::string_view bytes) {
  return bytes.front() == '\0' &&
         std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

Expected<void> CopyBytes(Stream& from, Stream& to, bool keep_holes) {
  Reader in(from);
  std::uint64_t size = 0;
  for (Chunk chunk; !(chunk = in.Take()).bytes.empty(); size += chunk.bytes.size()) {
    if (keep_holes && IsAllZeros(chunk.bytes)) {
      SHUNT_TRY(to.Seek(static_cast<std::int64_t>(chunk.bytes.size()), Stream::Whence::kCurrent));
    } else {
      to.Forward(chunk);
    }
  }
  return keep_holes ? to.Resize(size) : Expected<void>();
}

std::optional<StreamError> CopyAndCommit(Stream* from, Stream& to, bool keep_holes) try {
  Expected<void> copied = from != nullptr ? CopyBytes(*from, to, keep_holes) : Expected<void>();
  if (copied) copied = to.Commit();
  if (copied) return std::nullopt;
  return StreamError{StreamError::Direction::kWrite, copied.error()};
} catch (const StreamError& failure) {
  return failure;
}

}  // namespace

Copier::Copier(Context& ctx, const CopyArgs& args)
    : ctx_(ctx),
      args_(args),
      follow_(args.follow.value_or(DefaultFollowing(args))),
      replacer_(ctx, args) {}

bool Copier::CopyOperand(std::string source, std::string target) {
  return Copy({.source = std::move(source), .target = std::move(target), .is_operand = true});
}

bool Copier::Copy(Transfer transfer) {
  CheckBudget();
  CheckStack();
  const bool follows =
      follow_ == FollowLinks::kAlways || (follow_ == FollowLinks::kRoot && transfer.is_operand);
  const Expected<FileInfo> info = ctx_.files.Stat(transfer.source, Follow{follows});
  if (!info) return Complain(ctx_, "cannot stat", transfer.source, info.error());
  transfer.info = *info;
  if (info->is_directory() && !args_.recursive) {
    ctx_.Warn("-r not specified; omitting directory {}", QuoteName(transfer.source));
    return false;
  }
  const Replacer::Verdict verdict = replacer_.Prepare(transfer);
  // Another name of a file that is up to date becomes a link to that.
  if (verdict == Replacer::Verdict::kSkip && args_.update && !args_.moving && info->is_regular() &&
      transfer.existing->is_regular() && transfer.existing->size == info->size &&
      transfer.existing->modified == info->modified)
    RememberCopy(transfer);
  if (verdict != Replacer::Verdict::kProceed) return verdict == Replacer::Verdict::kSkip;
  return replacer_.Conclude(transfer, Carry(transfer));
}

bool Copier::Carry(const Transfer& transfer) {
  if (transfer.is_operand) operand_ = &transfer;
  return transfer.info.is_directory() ? CarryDirectory(transfer) : CarryFile(transfer);
}

bool Copier::CarryDirectory(const Transfer& transfer) {
  if (!transfer.is_operand && IdentityOf(transfer.info) == operand_copy_) {
    ctx_.Warn("cannot copy a directory, {}, into itself, {}", QuoteName(operand_->source),
              QuoteName(operand_->target));
    return false;
  }
  if (std::ranges::count(ancestors_, IdentityOf(transfer.info)) != 0) {
    ctx_.Warn("cannot copy cyclic symbolic link {}", QuoteName(transfer.source));
    return false;
  }
  const std::uint32_t mode = NewPermissions(transfer.info) & ~ctx_.process.umask;
  const bool closes_later = !transfer.existing && (mode & 0700) != 0700;
  if (!transfer.existing) {
    Expected<void> made = ctx_.files.MakeDirectory(transfer.target, mode);
    if (made && closes_later) made = ctx_.files.SetAttributes(transfer.target, {mode | 0700});
    if (!Check(ctx_, made, "cannot create directory", transfer.target)) return false;
    if (args_.verbose) {
      ctx_.out.WriteLine(args_.moving ? "created directory " + QuoteName(transfer.target)
                                      : transfer.Describe());
    }
  }
  if (transfer.is_operand) {
    operand_copy_ = IdentityOf(ctx_.files.Stat(transfer.target).value_or(FileInfo()));
  }
  const bool stays_out = args_.one_file_system && transfer.info.device != operand_->info.device;
  bool succeeded = stays_out || CopyEntries(transfer);
  if (closes_later) {
    succeeded &= Check(ctx_, ctx_.files.SetAttributes(transfer.target, {mode}),
                       "setting permissions for", transfer.target);
  }
  return KeepAttributes(transfer) && succeeded;
}

bool Copier::CopyEntries(const Transfer& transfer) {
  const Expected<std::vector<DirEntry>> entries = ctx_.files.List(transfer.source);
  if (!entries) return Complain(ctx_, "cannot access", transfer.source, entries.error());
  const MemoryCharge charge(entries->size() * sizeof(DirEntry));
  ancestors_.push_back(IdentityOf(transfer.info));
  bool succeeded = true;
  for (const DirEntry& entry : *entries) {
    succeeded &= Copy({.source = JoinPath(transfer.source, entry.name),
                       .target = JoinPath(transfer.target, entry.name),
                       .is_in_new_directory = !transfer.existing});
  }
  ancestors_.pop_back();
  // The files' attributes are set by their paths, which a directory's final mode may close.
  const bool stays_open = (transfer.info.mode & ~ctx_.process.umask & 0100) != 0;
  if (stays_open && !transfer.is_operand) return succeeded;
  if (copying_) copying_->Finish();
  return !std::exchange(has_failed_later_, false) && succeeded;
}

bool Copier::CarryFile(const Transfer& transfer) {
  const FileInfo& info = transfer.info;
  const auto earlier = copies_.find(IdentityOf(info));
  const bool links_to_earlier = earlier != copies_.end() && earlier->second != transfer.target;
  const bool makes_link = args_.make != Make::kCopy;
  const bool needs_new_file =
      transfer.existing &&
      (args_.remove_destination || (makes_link && args_.force) || links_to_earlier ||
       (info.is_symlink() && !makes_link) ||
       (args_.preserve_links && transfer.existing->links > 1 && !args_.attributes_only));
  if (needs_new_file && !RemoveTarget(transfer, !makes_link || args_.remove_destination)) {
    return false;
  }
  if (args_.verbose) ctx_.out.Print("{}{}\n", args_.moving ? "copied " : "", transfer.Describe());

  if (args_.make == Make::kSymlink) return MakeSymlinkToSource(transfer);
  if (args_.make == Make::kHardLink) {
    const Expected<std::string> real = ctx_.files.RealPath(transfer.source);
    return MakeHardLink(real && !info.is_symlink() ? *real : transfer.source, transfer);
  }
  if (links_to_earlier) return MakeHardLink(earlier->second, transfer);
  if (!(info.is_symlink() ? CopySymlink(transfer) && KeepAttributes(transfer)
                          : CopyContent(transfer, transfer.existing && !needs_new_file))) {
    return false;
  }
  RememberCopy(transfer);
  return true;
}

void Copier::RememberCopy(const Transfer& transfer) {
  if (!args_.preserve_links || (transfer.info.links <= 1 && follow_ == FollowLinks::kNever)) return;
  copies_charge_.Add(sizeof(*copies_.begin()) + transfer.target.size());
  copies_.emplace(IdentityOf(transfer.info), transfer.target);
}

bool Copier::CopyContent(const Transfer& transfer, bool exists) {
  const FileInfo& info = transfer.info;
  if (info.type == FileType::kPipe && args_.recursive) {
    if (exists && !RemoveTarget(transfer, /*announce=*/false)) return false;
    return Check(ctx_, ctx_.files.MakePipe(transfer.target, NewPermissions(info)),
                 "cannot create fifo", transfer.target) &&
           KeepAttributes(transfer);
  }
  if (!info.is_regular() && args_.recursive) {
    return Complain(ctx_, "cannot create special file", transfer.target, {.code = EPERM});
  }
  Expected<StreamPtr> from =
      ctx_.files.Open(transfer.source, info.is_regular() ? kOpenToSkim : kOpenRead);
  if (!from) {
    ctx_.Warn("cannot open {} for reading: {}", QuoteName(transfer.source), from.error().Message());
    return false;
  }
  Expected<StreamPtr> to = OpenTarget(transfer, exists);
  if (!to && to.error().code == EEXIST) {
    ctx_.Warn("not writing through dangling symlink {}", QuoteName(transfer.target));
    return false;
  }
  if (!to) return Complain(ctx_, "cannot create regular file", transfer.target, to.error());
  const bool keep_holes = !exists && info.is_regular() && info.blocks * 512 < info.size;
  auto copy = [keep_holes, from = args_.attributes_only ? nullptr : *from, to = *to] {
    return CopyAndCommit(from.get(), *to, keep_holes);
  };
  constexpr std::size_t kFewFiles = 16;
  if (++files_begun_ == kFewFiles && WorkQueue::IsWorthwhile()) copying_.emplace();
  const bool may_wait = copying_ && !transfer.is_operand && !transfer.existing &&
                        (*from)->is_local_file() && (*to)->is_local_file() &&
                        !(*to)->is_in_memory();
  if (!may_wait) return ConcludeContent(transfer, copy());
  from = to = nullptr;  // The job closes them.
  copying_->Add([this, transfer, copy = std::move(copy)]() -> WorkQueue::Sequel {
    return [this, transfer, failure = copy()] {
      has_failed_later_ |= !ConcludeContent(transfer, failure);
    };
  });
  return true;
}

bool Copier::ConcludeContent(const Transfer& transfer, const std::optional<StreamError>& failure) {
  if (!failure) return KeepAttributes(transfer);
  return failure->direction == StreamError::Direction::kRead
             ? Complain(ctx_, "error reading", transfer.source, failure->error)
             : Complain(ctx_, "error writing", transfer.target, failure->error);
}

Expected<StreamPtr> Copier::OpenTarget(const Transfer& transfer, bool exists) {
  const Files& files = ctx_.files;
  if (exists) {
    Expected<StreamPtr> stream =
        files.Open(transfer.target, {.write = true, .truncate = !args_.attributes_only});
    if (stream || !args_.force) return stream;
    SHUNT_TRY(files.RemoveFile(transfer.target));
    if (args_.verbose) ctx_.out.Print("removed {}\n", QuoteName(transfer.target));
  }
  if (transfer.target.ends_with('/')) return Fail(ENOTDIR);
  OpenMode mode = kOpenNew;
  mode.permissions = NewPermissions(transfer.info);
  Expected<StreamPtr> stream = files.Open(transfer.target, mode);
  if (stream || stream.error().code != EEXIST || files.ReadLink(transfer.target)) return stream;
  // Another task has just made it.
  return files.Open(transfer.target, kOpenWrite);
}

bool Copier::MakeHardLink(const std::string& original, const Transfer& transfer) {
  const Expected<void> linked = ctx_.files.Link(original, transfer.target);
  return linked ||
         Complain(ctx_, fmt::format("cannot create hard link {} to", QuoteName(transfer.target)),
                  args_.make == Make::kHardLink ? transfer.source : original, linked.error());
}

bool Copier::MakeSymlinkToSource(const Transfer& transfer) {
  if (!IsAbsolute(transfer.source) &&
      !IsSameEntry(ctx_.files, transfer.target, BaseName(transfer.target))) {
    ctx_.Warn("{}: can make relative symbolic links only in current directory",
              QuoteIfNeeded(transfer.target));
    return false;
  }
  return Check(ctx_, ctx_.files.Symlink(transfer.source, transfer.target),
               fmt::format("cannot create symbolic link {} to", QuoteName(transfer.target)),
               transfer.source);
}

bool Copier::CopySymlink(const Transfer& transfer) {
  const Expected<std::string> text = ctx_.files.ReadLink(transfer.source);
  if (!text) return Complain(ctx_, "cannot read symbolic link", transfer.source, text.error());
  return Check(ctx_, ctx_.files.Symlink(*text, transfer.target), "cannot create symbolic link",
               transfer.target);
}

bool Copier::RemoveTarget(const Transfer& transfer, bool announce) {
  if (!Check(ctx_, ctx_.files.RemoveFile(transfer.target), "cannot remove", transfer.target)) {
    return false;
  }
  if (announce && args_.verbose) ctx_.out.Print("removed {}\n", QuoteName(transfer.target));
  return true;
}

std::uint32_t Copier::NewPermissions(const FileInfo& source) const {
  if (args_.preserve_mode == false) return source.is_directory() ? 0777 : 0666;
  return source.mode & (source.is_directory() ? 01777 : 0777);
}

bool Copier::KeepAttributes(const Transfer& transfer) {
  const FileInfo& info = transfer.info;
  if (transfer.existing && transfer.existing->type == FileType::kCharDevice) return true;
  Attributes kept;
  if (args_.preserve_mode == true && !info.is_symlink()) kept.mode = info.mode;
  if (args_.preserve_times) {
    kept.accessed = info.accessed;
    kept.modified = info.modified;
  }
  if (!kept.mode && !kept.modified) return true;
  const Expected<void> set =
      ctx_.files.SetAttributes(transfer.target, kept, Follow{!info.is_symlink()});
  // A move keeps what the target's mount can hold.
  if (!set && args_.moving && set.error().code == EOPNOTSUPP) return true;
  return Check(ctx_, set, kept.mode ? "preserving permissions for" : "preserving times for",
               transfer.target);
}

}  // namespace shunt::commands
