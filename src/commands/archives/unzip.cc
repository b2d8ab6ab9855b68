#include <array>

#include "base/formats/time_zone.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/archives/extraction_root.h"
#include "commands/archives/zip_names.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr int kWarning = 1;
constexpr int kDamaged = 2;
constexpr int kNoArchive = 9;
constexpr int kBadOptions = 10;
constexpr int kNoMatch = 11;
constexpr int kCannotWrite = 50;

struct Args {
  enum class Action : std::uint8_t { kExtract, kList, kTest, kPipe, kNames };
  enum class Overwrite : std::uint8_t { kAsk, kAlways, kNever };
  enum class Update : std::uint8_t { kAll, kNewer, kExisting };

  Action action = Action::kExtract;
  Overwrite overwrite = Overwrite::kAsk;
  Update update = Update::kAll;
  int quiet = 0;
  bool info_mode = false;
  bool ignore_case = false;
  bool junk_paths = false;
  bool sets_times = true;
  std::string directory;
  std::optional<std::string> password;
  std::vector<std::string> excluded;
  std::vector<std::string> operands;
};

using Action = Args::Action;

class Unzipper {
 public:
  Unzipper(Context& ctx, const Args& args, std::string path, StreamPtr stream)
      : ctx_(ctx),
        args_(args),
        path_(std::move(path)),
        archive_(std::move(stream)),
        wanted_(std::span(args.operands).subspan(1), args.ignore_case),
        excluded_(args.excluded, args.ignore_case),
        overwrite_(args.overwrite),
        quiet_(args.action == Action::kPipe || args.action == Action::kNames ? 2 : args.quiet) {}

  int Run() {
    if (quiet_ == 0) ctx_.out.Print("Archive:  {}\n", path_);
    if (const Expected<void> opened = archive_.OpenZip(args_.password); !opened) {
      Complain(kNoArchive, fmt::format("unzip:  cannot find zipfile directory in {}: {}", path_,
                                       opened.error().Message()));
      return status_;
    }
    if (args_.action == Action::kExtract && !OpenDestination()) return status_;
    if (args_.action == Action::kList && quiet_ < 2) {
      ctx_.out.Write("  Length      Date    Time    Name\n---------  ---------- -----   ----\n");
    }
    while (true) {
      Expected<std::optional<ArchiveMember>> member = archive_.Next();
      if (!member)
        Complain(kDamaged, fmt::format("error [{}]:  {}", path_, member.error().Message()));
      if (!member || !*member) break;
      const std::string& name = (*member)->name;
      if ((wanted_.empty() || wanted_.Match(name)) && !excluded_.Match(name)) Treat(**member);
    }
    Conclude();
    return status_;
  }

 private:
  void Complain(int status, std::string_view message) {
    ctx_.WriteError(fmt::format("{}\n", message));
    status_ = std::max(status_, status);
  }

  bool OpenDestination() {
    const std::string directory = args_.directory.empty() ? "." : args_.directory;
    const Expected<void> made =
        ctx_.files.IsDirectory(directory) ? Expected<void>() : ctx_.files.MakeDirectory(directory);
    const Expected<std::string> root =
        made ? ctx_.files.RealPath(directory) : std::unexpected(made.error());
    if (root) {
      destination_.emplace(ctx_.files, *root, ExtractionRoot::Options{true, args_.sets_times});
    } else {
      Complain(kDamaged,
               fmt::format("checkdir:  cannot create extraction directory: {}\n           {}",
                           directory, root.error().Message()));
    }
    return root.has_value();
  }

  void Treat(const ArchiveMember& member) {
    ++count_;
    total_ += member.info.size;
    try {
      if (args_.action == Action::kExtract) return Extract(member);
      if (args_.action == Action::kNames) return ctx_.out.WriteLine(member.name);
      if (args_.action == Action::kList) {
        return ctx_.out.Print("{:9}  {}   {}\n", member.info.size,
                              zone_.Format("%F %R", member.info.modified.seconds), member.name);
      }
      if (args_.action == Action::kPipe) ctx_.out.Write(member.target);
      CopyMember(archive_, args_.action == Action::kPipe ? &ctx_.out : nullptr);
      if (quiet_ == 0) ctx_.out.Print("    testing: {:22}   OK\n", member.name);
    } catch (const StreamError& failure) {
      if (failure.direction != StreamError::Direction::kRead) throw;
      Complain(kDamaged,
               fmt::format("error:  {}: {}", member.name, TrimSpace(failure.error.Message())));
    }
  }

