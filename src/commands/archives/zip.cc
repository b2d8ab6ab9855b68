#include "commands/archives/zip.h"

#include <map>
#include <tuple>

#include "base/formats/archives.h"
#include "base/io/memory_stream.h"
#include "base/random_id.h"
#include "base/text/path.h"
#include "commands/archives/deflate.h"
#include "commands/archives/draft_file.h"
#include "commands/archives/zip_names.h"
#include "commands/bytes/pieces.h"
#include "commands/files/name_list.h"
#include "vfs/walk.h"

namespace shunt::commands {
namespace {

using Action = ZipArgs::Action;

constexpr int kDamaged = 3;
constexpr int kNothingToDo = 12;
constexpr int kCannotWrite = 15;
constexpr int kBadOptions = 16;
constexpr int kUnreadable = 18;

struct ZipError {
  int status;
  std::string message;
};

struct Source {
  std::string path;
  ArchiveMember member;
  bool handled = false;
  bool stored = false;
};

std::string_view MemberName(std::string_view path) {
  while (path.starts_with('/') || path.starts_with("./")) path.remove_prefix(path.find('/') + 1);
  return path == "." ? "" : path;
}

class Zipper {
 public:
  Zipper(Context& ctx, const ZipArgs& args)
      : ctx_(ctx),
        args_(args),
        included_(args.included),
        excluded_(args.excluded),
        names_(args.names) {
    if (args.archive != "-") itself_ = ctx.files.Stat(args.archive).value_or(FileInfo{.inode = 0});
    if (!args.names_on_stdin) return;
    listed_.emplace(ctx, "-", '\n');
    names_.insert(names_.end(), listed_->names.begin(), listed_->names.end());
  }

  int Run() {
    if (args_.action != Action::kDelete) Gather();
    const bool exists = args_.archive != "-" && ctx_.files.Stat(args_.archive);
    if (!exists && (sources_.empty() || args_.action == Action::kFreshen)) NothingToDo();
    const std::string path = exists ? Must(ctx_.files.RealPath(args_.archive)) : args_.archive;
    DraftFile draft(ctx_.files);
    if (path != "-") Must(draft.Create(exists ? path + '.' + RandomHex(4) : path, 0666));
    ArchiveWriter writer(path == "-" ? ctx_.out : draft.out());
    Must(writer.Open(
        ArchiveFormat::kZip, Compression::kNone,
        fmt::format("compression-level={}", args_.level == 0 ? kUsualLevel : args_.level)));
    if (exists) CarryOver(writer);
    for (Source& source : sources_) {
      if (!source.handled && args_.action != Action::kFreshen) Add(writer, source, "  adding");
    }
    if (!changed_ && status_ != 0) return status_;
    if (!changed_ && (args_.action == Action::kUpdate || args_.action == Action::kFreshen))
      return kNothingToDo;
    if (!changed_) NothingToDo();
    Must(writer.Close());
    if (path != "-")
      Must(draft.Complete(path, {.mode = exists ? std::optional(itself_.mode) : std::nullopt}));
    if (args_.moves) RemoveSources();
    return status_;
  }

  void Say(std::string_view text) {
    if (args_.archive == "-") return ctx_.WriteError(text);
    ctx_.out.Write(text);
  }

 private:
  template <typename T>
  T Must(Expected<T> result, int status = kCannotWrite) const {
    if (result) return *std::move(result);
    throw ZipError{status, fmt::format("{} ({}: {})",
                                       status == kDamaged ? "Zip file structure invalid"
                                                          : "Could not create output file",
                                       args_.archive, result.error().Message())};
  }
  [[noreturn]] void NothingToDo() const {
    throw ZipError{kNothingToDo, fmt::format("Nothing to do! ({})", args_.archive)};
  }
  void Tell(std::string_view text) {
    if (!args_.quiet) Say(text);
  }
  void CannotRead(std::string_view path, const Error& error) {
    Say(fmt::format("\tzip warning: could not open for reading: {}: {}\n", path, error.Message()));
    status_ = kUnreadable;
  }
  bool Selects(std::string_view name) {
    return (included_.empty() || included_.Match(name)) && !excluded_.Match(name);
  }

  void Gather() {
    for (const std::string& name : names_) {
      if (name == "-") Note(name, {.mode = 0600, .modified = FileTime::Now()});
      if (name != "-" && !name.empty()) GatherTree(name);
    }
  }

  void GatherTree(const std::string& root) {
    Walker walk(ctx_.files, root, args_.keeps_links ? FollowLinks::kNever : FollowLinks::kAlways);
    walk.ListAhead();
    while (walk.Next()) {
      using enum Walker::Event;
      if (walk.event() == kLeave || walk.event() == kLoop) continue;
      if (walk.event() == kEnter && !args_.recursive) walk.Prune();
      if (walk.event() == kUnreadable) {
        CannotRead(walk.path(), walk.error());
      } else if (walk.event() == kError || !walk.Info() ||
                 (walk.Info()->is_symlink() && !args_.keeps_links)) {
        Tell(fmt::format("\tzip warning: name not matched: {}\n", walk.path()));
      } else if (walk.type() > FileType::kSymlink) {
        Tell(fmt::format("\tzip warning: ignoring special file: {}\n", walk.path()));
      } else if (!walk.Info()->IsSameFile(itself_)) {
        Note(walk.path(), *walk.Info());
      }
    }
  }

