#include <set>

#include "base/text/path.h"
#include "commands/files/canonical.h"
#include "commands/files/dialogue.h"
#include "commands/files/targets.h"

namespace shunt::commands {
namespace {

enum class Replace { kNever, kAsk, kAlways };

struct Args : TargetArgs {
  Replace replace = Replace::kNever;
  Follow follow_source = Follow::kNo;
  Follow follow_destination = Follow::kYes;
  bool directories = false;
  bool relative = false;
  bool symbolic = false;
};

class Linker {
 public:
  Linker(Context& ctx, const Args& args)
      : ctx_(ctx), files_(ctx.files), args_(args), backups_(args, ctx.env) {}

  bool Link(std::string source, const std::string& link) {
    if (!args_.symbolic && !MayHardLink(source)) return false;
    const std::string text = args_.relative ? RelativeTo(link, source) : source;
    std::string backup;
    Expected<void> made = Make(text, link);
    if (!made && made.error().code == EEXIST &&
        (args_.replace != Replace::kNever || backups_.enabled())) {
      if (!MayReplace(source, link)) return false;
      if (args_.replace == Replace::kAsk && !Confirm(ctx_, "replace " + QuoteName(link)))
        return true;
      if (backups_.enabled()) backup = backups_.NameFor(files_, link);
      made = backup.empty() ? files_.RemoveFile(link) : files_.Rename(link, backup);
      if (made) made = Make(text, link);
    }
    if (!made) return Failed(text, link, made.error());
    if (!args_.symbolic) created_.insert(link);
    if (args_.verbose) {
      ctx_.out.Print("{}{} {}> {}\n", backup.empty() ? "" : QuoteName(backup) + " ~ ",
                     QuoteName(link), args_.symbolic ? '-' : '=', QuoteName(text));
    }
    return true;
  }

 private:
  bool MayHardLink(std::string_view source) {
    const Expected<FileInfo> info = files_.Stat(source, args_.follow_source);
    if (!info) return Complain(ctx_, "failed to access", source, info.error());
    if (!info->is_directory() || args_.directories) return true;
    ctx_.Warn("{}: hard link not allowed for directory", QuoteIfNeeded(source));
    return false;
  }

  std::string RelativeTo(std::string_view link, const std::string& source) const {
    const Expected<std::string> from = Canonicalize(files_, DirName(link), MustExist::kNone);
    const Expected<std::string> to = Canonicalize(files_, source, MustExist::kNone);
    return from && to ? RelativePath(*to, *from) : source;
  }

  Expected<void> Make(const std::string& source, std::string_view link) const {
    if (args_.symbolic) return files_.Symlink(source, link);
    if (args_.follow_source == Follow::kNo) return files_.Link(source, link);
    return files_.Link(SHUNT_TRY(files_.RealPath(source)), link);
  }

  bool MayReplace(const std::string& source, const std::string& link) {
    const FileInfo existing = files_.Stat(link, Follow::kNo).value_or(FileInfo());
    const Expected<FileInfo> original =
        files_.Stat(source, args_.symbolic ? Follow::kYes : args_.follow_source);
    if (existing.is_directory()) {
      ctx_.Warn("{}: cannot overwrite directory", QuoteIfNeeded(link));
    } else if (!backups_.numbered() && created_.contains(link)) {
      ctx_.Warn("will not overwrite just-created {} with {}", QuoteName(link), QuoteName(source));
    } else if (!(args_.symbolic && backups_.enabled()) && original &&
               original->IsSameFile(existing) &&
               (existing.links == 1 || IsSameEntry(files_, source, link))) {
      ctx_.Warn("{} and {} are the same file", QuoteName(source), QuoteName(link));
    } else if (!args_.symbolic && original && original->device != existing.device) {
      // Found out now, while the old file is still there.
      Failed(source, link, {.code = EXDEV});
    } else {
      return true;
    }
    return false;
  }

  bool Failed(std::string_view source, std::string_view link, const Error& error) {
    const bool blames_both = args_.symbolic ? source.empty() || error.code == ENAMETOOLONG
                                            : error.code != EEXIST && error.code != EROFS;
    ctx_.Warn(
        "failed to create {} link {}{}: {}", args_.symbolic ? "symbolic" : "hard", QuoteName(link),
        blames_both ? (args_.symbolic ? " -> " : " => ") + QuoteName(source) : "", error.Message());
    return false;
  }

  Context& ctx_;
  const Files& files_;
  const Args& args_;
  const Backups backups_;
  std::set<std::string> created_;
};

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  const bool alone = args.operands.size() == 1 && !args.directory && !args.no_directory;
  const Destination destination =
      alone ? Destination{".", true} : FindDestination(ctx, args, args.follow_destination);
  if (args.relative && !args.symbolic) Die("cannot do --relative without --symbolic");
  Linker linker(ctx, args);
  bool succeeded = true;
  for (const std::string& source : args.sources()) {
    succeeded &= linker.Link(source, destination.For(source));
  }
  return succeeded ? 0 : 1;
}

}  // namespace

Command Ln() {
  return SpecWithTargets<Args>("ln", "[OPTION]... TARGET... [LINK]",
                               "Make LINK a link to TARGET, or link to each in the directory LINK.")
      .Flag('d', "directory", &Args::directories, "try to make hard links to directories")
      .Also('F')
      .Flag('f', "force", &Args::replace, Replace::kAlways, "replace what is there")
      .Flag('i', "interactive", &Args::replace, Replace::kAsk, "ask whether to replace it")
      .Flag('L', "logical", &Args::follow_source, Follow::kYes, "follow a TARGET that is a link")
      .Flag('P', "physical", &Args::follow_source, Follow::kNo, "do not (the default)")
      .Flag('n', "no-dereference", &Args::follow_destination, Follow::kNo,
            "do not enter a LINK that is a symbolic link to a directory")
      .Flag('r', "relative", &Args::relative, "with -s, store the way from the link to TARGET")
      .Flag('s', "symbolic", &Args::symbolic, "make symbolic links, not hard ones")
      .Inspect([](const Args& args, Usage& usage) { InspectTargets(args, usage); })
      .Runs(Run);
}

}  // namespace shunt::commands
