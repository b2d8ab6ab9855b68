#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/files/copier.h"
#include "commands/files/dialogue.h"
#include "toolkit/choice.h"

namespace shunt::commands {
namespace {

using Args = CopyArgs;
using Text = std::string_view;

// One user owns every file, and files have no contexts or extended attributes.
enum class Attribute { kMode, kTimes, kOwner, kLinks, kContext, kExtended, kAll };

void SetPreserved(Args& args, Text list, bool preserved) {
  using enum Attribute;
  for (const Text word : Split(list, ',')) {
    const auto attribute = Choose<Attribute>(preserved ? "--preserve" : "--no-preserve", word,
                                             {{"mode", kMode},
                                              {"timestamps", kTimes},
                                              {"ownership", kOwner},
                                              {"links", kLinks},
                                              {"context", kContext},
                                              {"xattr", kExtended},
                                              {"all", kAll}});
    if (preserved && (attribute == kContext || attribute == kExtended)) {
      Die("cannot preserve {}: {}", QuoteValue(word), ErrorText(EOPNOTSUPP));
    }
    if (attribute == kMode || attribute == kAll) args.preserve_mode = preserved;
    if (attribute == kTimes || attribute == kAll) args.preserve_times = preserved;
    if (attribute == kLinks || attribute == kAll) args.preserve_links = preserved;
  }
}

void Preserve(Args& args, std::optional<Text> list) {
  SetPreserved(args, list.value_or("mode,timestamps"), true);
}

void KeepLinks(Args& args) {
  args.follow = FollowLinks::kNever;
  args.preserve_links = true;
}

void Archive(Args& args) {
  KeepLinks(args);
  Preserve(args, "all");
  args.recursive = true;
}

void SetMake(Args& args, Args::Make make) {
  if (args.make != Args::Make::kCopy && args.make != make) {
    DieWithUsage("cannot make both hard and symbolic links");
  }
  args.make = make;
}

void CheckReflink(Args& /*args*/, std::optional<Text> when) {
  if (Choose<int>("--reflink", when.value_or("always"),
                  {{"auto", 0}, {"always", 1}, {"never", 2}}) == 1) {
    Die("--reflink=always: {}", ErrorText(EOPNOTSUPP));
  }
}

void CheckSparse(Args& /*args*/, Text when) {
  if (Choose<int>("--sparse", when, {{"never", 0}, {"auto", 1}, {"always", 2}}) != 1) {
    Die("--sparse={}: {}", when, ErrorText(EOPNOTSUPP));
  }
}

std::string Below(Text directory, Text path) {
  return JoinPath(directory, path.substr(std::min(path.find_first_not_of('/'), path.size())));
}

// Copies SOURCE to DIRECTORY/SOURCE, and makes the directories between.
bool CopyWithParents(Context& ctx, const Args& args, Copier& copier, Text source, Text directory) {
  std::vector<Transfer> parents;
  Text rest = source;
  for (TakeComponent(rest); rest.find_first_not_of('/') != Text::npos; TakeComponent(rest)) {
    const std::string from(source.substr(0, source.size() - rest.size()));
    const std::string to = Below(directory, from);
    const Expected<FileInfo> info = ctx.files.Stat(from);
    if (!info) return Complain(ctx, "failed to get attributes of", from, info.error());
    if (!ctx.files.IsDirectory(to)) {
      const std::uint32_t mode = args.preserve_mode == false ? 0777 : info->mode | 0700;
      if (!Check(ctx, ctx.files.MakeDirectory(to, mode), "cannot make directory", to)) return false;
      if (args.verbose) ctx.out.Print("{} -> {}\n", from, to);
    }
    parents.push_back({from, to, *info});
  }
  bool succeeded = copier.CopyOperand(std::string(source), Below(directory, source));
  for (const Transfer& parent : parents) succeeded &= copier.KeepAttributes(parent);
  return succeeded;
}

// `cp --force --backup FILE FILE` is the documented way to make just a backup.
bool AsksForBackupOnly(Context& ctx, const Args& args, const Backups& backups) {
  return args.force && backups.enabled() && args.operands.size() == 2 &&
         args.operands.front() == args.operands.back() &&
         !ctx.files.IsDirectory(args.operands.front());
}

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Copier copier(ctx, args);
  Destination destination = FindDestination(ctx, args);
  if (args.parents && !destination.is_directory) {
    DieWithUsage("with --parents, the destination must be a directory");
  }
  const Backups backups(args, ctx.env);
  if (!args.directory && AsksForBackupOnly(ctx, args, backups)) {
    Args plain = args;
    plain.backup = false;
    const std::string& file = destination.path;
    return Copier(ctx, plain).CopyOperand(file, backups.NameFor(ctx.files, file)) ? 0 : 1;
  }
  bool succeeded = true;
  std::set<Text> seen;
  for (Text source : args.sources()) {
    if (args.strip_slashes) source = WithoutTrailingSlashes(source);
    if (!seen.insert(source).second && !backups.enabled() && ctx.files.Stat(source) &&
        (args.recursive || !ctx.files.IsDirectory(source))) {
      ctx.Warn("warning: source {} {} specified more than once",
               ctx.files.IsDirectory(source) ? "directory" : "file", QuoteName(source));
      continue;
    }
    succeeded &= args.parents ? CopyWithParents(ctx, args, copier, source, destination.path)
                              : copier.CopyOperand(std::string(source), destination.For(source));
  }
  return succeeded ? 0 : 1;
}

}  // namespace

