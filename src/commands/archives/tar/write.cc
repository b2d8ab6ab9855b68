#include <map>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/archives/gzip_writer.h"
#include "commands/archives/tar/job.h"
#include "commands/bytes/pieces.h"
#include "commands/files/mode_change.h"
#include "toolkit/dates/parse.h"
#include "vfs/walk.h"

namespace shunt::commands::tar {
namespace {

constexpr std::uint64_t kRecordSize = 10240;

Compression CompressionFor(const Args& args) {
  using enum Compression;
  for (const auto& [suffix, compression] : {std::pair{".gz", kGzip},
                                            {".tgz", kGzip},
                                            {".taz", kGzip},
                                            {".bz2", kBzip2},
                                            {".tbz", kBzip2},
                                            {".tbz2", kBzip2},
                                            {".xz", kXz},
                                            {".txz", kXz},
                                            {".zst", kZstd},
                                            {".tzst", kZstd}}) {
    if (args.auto_compress && args.archive.ends_with(suffix)) return compression;
  }
  return args.compression;
}

// NAME, ID or NAME:ID.
void SetOwner(std::string_view text, std::string& name, std::int64_t& id) {
  const std::size_t colon = text.find(':');
  const std::optional<std::int64_t> number = ParseInteger(text.substr(colon + 1));
  if (colon != std::string_view::npos && !number) Die("{}: Invalid owner or group ID", text);
  if (number && colon == std::string_view::npos) {
    name = *number == kUserId ? kUserName : "";
    if (*number == 0) name = "root";
  } else {
    name = text.substr(0, colon);
  }
  id = number.value_or(name == "root" ? 0 : kUserId);
}

FileTime ParseTime(const Job& job, const std::string& text) {
  if (text.starts_with('/') || text.starts_with('.')) {
    const Expected<FileInfo> info = job.ctx.files.Stat(text);
    if (!info) DieOf(text, "stat", info.error());
    return info->modified;
  }
  const std::optional<FileTime> time = ParseDate(text, FileTime::Now(), job.zone);
  if (!time) Die("Unknown date format '{}'", text);
  return *time;
}

class Packer {
 public:
  explicit Packer(Job& job) : job_(job), args_(job.args), files_(job.ctx.files) {
    if (args_.owner) SetOwner(*args_.owner, blank_.user, blank_.user_id);
    if (args_.group) SetOwner(*args_.group, blank_.group, blank_.group_id);
    if (args_.numeric_owner) blank_.user = blank_.group = "";
    if (args_.mtime) time_ = ParseTime(job, *args_.mtime);
    if (args_.mode && !(mode_ = ModeChange::Parse(*args_.mode)))
      Die("Invalid mode given on option");
  }

  void Run() {
    const Compression compression = CompressionFor(args_);
    const StreamPtr stream = OpenArchiveFile();
    const std::uint64_t start = args_.operation == Operation::kCreate ? 0 : SeekEnd(stream);
    std::optional<Output> file;
    Output& out = stream ? file.emplace(stream) : job_.ctx.out;
    itself_ = out.stream().Info();
    if (compression == Compression::kGzip) {
      GzipWriter gzip(out, kUsualLevel, {});
      Output plain(gzip);
      Pack(plain, Compression::kNone, start);
      plain.Flush();
      gzip.Finish();
    } else {
      Pack(out, compression, start);
    }
    if (file) file->Close();
    out.Flush();
    RemoveAdded();
  }

 private:
  void Pack(Output& out, Compression compression, std::uint64_t start) {
    ArchiveWriter writer(out);
    Require(writer.Open(args_.format, compression));
    for (const Selection& selection : job_.selections) AddTree(writer, selection);
    Require(writer.Close());
    const std::uint64_t partial = (start + writer.bytes_written()) % kRecordSize;
    if (compression == Compression::kNone && partial != 0) out.Repeat('\0', kRecordSize - partial);
  }

  void Require(const Expected<void>& outcome) const {
    if (!outcome) DieOf(args_.archive, "write", outcome.error());
  }

  // Null for stdout.
  StreamPtr OpenArchiveFile() const {
    if (args_.archive == "-") return nullptr;
    const OpenMode update{.read = true, .write = true, .create = true};
    Expected<StreamPtr> stream =
        files_.Open(args_.archive, args_.operation == Operation::kCreate ? kOpenWrite : update);
    if (!stream) DieOf(args_.archive, "open", stream.error());
    return std::move(*stream);
  }

  // Moves to where the members end, and returns that position.
  std::uint64_t SeekEnd(const StreamPtr& stream) {
    if (stream->Info().size == 0) return 0;
    std::int64_t end = 0;
    {
      ArchiveReader archive(stream);
      OpenArchive(archive);
      if (archive.compression() != Compression::kNone) Die("Cannot update compressed archives");
      while (const std::optional<ArchiveMember> member = NextMember(archive)) {
        if (args_.operation != Operation::kUpdate) continue;
        charge_.Add(sizeof(ArchiveMember) + member->name.size());
        archived_[std::string(WithoutTrailingSlashes(member->name))] =
            member->info.modified.seconds;
      }
      end = archive.header_position();
    }
    const Expected<std::uint64_t> position = stream->Seek(end, Stream::Whence::kStart);
    if (!position) DieOf(args_.archive, "seek", position.error());
    return *position;
  }

  void CannotRead(std::string_view name, std::string_view action, const Error& error) {
    if (!args_.ignore_failed_read) return job_.Complain(name, action, error);
    job_.ctx.Warn("{}: Warning: Cannot {}: {}", Escaped(name), action, error.Message());
  }