  std::string SafeName(std::string_view name) {
    if (args_.junk_paths) return std::string(BaseName(name));
    if (IsAbsolute(name))
      Complain(kWarning, fmt::format("warning:  stripped absolute path spec from {}", name));
    if (HasDotDot(name))
      Complain(kWarning, fmt::format("warning:  skipped \"../\" path component(s) in {}", name));
    std::string safe;
    for (std::string_view part; !(part = TakeComponent(name)).empty();) {
      if (part != ".." && part != ".") safe.append(safe.empty() ? "" : "/").append(part);
    }
    return safe;
  }

  bool MayReplace(std::string_view shown) {
    while (overwrite_ == Args::Overwrite::kAsk) {
      ctx_.WriteError(fmt::format("replace {}? [y]es, [n]o, [A]ll, [N]one: ", shown));
      const std::optional<std::string_view> answer = ctx_.in.NextLine();
      if (!answer) Complain(kWarning, " NULL\n(EOF or read error, treating as \"[N]one\" ...)");
      if (!answer || answer->starts_with('N')) {
        overwrite_ = Args::Overwrite::kNever;
      } else if (answer->starts_with('A')) {
        overwrite_ = Args::Overwrite::kAlways;
      } else if (!answer->empty() && std::string_view("yYn").contains(answer->front())) {
        return answer->front() != 'n';
      }
    }
    return overwrite_ == Args::Overwrite::kAlways;
  }

  void Extract(const ArchiveMember& stored) {
    ArchiveMember member = stored;
    const FileInfo& info = member.info;
    member.name = SafeName(stored.name);
    member.info.mode &= 0777;
    const std::string shown =
        args_.directory.empty() ? member.name : JoinPath(args_.directory, member.name);
    const Expected<FileInfo> old = destination_->Existing(member.name);
    if (info.is_directory() && (old || args_.junk_paths)) return;
    if (!old && args_.update == Args::Update::kExisting) return;
    if (old && args_.update != Args::Update::kAll && old->modified >= info.modified) return;
    if (old && !MayReplace(shown)) return;
    if (const Expected<void> done = destination_->Extract(member, archive_); !done) {
      return Complain(kCannotWrite, fmt::format("error:  cannot create {}\n        {}", shown,
                                                done.error().Message()));
    }
    if (quiet_ > 0) return;
    if (info.is_directory()) return ctx_.out.Print("   creating: {}/\n", shown);
    if (!info.is_symlink())
      return ctx_.out.Print("{:>11}: {:22}  \n", member.is_deflated ? "inflating" : "extracting",
                            shown);
    ctx_.out.Print("    linking: {:22}  -> {} \n", shown, member.target);
    links_ += fmt::format("  {:22} -> {}\n", shown, member.target);
    charge_.Set(links_.size());
  }

  void Conclude() {
    if (destination_) destination_->Finish();
    if (!links_.empty()) ctx_.out.Print("finishing deferred symbolic links:\n{}", links_);
    if (args_.action == Action::kList) {
      if (quiet_ < 2)
        ctx_.out.Print("---------{0:21}-------\n{1:9}{0:21}{2} file{3}\n", "", total_, count_,
                       count_ == 1 ? "" : "s");
      if (count_ == 0) status_ = std::max(status_, wanted_.empty() ? kWarning : kNoMatch);
      return;
    }
    for (const std::string_view name : wanted_.Unmatched())
      Complain(kNoMatch, fmt::format("caution: filename not matched:  {}", name));
    for (const std::string_view name : excluded_.Unmatched())
      Complain(0, fmt::format("caution: excluded filename not matched:  {}", name));
    if (args_.action != Action::kTest || quiet_ > 1) return;
    if (status_ != 0) return ctx_.out.Print("At least one error was detected in {}.\n", path_);
    if (wanted_.empty() && excluded_.empty())
      return ctx_.out.Print("No errors detected in compressed data of {}.\n", path_);
    ctx_.out.Print("No errors detected in {} for the {} file{} tested.\n", path_, count_,
                   count_ == 1 ? "" : "s");
  }