Command Cp() {
  return SpecWithTargets<Args>("cp", "[OPTION]... SOURCE... DEST",
                               "Copy SOURCE to DEST, or each SOURCE into the directory DEST.")
      .Flag('a', "archive", Archive, "as -dR --preserve=all")
      .Flag(kNoLetter, "attributes-only", &Args::attributes_only, "copy no data")
      .Flag('d', kNoName, KeepLinks, "as -P --preserve=links")
      .Flag('f', "force", &Args::force, "remove a destination that cannot be opened")
      .Flag('i', "interactive", &Args::overwrite, Args::Overwrite::kAsk, "ask before overwriting")
      .Flag('n', "no-clobber", &Args::overwrite, Args::Overwrite::kNever, "never overwrite")
      .Flag(
          'H', kNoName, [](Args& args) { args.follow = FollowLinks::kRoot; },
          "follow a SOURCE that is a symbolic link")
      .Flag(
          'L', "dereference", [](Args& args) { args.follow = FollowLinks::kAlways; },
          "follow every symbolic link")
      .Flag(
          'P', "no-dereference", [](Args& args) { args.follow = FollowLinks::kNever; },
          "copy symbolic links as links")
      .Flag(
          'l', "link", [](Args& args) { SetMake(args, Args::Make::kHardLink); },
          "make hard links, not copies")
      .Flag(
          's', "symbolic-link", [](Args& args) { SetMake(args, Args::Make::kSymlink); },
          "make symbolic links, not copies")
      .Flag(
          'p', kNoName, [](Args& args) { Preserve(args, std::nullopt); }, "as --preserve")
      .OptionalValue(kNoLetter, "preserve", "LIST", Preserve,
                     "keep mode, timestamps, ownership, links or all; by default the first three")
      .Value(
          kNoLetter, "no-preserve", "LIST",
          [](Args& args, Text list) { SetPreserved(args, list, false); }, "do not keep these")
      .Flag(kNoLetter, "parents", &Args::parents, "repeat the whole path of SOURCE below DEST")
      .Flag('r', "recursive", &Args::recursive, "copy directories with all that they hold")
      .Also('R')
      .OptionalValue(kNoLetter, "reflink", "WHEN", CheckReflink, "auto or never: data is copied")
      .Flag(kNoLetter, "remove-destination", &Args::remove_destination,
            "remove each destination first")
      .Value(kNoLetter, "sparse", "WHEN", CheckSparse, "auto: a new copy keeps the source's holes")
      .Flag(kNoLetter, "strip-trailing-slashes", &Args::strip_slashes, "drop them from each SOURCE")
      .Flag('u', "update", &Args::update, "overwrite only older files")
      .Flag('x', "one-file-system", &Args::one_file_system, "do not enter other mounts")
      .Inspect([](const Args& args, Usage& usage) { InspectTargets(args, usage); })
      .Runs(Run);
}

}  // namespace shunt::commands
