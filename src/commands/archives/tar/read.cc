#include <map>

#include "base/text/path.h"
#include "commands/archives/extraction_root.h"
#include "commands/archives/gzip_stream.h"
#include "commands/archives/tar/job.h"
#include "toolkit/quote.h"

namespace shunt::commands::tar {
namespace {

// Empty if too few are there.
std::string WithoutComponents(std::string_view name, std::uint64_t count) {
  for (; count > 0 && !name.empty(); --count) TakeComponent(name);
  return std::string(name.substr(std::min(name.find_first_not_of('/'), name.size())));
}

// Goes through the members that the operands select.
class Unpacker {
 public:
  Unpacker(Job& job, StreamPtr stream)
      : job_(job),
        args_(job.args),
        files_(job.ctx.files),
        archive_(std::move(stream)),
        found_(job.selections.size()) {
    for (const Selection& selection : job.selections) {
      const std::string_view name = WithoutTrailingSlashes(selection.name);
      patterns_.emplace_back(args_.wildcards ? std::string(name) : EscapeGlob(name));
    }
  }

  void Run() {
    OpenArchive(archive_);
    if (args_.operation == Operation::kExtract && job_.selections.empty())
      DestinationAt(job_.directory);
    while (std::optional<ArchiveMember> member = NextMember(archive_)) {
      if (const std::string* directory = Select(member->name))
        Treat(std::move(*member), *directory);
    }
    for (auto& [directory, destination] : destinations_) destination.Finish();
    for (std::size_t i = 0; i < found_.size(); ++i) {
      if (!found_[i]) ReportMissing(job_.selections[i].name);
    }
  }

 private:
  bool Matches(std::size_t index, std::string_view name) const {
    for (name = WithoutTrailingSlashes(name); !patterns_[index].Matches(name);) {
      CheckBudget();
      if (!job_.selections[index].recursive || !name.contains('/')) return false;
      name = name.substr(0, name.rfind('/'));
    }
    return true;
  }

  // The directory that the member belongs in, or null if it is not wanted.
  const std::string* Select(std::string_view name) {
    const std::string* directory = job_.selections.empty() ? &job_.directory : nullptr;
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      if (!Matches(i, name)) continue;
      found_[i] = true;
      if (directory == nullptr) directory = &job_.selections[i].directory;
    }
    return job_.Excludes(name) ? nullptr : directory;
  }

  void ReportMissing(const std::string& name) {
    if (!args_.wildcards && HasGlobCharacters(name)) {
      job_.ctx.Warn("Pattern matching characters used in file names");
      job_.ctx.Warn(
          "Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning");
    }
    job_.Complain(name, "Not found in archive");
  }

  void Treat(ArchiveMember stored, const std::string& directory) {
    ArchiveMember member = stored;
    member.name = WithoutTrailingSlashes(job_.SafeName(stored.name, false));
    if (member.is_hard_link) member.target = job_.SafeName(stored.target, true);
    if (args_.stripped != 0) {
      member.name = WithoutComponents(member.name, args_.stripped);
      if (member.is_hard_link) member.target = WithoutComponents(member.target, args_.stripped);
    }
    job_.renamer.Apply(member);
    const bool lists = args_.operation == Operation::kList;
    if (!lists && member.name.empty()) return;
    if (!lists && HasDotDot(stored.name))
      return job_.Complain(stored.name, "Member name contains '..'");
    if (args_.shows_new_names) stored.name = member.name + (member.info.is_directory() ? "/" : "");
    job_.Show(stored, args_.verbosity + (lists ? 1 : 0));
    if (args_.operation == Operation::kCompare) {
      Compare(member, JoinPath(directory, member.name));
    } else if (!lists && args_.to_stdout) {
      CopyMember(archive_, &job_.ctx.out);
    } else if (!lists) {
      Extract(member, DestinationAt(directory));
    }
  }

  ExtractionRoot& DestinationAt(const std::string& directory) {
    if (const auto known = destinations_.find(directory); known != destinations_.end())
      return known->second;
    const Expected<std::string> root = files_.RealPath(directory + "/.");
    if (!root) DieOf(directory.substr(directory.starts_with("./") ? 2 : 0), "open", root.error());
    return destinations_
        .try_emplace(directory, files_, *root,
                     ExtractionRoot::Options{args_.exact_modes, !args_.touch})
        .first->second;
  }