  void Note(const std::string& path, const FileInfo& info) {
    std::string name(MemberName(WithoutTrailingSlashes(path)));
    if (name.empty() || (info.is_directory() && (args_.omits_directories || args_.junk_paths)))
      return;
    if (info.is_directory()) name += '/';
    if (!Selects(name)) return;
    if (args_.junk_paths) name = std::string(BaseName(name));
    const auto [place, is_new] = places_.try_emplace(name, sources_.size());
    if (!is_new && MemberName(sources_[place->second].path) != MemberName(path) &&
        !info.is_directory()) {
      throw ZipError{kBadOptions, "Invalid command arguments (cannot repeat names in zip file)"};
    }
    charge_.Add(sizeof(Source) + (3 * path.size()));
    if (is_new) sources_.push_back({path, {.name = name, .info = info}});
  }

  // Each old member is kept, replaced in its place, or left out.
  void CarryOver(ArchiveWriter& writer) {
    ArchiveReader old(Must(ctx_.files.Open(args_.archive)));
    Must(old.OpenZip(std::nullopt), kDamaged);
    NamePatterns doomed(args_.action == Action::kDelete ? std::span(names_)
                                                        : std::span<std::string>());
    while (const std::optional<ArchiveMember> member = Must(old.Next(), kDamaged)) {
      if (doomed.Match(member->name) && Selects(member->name)) {
        Tell(fmt::format("deleting: {}\n", member->name));
        changed_ = true;
      } else if (!Replace(writer, *member)) {
        Must(writer.Add(*member));
        if (!member->info.is_regular()) continue;
        for (std::string_view bytes; !(bytes = Must(old.Read(), kDamaged)).empty();)
          Must(writer.Write(bytes));
      }
    }
    for (const std::string_view name : doomed.Unmatched())
      Tell(fmt::format("\tzip warning: name not matched: {}\n", name));
  }

  bool Replace(ArchiveWriter& writer, const ArchiveMember& old) {
    if (names_.empty() && (args_.action == Action::kUpdate || args_.action == Action::kFreshen)) {
      if (const auto info = ctx_.files.Stat(old.name); info && info->type == old.info.type)
        Note(old.name, *info);
    }
    const auto place = places_.find(old.name);
    if (place == places_.end()) return false;
    Source& source = sources_[place->second];
    source.handled = true;
    if (args_.action != Action::kAdd &&
        source.member.info.modified.seconds <= old.info.modified.seconds)
      return false;
    Add(writer, source, args_.action == Action::kFreshen ? "freshening" : "updating");
    return source.stored;
  }

  Expected<StreamPtr> OpenContents(Source& source) {
    ArchiveMember& member = source.member;
    if (member.info.is_symlink()) member.target = SHUNT_TRY(ctx_.files.ReadLink(source.path));
    if (!member.info.is_regular()) return MakeTextSource({});
    if (source.path != "-") return ctx_.files.Open(source.path);
    std::string bytes = ctx_.in.ReadAll();
    member.info.size = bytes.size();
    return MakeTextSource(std::move(bytes));
  }

  void Add(ArchiveWriter& writer, Source& source, std::string_view verb) {
    constexpr std::uint64_t kDescriptorSize = 16;  // It follows a member's data.
    Expected<StreamPtr> stream = OpenContents(source);
    if (!stream) return CannotRead(source.path, stream.error());
    Reader in(std::move(*stream));
    ArchiveMember& member = source.member;
    std::string_view piece = NextPiece(in);
    member.is_deflated = args_.level != 0 && Shrinks(piece, args_.level);
    Must(writer.Add(member));
    const std::uint64_t start = writer.bytes_written();
    std::uint64_t size = 0;
    for (; !piece.empty(); piece = NextPiece(in)) {
      Must(writer.Write(piece));
      size += piece.size();
    }
    if (member.info.is_regular() && size != member.info.size)
      CannotRead(source.path, {"It changed while it was read", EIO});
    Must(writer.FinishMember());
    const std::uint64_t packed = std::min(size, writer.bytes_written() - start - kDescriptorSize);
    const std::uint64_t saved = member.is_deflated ? ((200 * (size - packed) / size) + 1) / 2 : 0;
    Tell(fmt::format("{}: {} ({} {}%)\n", verb, member.name,
                     member.is_deflated ? "deflated" : "stored", saved));
    source.stored = changed_ = true;
  }

  void RemoveSources() {
    if (status_ != 0) return;
    for (; !sources_.empty(); sources_.pop_back()) {
      CheckBudget();
      const Source& source = sources_.back();
      if (!source.stored || source.path == "-") continue;
      if (source.member.info.is_directory()) {
        std::ignore = ctx_.files.RemoveDirectory(source.path);  // It may hold what was left out.
      } else if (!ctx_.files.RemoveFile(source.path)) {
        Say(fmt::format("\tzip warning: error deleting {}\n", source.path));
      }
    }
  }

  Context& ctx_;
  const ZipArgs& args_;
  NamePatterns included_;
  NamePatterns excluded_;
  std::optional<NameList> listed_;
  std::vector<std::string> names_;
  FileInfo itself_;
  std::vector<Source> sources_;
  std::map<std::string, std::size_t> places_;
  MemoryCharge charge_;
  bool changed_ = false;
  int status_ = 0;
};

}  // namespace

int RunZip(Context& ctx, const ZipArgs& args) {
  if (args.archive.empty()) DieWithUsage("missing archive");
  if (args.archive != "-") ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Zipper zipper(ctx, args);
  try {
    return zipper.Run();
  } catch (const ZipError& error) {
    zipper.Say(fmt::format("\nzip error: {}\n", error.message));
    return error.status;
  }
}

}  // namespace shunt::commands
