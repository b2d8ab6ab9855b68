#include "base/text/path.h"
#include "commands/archives/tar/job.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace tar {
namespace {

using Text = std::string_view;

// In a first word without a dash, the letters take their values from the following words.
void RewriteOldForm(std::vector<std::string>& words) {
  if (words.empty() || words[0].empty() || words[0].starts_with('-')) return;
  std::vector<std::string> spelled;
  auto next = words.begin() + 1;
  for (const char letter : words[0]) {
    spelled.push_back({'-', letter});
    if (Text("CfHITX").contains(letter) && next != words.end()) spelled.push_back(*next++);
  }
  spelled.insert(spelled.end(), next, words.end());
  words = std::move(spelled);
}

template <Operation kOperation>
void SetOperation(Args& args) {
  if (args.operation != Operation::kNone && args.operation != kOperation) {
    DieWithUsage(
        "You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option");
  }
  args.operation = kOperation;
}

template <Step::Kind kKind>
void AddStep(Args& args, Text text) {
  args.steps.push_back({kKind, std::string(text)});
}

void ExcludeVersionControl(Args& args) {
  for (const Text name :
       {".git", ".gitignore", ".gitattributes", ".gitmodules", ".hg", ".hgignore", ".hgtags",
        ".svn", ".bzr", ".bzrignore", ".bzrtags", "CVS", ".cvsignore", "RCS", "SCCS", "_darcs"}) {
    AddStep<Step::Kind::kExclude>(args, name);
  }
}

void SetFormat(Args& args, Text text) {
  using enum ArchiveFormat;
  args.format = Choose<ArchiveFormat>("--format", text,
                                      {{"gnu", kGnuTar},
                                       {"oldgnu", kGnuTar},
                                       {"pax", kPax},
                                       {"posix", kPax},
                                       {"ustar", kUstar},
                                       {"v7", kV7}});
}

void SetCompressor(Args& args, Text program) {
  using enum Compression;
  for (const auto& [name, compression] : {std::pair{"gzip", kGzip},
                                          {"pigz", kGzip},
                                          {"bzip2", kBzip2},
                                          {"xz", kXz},
                                          {"zstd", kZstd}}) {
    if (program != name) continue;
    args.compression = compression;
    return;
  }
  DieWithUsage("cannot compress with {}: only gzip, bzip2, xz and zstd are built in",
               QuoteValue(program));
}

// GNU's tar lets these have no effect, and fails at the end.
void RefuseLateExclusions(Job& job) {
  bool warned = false;
  const std::vector<Step>& steps = job.args.steps;
  auto late = steps.end();
  while (late != steps.begin() && late[-1].kind != Step::Kind::kName &&
         late[-1].kind != Step::Kind::kNamesFile)
    --late;
  for (; late != steps.end(); ++late) {
    if (late->kind != Step::Kind::kExclude) continue;
    if (!std::exchange(warned, true)) {
      job.ctx.Warn(
          "The following options were used after any non-optional arguments in archive create or "
          "update mode.  These options are positional and affect only arguments that follow them.  "
          "Please, rearrange them properly.");
    }
    job.ctx.Warn("--exclude {} has no effect", QuoteValue(late->text));
    job.status = kFailure;
  }
}

int Run(Context& ctx, const Args& args) {
  if (args.operation == Operation::kNone) {
    DieWithUsage("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options");
  }
  const bool creates = args.operation == Operation::kCreate;
  if (args.Writes() && !creates) {
    if (args.archive == "-") DieWithUsage("Options '-Aru' are incompatible with '-f -'");
    if (args.compression != Compression::kNone || args.auto_compress)
      DieWithUsage("Cannot update compressed archives");
  }
  const bool changes_files = args.Writes()
                                 ? args.archive != "-"
                                 : args.operation == Operation::kExtract && !args.to_stdout;
  if (changes_files) ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Job job(ctx, args);
  if (creates && !job.names_given) DieWithUsage("Cowardly refusing to create an empty archive");
  if (args.Writes()) {
    WriteArchive(job);
    RefuseLateExclusions(job);
  } else {
    ReadArchive(job);
  }
  return job.Conclude();
}

void Inspect(const Args& args, Usage& usage) {
  if (args.archive != "-") (args.Writes() ? usage.writes : usage.reads).push_back(args.archive);
  const bool extracts = args.operation == Operation::kExtract && !args.to_stdout;
  std::string directory = ".";
  for (const auto& [kind, text] : args.steps) {
    using enum Step::Kind;
    if (kind == kDirectory) directory = JoinPath(directory, text);
    if ((kind == kNamesFile || kind == kExcludeFile) && text != "-") usage.reads.push_back(text);
    if (kind != kName) continue;
    if (args.Writes()) usage.reads.push_back(JoinPath(directory, text));
    if (args.Writes() && args.remove_files) usage.writes.push_back(JoinPath(directory, text));
    if (extracts) usage.writes.push_back(directory);
  }
  if (extracts && (usage.writes.empty() || usage.writes.back() != directory))
    usage.writes.push_back(directory);
  if (args.operation == Operation::kCompare) usage.reads.push_back(directory);
}

void DeclareOperations(Spec<Args>& spec) {
  spec.Flag('c', "create", SetOperation<Operation::kCreate>, "make a new archive")
      .Flag('d', "diff", SetOperation<Operation::kCompare>, "compare members with files")
      .Also("compare")
      .Flag('r', "append", SetOperation<Operation::kAppend>, "add files to an archive")
      .Flag('t', "list", SetOperation<Operation::kList>, "list members")
      .Flag('u', "update", SetOperation<Operation::kUpdate>,
            "add files that are newer than their members")
      .Flag('x', "extract", SetOperation<Operation::kExtract>, "extract members")
      .Also("get")
      .Value('f', "file", "ARCHIVE", &Args::archive, "the archive; by default stdin or stdout")
      .Flag('a', "auto-compress", &Args::auto_compress, "compress as the archive's suffix says")
      .Value('I', "use-compress-program", "NAME", SetCompressor,
             "compress with gzip, bzip2, xz or zstd")
      .Flag('j', "bzip2", &Args::compression, Compression::kBzip2, "compress with bzip2")
      .Flag('J', "xz", &Args::compression, Compression::kXz, "compress with xz")
      .Flag('z', "gzip", &Args::compression, Compression::kGzip, "compress with gzip")
      .Also("gunzip")
      .Flag(kNoLetter, "zstd", &Args::compression, Compression::kZstd, "compress with zstd")
      .Flag(
          'v', "verbose", [](Args& a) { ++a.verbosity; }, "name each member; twice, with details")
      .Flag(kNoLetter, "full-time", &Args::full_time, "show times with seconds")
      .Flag(kNoLetter, "utc", &Args::utc, "show times in UTC")
      .Flag(kNoLetter, "numeric-owner", &Args::numeric_owner, "use numbers for users and groups");
}

void DeclareNames(Spec<Args>& spec) {
  using enum Step::Kind;
  spec.Value('C', "directory", "DIR", AddStep<kDirectory>, "take the following names from DIR")
      .Value('T', "files-from", "FILE", AddStep<kNamesFile>, "take names from the lines of FILE")
      .Flag(kNoLetter, "null", &Args::null, "the names of -T end with NUL")
      .Implied(kNoLetter, "verbatim-files-from", "the names of -T are never options, as always")
      .Value(kNoLetter, "exclude", "PATTERN", AddStep<kExclude>, "leave out what matches")
      .Value('X', "exclude-from", "FILE", AddStep<kExcludeFile>, "take such patterns from FILE")
      .Flag(kNoLetter, "exclude-vcs", ExcludeVersionControl,
            "leave out the files of version control")
      .Flag(
          kNoLetter, "recursion", [](Args& a) { AddStep<kRecursion>(a, {}); },
          "take directories with their contents")
      .Flag(
          kNoLetter, "no-recursion", [](Args& a) { AddStep<kNoRecursion>(a, {}); },
          "take them without")
      .Flag(kNoLetter, "wildcards", &Args::wildcards, "the names of members are patterns")
      .Flag(kNoLetter, "no-wildcards", &Args::wildcards, false, "they are not, the default")
      .Flag('P', "absolute-names", &Args::absolute_names, "keep a leading / or ../ in names")
      .Value(
          kNoLetter, "strip-components", "NUM",
          [](Args& a, Text text) {
            a.stripped = ParseCountOrDie(text, "Invalid number of elements");
          },
          "extract without the first NUM components")
      .Value(kNoLetter, "transform", "EXPRESSION", &Args::transforms, "rename as sed's s does")
      .Also("xform")
      .Flag(kNoLetter, "show-transformed-names", &Args::shows_new_names, "show names as renamed")
      .Also("show-stored-names")
      .Operands(AddStep<kName>, Role::kText);
}

void DeclareWriting(Spec<Args>& spec) {
  spec.Value('H', "format", "FORMAT", SetFormat, "write gnu (the default), pax, ustar or v7")
      .Flag(kNoLetter, "posix", &Args::format, ArchiveFormat::kPax, "the same as --format=pax")
      .Flag('h', "dereference", &Args::dereference, "add the files that symbolic links lead to")
      .Flag(kNoLetter, "hard-dereference", &Args::hard_dereference,
            "add hard links as separate files")
      .Flag(kNoLetter, "ignore-failed-read", &Args::ignore_failed_read,
            "only warn of unreadable files")
      .Flag(kNoLetter, "one-file-system", &Args::one_file_system, "stay within one mount")
      .Value(kNoLetter, "owner", "NAME[:ID]", &Args::owner, "record this owner")
      .Value(kNoLetter, "group", "NAME[:ID]", &Args::group, "record this group")
      .Value(kNoLetter, "mode", "CHANGES", &Args::mode, "record modes as chmod would change them")
      .Value(kNoLetter, "mtime", "DATE", &Args::mtime, "record this time of modification")
      .Value(
          kNoLetter, "sort", "ORDER",
          [](Args&, Text text) { Choose<int>("--sort", text, {{"none", 0}, {"name", 0}}); },
          "none or name; a directory is always added by name")
      .Flag(kNoLetter, "remove-files", &Args::remove_files, "remove the files, if all went well");
}

void DeclareExtracting(Spec<Args>& spec) {
  spec.Flag('k', "keep-old-files", &Args::old_files, OldFiles::kRefuse, "fail on files that exist")
      .Flag(kNoLetter, "skip-old-files", &Args::old_files, OldFiles::kSkip, "pass over them")
      .Flag(kNoLetter, "keep-newer-files", &Args::old_files, OldFiles::kKeepNewer,
            "keep those that are not older")
      .Flag(kNoLetter, "overwrite", &Args::old_files, OldFiles::kReplace,
            "replace them, the default")
      .Flag('m', "touch", &Args::touch, "do not restore times")
      .Flag('O', "to-stdout", &Args::to_stdout, "extract to stdout")
      .Flag('p', "preserve-permissions", &Args::exact_modes, "do not apply the umask")
      .Also("same-permissions")
      .Flag(kNoLetter, "no-same-permissions", &Args::exact_modes, false, "apply it, the default")
      .Implied('o', "no-same-owner", "do not restore owners, as always")
      .Implied(kNoLetter, "no-xattrs", "leave out extended attributes, as always");
}

}  // namespace
}  // namespace tar

Command Tar() {
  Spec<tar::Args> spec("tar", "[OPTION]... [FILE]...", "Make, list and extract archives.");
  for (const auto declare :
       {tar::DeclareOperations, tar::DeclareNames, tar::DeclareWriting, tar::DeclareExtracting}) {
    declare(spec);
  }
  return spec.Rewrite(tar::RewriteOldForm)
      .Inspect(tar::Inspect)
      .FailsWith(tar::kFailure)
      .Details(
          "Reading detects the compression. Nothing is extracted outside the target "
          "directory,\neven with -P or through a link.")
      .Runs(tar::Run);
}

}  // namespace shunt::commands