  void Extract(const ArchiveMember& member, ExtractionRoot& destination) {
    if (args_.old_files != OldFiles::kReplace) {
      const Expected<FileInfo> old = destination.Existing(member.name);
      if (old && (args_.old_files == OldFiles::kSkip ||
                  (old->is_directory() && member.info.is_directory())))
        return;
      if (old && args_.old_files == OldFiles::kRefuse)
        return job_.Complain(member.name, "open", Error{.code = EEXIST});
      if (old && old->modified >= member.info.modified) {
        return job_.ctx.Warn("Current {} is newer or same age", QuoteValue(member.name));
      }
    }
    const Expected<void> done = destination.Extract(member, archive_);
    if (done) return;
    std::string action = member.info.is_regular() ? "open" : "mknod";
    if (member.info.is_directory()) action = "mkdir";
    if (member.info.is_symlink()) action = "create symlink to " + QuoteValue(member.target);
    if (member.is_hard_link) action = "hard link to " + QuoteValue(member.target);
    job_.Complain(member.name, action, done.error());
  }

  bool SameContents(const std::string& path) {
    Expected<StreamPtr> stream = files_.Open(path);
    if (!stream) {
      job_.Complain(path, "open", stream.error());
      return true;
    }
    Reader in(std::move(*stream));
    while (true) {
      const Expected<std::string_view> bytes = archive_.Read();
      if (!bytes) DieOfDamage(bytes.error());
      if (bytes->empty()) return true;
      if (in.NextBytes(bytes->size()) != *bytes) return false;
    }
  }

  void Compare(const ArchiveMember& member, const std::string& path) {
    const auto report = [&](bool differs, std::string_view what) {
      if (differs) job_.ctx.out.Print("{}: {}\n", Escaped(member.name), what);
      if (differs) job_.status = std::max(job_.status, kDiffers);
      return differs;
    };
    const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
    if (!info) {
      job_.status = std::max(job_.status, kDiffers);
      return job_.ctx.Warn("{}: Warning: Cannot stat: {}", Escaped(member.name),
                           info.error().Message());
    }
    if (member.is_hard_link || report(info->type != member.info.type, "File type differs")) return;
    if (info->is_symlink()) {
      report(files_.ReadLink(path).value_or("") != member.target, "Symlink differs");
      return;
    }
    report(info->mode != member.info.mode, "Mode differs");
    if (!info->is_regular()) return;
    report(info->modified.seconds != member.info.modified.seconds, "Mod time differs");
    if (!report(info->size != member.info.size, "Size differs"))
      report(!SameContents(path), "Contents differ");
  }

  Job& job_;
  const Args& args_;
  const Files& files_;
  ArchiveReader archive_;
  std::vector<Pattern> patterns_;
  std::vector<bool> found_;
  std::map<std::string, ExtractionRoot> destinations_;
};

}  // namespace

void ReadArchive(Job& job) {
  Expected<StreamPtr> stream = job.ctx.OpenInput(job.args.archive);
  if (!stream) DieOf(job.args.archive, "open", stream.error());
  if ((*stream)->Info().is_directory()) DieOf(job.args.archive, "read", Error{.code = EISDIR});
  try {
    const bool is_gzip = StartsAsGzip(**stream);
    if (!is_gzip && job.args.compression == Compression::kGzip) {
      job.ctx.WriteError("\ngzip: stdin: not in gzip format\n");
      DieOfDamage({"Child returned status 1", EIO});
    }
    if (is_gzip) *stream = Decompressing(std::move(*stream));
    Unpacker(job, *stream).Run();
    // The rest holds gzip's checksum, and a pipe's writer should get to finish.
    if ((*stream)->Info().type == FileType::kPipe) {
      for (Reader rest(*stream); !rest.Take().bytes.empty();) CheckBudget();
    }
  } catch (const StreamError& failure) {
    if (failure.direction != StreamError::Direction::kRead) throw;
    DieOfDamage(failure.error);
  }
}

}  // namespace shunt::commands::tar