  Context& ctx_;
  const Args& args_;
  const std::string path_;
  const TimeZone zone_{ctx_.env.Get("TZ")};
  ArchiveReader archive_;
  NamePatterns wanted_;
  NamePatterns excluded_;
  Args::Overwrite overwrite_;
  const int quiet_;
  std::optional<ExtractionRoot> destination_;
  std::string links_;
  MemoryCharge charge_;
  std::uint64_t count_ = 0;
  std::uint64_t total_ = 0;
  int status_ = 0;
};

int Run(Context& ctx, const Args& args) {
  if (args.operands.empty()) DieWithUsage("missing archive");
  if (args.info_mode != (args.action == Action::kNames))
    DieWithUsage("-Z is supported only as -Z1");
  if (args.action == Action::kExtract) ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  const std::string& name = args.operands.front();
  for (const std::string& path : {name, name + ".zip", name + ".ZIP"}) {
    Expected<StreamPtr> stream = ctx.files.Open(path);
    if (stream && !(*stream)->Info().is_directory())
      return Unzipper(ctx, args, path, std::move(*stream)).Run();
    if (!stream && stream.error().code != ENOENT) {
      ctx.WriteError(fmt::format("error:  cannot open zipfile [ {} ]\n        {}\n", path,
                                 stream.error().Message()));
      break;
    }
  }
  ctx.WriteError(fmt::format("unzip:  cannot find or open {0}, {0}.zip or {0}.ZIP.\n", name));
  return kNoArchive;
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.operands.empty()) usage.reads.push_back(args.operands.front());
  if (args.action == Action::kExtract)
    usage.writes.push_back(args.directory.empty() ? "." : args.directory);
}

}  // namespace

Command Unzip() {
  return Spec<Args>("unzip", "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
                    "List, test or extract the members of a zip archive.")
      .Flag('l', kNoName, &Args::action, Action::kList, "list members")
      .Flag('p', kNoName, &Args::action, Action::kPipe, "extract to stdout")
      .Flag('t', kNoName, &Args::action, Action::kTest, "check members")
      .Flag('Z', kNoName, &Args::info_mode, "with -1, list only the names")
      .Flag('1', kNoName, &Args::action, Action::kNames, "see -Z")
      .Flag('C', kNoName, &Args::ignore_case, "match names in either case")
      .Value('d', kNoName, "DIR", &Args::directory, "extract into DIR")
      .Flag('D', kNoName, &Args::sets_times, false, "do not restore times")
      .Flag('f', kNoName, &Args::update, Args::Update::kExisting, "only replace older files")
      .Flag('u', kNoName, &Args::update, Args::Update::kNewer, "as -f, but also make new ones")
      .Flag('j', kNoName, &Args::junk_paths, "extract without directories")
      .Flag('n', kNoName, &Args::overwrite, Args::Overwrite::kNever, "never replace files")
      .Flag('o', kNoName, &Args::overwrite, Args::Overwrite::kAlways,
            "replace files without asking")
      .Value('P', kNoName, "PASSWORD", &Args::password, "decrypt with PASSWORD")
      .Flag(
          'q', kNoName, [](Args& a) { ++a.quiet; }, "say less; twice, still less")
      .Value('x', kNoName, "PATTERN...", &Args::excluded, "leave out what matches")
      .Operands(&Args::operands, Role::kText)
      .Rewrite([](std::vector<std::string>& words) {
        SpreadLists(words, std::array<std::string_view, 1>{"-x"});
      })
      .Inspect(Inspect)
      .FailsWith(kBadOptions)
      .Details("Nothing is extracted outside the target directory, even through a link.")
      .Runs(Run);
}

}  // namespace shunt::commands