  void ReportDangling(std::string_view name, bool was_named) {
    if (was_named) return CannotRead(name, "stat", {.code = ENOENT});
    job_.ctx.Warn("{}: File removed before we read it", Escaped(name));
    job_.status = std::max(job_.status, kDiffers);
  }

  void AddTree(ArchiveWriter& writer, const Selection& selection) {
    if (const auto real = files_.RealPath(selection.directory); !real)
      DieOf(selection.directory.substr(selection.directory.starts_with("./") ? 2 : 0), "open",
            real.error());
    const std::string root(WithoutTrailingSlashes(selection.name));
    std::uint64_t device = 0;
    Walker walk(files_, JoinPath(selection.directory, root),
                args_.dereference ? FollowLinks::kAlways : FollowLinks::kNever);
    walk.ListAhead();
    while (walk.Next()) {
      using enum Walker::Event;
      if (walk.event() == kLeave) continue;
      const std::string name = walk.depth() == 0 ? root : JoinPath(root, walk.relative_path());
      const bool excluded = job_.Excludes(name, selection.exclusions);
      if (walk.event() == kEnter && (excluded || !selection.recursive)) walk.Prune();
      if (excluded) continue;
      if (walk.event() == kUnreadable || walk.event() == kError) {
        CannotRead(name, walk.event() == kError ? "stat" : "open", walk.error());
      } else if (walk.event() == kLoop || !walk.Info()) {
        CannotRead(name, "stat",
                   walk.event() == kLoop ? Error{.code = ELOOP} : walk.Info().error());
      } else if (args_.dereference && walk.Info()->is_symlink()) {
        ReportDangling(name, walk.depth() == 0);
      } else {
        if (walk.depth() == 0) device = walk.Info()->device;
        if (walk.event() == kEnter && args_.one_file_system && walk.Info()->device != device)
          walk.Prune();
        AddFile(writer, walk, name);
      }
    }
  }

  ArchiveMember Describe(const std::string& name, const FileInfo& info) {
    ArchiveMember member = blank_;
    member.name = job_.SafeName(name, false);
    member.info = info;
    if (time_) member.info.modified = *time_;
    if (mode_)
      member.info.mode = mode_->Apply(info.mode, info.is_directory(), files_.caller().umask);
    if ((info.links > 1 || args_.dereference) && !info.is_directory() && !args_.hard_dereference) {
      charge_.Add(sizeof(ArchiveMember) + name.size());
      const auto [first, is_new] = linked_.try_emplace({info.device, info.inode}, member.name);
      member.is_hard_link = !is_new;
      if (!is_new) member.target = first->second;
    }
    return member;
  }

  void AddFile(ArchiveWriter& writer, Walker& walk, const std::string& name) {
    const std::string& path = walk.path();
    const FileInfo& info = *walk.Info();
    if (info.IsSameFile(itself_) && info.is_regular())
      return job_.ctx.Warn("{}: file is the archive; not dumped", Escaped(name));
    if (const auto old = archived_.find(name);
        old != archived_.end() && old->second >= info.modified.seconds)
      return;
    Expected<StreamPtr> stream = info.is_regular() ? walk.Open() : nullptr;
    if (!stream) return CannotRead(name, "open", stream.error());
    ArchiveMember member = Describe(name, info);
    if (info.is_symlink() && !member.is_hard_link) {
      const Expected<std::string> target = files_.ReadLink(path);
      if (!target) return CannotRead(name, "readlink", target.error());
      member.target = *target;
    }
    job_.renamer.Apply(member);
    if (member.name.empty()) member.name = ".";
    ArchiveMember shown = member;
    if (!args_.shows_new_names) shown.name = name;
    if (info.is_directory() && !shown.name.ends_with('/')) shown.name += '/';
    job_.Show(shown, args_.verbosity);
    if (const Expected<void> added = writer.Add(member); !added)
      return job_.Complain(name, added.error().Message() + "; not dumped");
    if (*stream && !member.is_hard_link) AddContents(writer, std::move(*stream), name, info.size);
    if (!args_.remove_files) return;
    charge_.Add(sizeof(std::string) + path.size());
    added_.emplace_back(path, info.is_directory());
  }

  void AddContents(ArchiveWriter& writer, StreamPtr stream, const std::string& name,
                   std::uint64_t size) {
    Reader in(std::move(stream));
    std::uint64_t done = 0;
    for (std::string_view piece; done <= size && !(piece = NextPiece(in)).empty();
         done += piece.size()) {
      Require(writer.Write(piece));
    }
    if (done == size) return;
    job_.ctx.Warn("{}: file changed as we read it", Escaped(name));
    job_.status = std::max(job_.status, kDiffers);
  }

  // Only once the archive is whole.
  void RemoveAdded() {
    if (job_.status != 0) return;
    for (; !added_.empty(); added_.pop_back()) {
      CheckBudget();
      const auto& [path, is_directory] = added_.back();
      const Expected<void> removed =
          is_directory ? files_.RemoveDirectory(path) : files_.RemoveFile(path);
      if (!removed) job_.Complain(path, is_directory ? "rmdir" : "unlink", removed.error());
    }
  }

  Job& job_;
  const Args& args_;
  const Files& files_;
  ArchiveMember blank_;
  std::optional<FileTime> time_;
  std::optional<ModeChange> mode_;
  FileInfo itself_;
  std::map<std::string, std::int64_t> archived_;  // Times of modification, for -u.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> linked_;
  std::vector<std::pair<std::string, bool>> added_;
  MemoryCharge charge_;
};

}  // namespace

void WriteArchive(Job& job) { Packer(job).Run(); }

}  // namespace shunt::commands::tar
