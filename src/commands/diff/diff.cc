// Pairs up the files that diff compares.

#include <algorithm>
#include <map>

#include "base/scope_exit.h"
#include "base/text/path.h"
#include "base/text/pattern.h"
#include "base/text/unicode.h"
#include "commands/diff/equal_files.h"
#include "commands/diff/file_comparer.h"
#include "commands/files/describe.h"
#include "commands/files/name_list.h"

namespace shunt::commands {
namespace {

class Differ {
 public:
  Differ(Context& ctx, const DiffArgs& args) : ctx_(ctx), args_(args), comparer_(ctx, args) {
    const PatternOptions options{.ignore_case = args.ignores_name_case};
    for (const std::string& glob : args.excludes) excludes_.emplace_back(glob, options);
    for (const std::string& path : args.exclude_files) {
      const NameList list(ctx, path, '\n');
      for (const std::string& glob : list.names) excludes_.emplace_back(glob, options);
    }
  }

  DiffStatus CompareOperands(std::string_view first, std::string_view second) {
    DiffPair files{DiffFile{std::string(first), {}}, DiffFile{std::string(second), {}}};
    if (!Examine(files)) return kTrouble;
    if (files[0].info.is_directory() != files[1].info.is_directory()) {
      const std::size_t directory = files[0].info.is_directory() ? 0 : 1;
      const std::string& file = files[1 - directory].path;
      if (file == "-") Die("cannot compare '-' to a directory");
      files[directory].path = JoinPath(files[directory].path, BaseName(file));
      if (!Examine(files, false)) return kTrouble;
    }
    const bool is_quiet = files[0].info.is_directory() || !args_.reports_identical;
    return is_quiet && !comparer_.prints_common_lines() && IsOneFile(files) ? kSame
                                                                            : Compare(files);
  }

 private:
  // The names that two directories have for one entry. An empty one is missing.
  using Names = std::array<std::string, 2>;

  bool is_nested() const { return !ancestors_.empty(); }
  bool MayBeAbsent(std::size_t side) const {
    return args_.absent_is_empty || (side == 0 && args_.absent_first_is_empty);
  }

  Expected<FileInfo> Stat(const DiffPair& files, std::size_t side) {
    const DiffFile& file = files[side];
    if (file.is_absent) return FileInfo{};
    if (file.path != "-") {
      return comparer_.FilesOf(side).Stat(file.path,
                                          args_.follows_links ? Follow::kYes : Follow::kNo);
    }
    FileInfo info;
    info.modified = FileTime::Now();
    return info;
  }

  // Fills in the files' details, or reports why not.
  bool Examine(DiffPair& files, bool may_be_absent = true) {
    const std::array infos{Stat(files, 0), Stat(files, 1)};
    bool succeeded = true;
    for (const std::size_t side : {0U, 1U}) {
      if (infos[side]) {
        files[side].info = *infos[side];
      } else if (may_be_absent && !is_nested() && MayBeAbsent(side) && infos[1 - side] &&
                 infos[side].error().code == ENOENT) {
        files[side].is_absent = true;
      } else {
        ctx_.Warn("{}: {}", files[side].path, infos[side].error().Message());
        succeeded = false;
      }
    }
    for (const std::size_t side : {0U, 1U}) {
      if (files[side].is_absent) files[side].info.type = files[1 - side].info.type;
    }
    return succeeded;
  }

  // Two mounts may show one inode, with different contents.
  bool IsOneFile(const DiffPair& files) const {
    if (!files[0].info.IsSameFile(files[1].info)) return false;
    const Expected<std::string> real = ctx_.files.RealPath(files[0].path);
    return real && *real == ctx_.files.RealPath(files[1].path).value_or("");
  }

  DiffStatus Compare(const DiffPair& files) {
    const FileInfo& first = files[0].info;
    const FileInfo& second = files[1].info;
    if (first.is_directory() && second.is_directory()) {
      if (args_.style() == DiffArgs::Style::kMerged) {
        Die("-D option not supported with directories");
      }
      if (args_.recursive || !is_nested()) return CompareDirectories(files);
      ctx_.out.Print("Common subdirectories: {} and {}\n", files[0].path, files[1].path);
      return kSame;
    }
    const auto has_contents = [&](const FileInfo& info) {
      return is_nested() ? info.is_regular() : !info.is_directory() && !info.is_symlink();
    };
    DiffStatus status = kDifferent;
    if (first.is_symlink() && second.is_symlink()) {
      status = CompareLinks(files);
    } else if (has_contents(first) && has_contents(second)) {
      status = comparer_.Compare(files, is_nested());
    } else {
      ctx_.out.Print("File {} is a {} while file {} is a {}\n", comparer_.NameOf(files, 0),
                     TypeName(first), comparer_.NameOf(files, 1), TypeName(second));
    }
    if (status == kSame && args_.reports_identical) {
      ctx_.out.Print("Files {} and {} are identical\n", comparer_.NameOf(files, 0),
                     comparer_.NameOf(files, 1));
    }
    return status;
  }

  DiffStatus CompareLinks(const DiffPair& files) {
    Names targets;
    for (const std::size_t side : {0U, 1U}) {
      Expected<std::string> target = ctx_.files.ReadLink(files[side].path);
      if (!target) return Report(files[side].path, target.error());
      targets[side] = *std::move(target);
    }
    if (targets[0] == targets[1]) return kSame;
    ctx_.out.Print("Symbolic links {} and {} differ\n", files[0].path, files[1].path);
    return kDifferent;
  }

  DiffStatus CompareDirectories(const DiffPair& directories) {
    CheckStack();
    if (Repeats(directories, 0) && Repeats(directories, 1)) {
      return Report(directories[directories[0].is_absent ? 1 : 0].path,
                    {"recursive directory loop", ELOOP});
    }
    std::multimap<std::string, Names> entries;
    std::array<std::vector<DirEntry>, 2> listings;
    MemoryCharge charge;
    for (const std::size_t side : {0U, 1U}) {
      if (directories[side].is_absent) continue;
      comparer_.FilesOf(side).Skim();
      Expected<std::vector<DirEntry>> listing =
          comparer_.FilesOf(side).List(directories[side].path);
      if (!listing) return Report(directories[side].path, listing.error());
      for (const DirEntry& entry : *listing) {
        charge.Add(4 * (sizeof(DirEntry) + entry.name.size()));
        AddEntry(entries, side, entry.name);
      }
      listings[side] = *std::move(listing);
    }
    DropEqualFiles(directories, listings, entries);
    ancestors_.push_back(&directories);
    const ScopeExit leave([&] { ancestors_.pop_back(); });
    DiffStatus status = kSame;
    for (const auto& [key, names] : entries) {
      status = std::max(status, CompareEntry(directories, names));
    }
    return status;
  }

  // Most files of two trees are equal, and then nothing is said of them.
  void DropEqualFiles(const DiffPair& directories,
                      const std::array<std::vector<DirEntry>, 2>& listings,
                      std::multimap<std::string, Names>& entries) const {
    if (args_.reports_identical || args_.ignores_name_case || comparer_.prints_common_lines())
      return;
    std::vector<std::string_view> names;
    for (const DirEntry& entry : listings[0]) {
      const auto other = std::ranges::lower_bound(listings[1], entry.name, {}, &DirEntry::name);
      if (other != listings[1].end() && other->name == entry.name &&
          entry.type == FileType::kRegular && other->type == FileType::kRegular &&
          entries.contains(entry.name))
        names.push_back(entry.name);
    }
    for (const std::string_view name :
         FindEqualFiles(ctx_.files, {directories[0].path, directories[1].path}, names))
      entries.erase(std::string(name));
  }

  bool Repeats(const DiffPair& directories, std::size_t side) const {
    return directories[side].is_absent || std::ranges::any_of(ancestors_, [&](const auto* above) {
             return (*above)[side].info.IsSameFile(directories[side].info);
           });
  }

  void AddEntry(std::multimap<std::string, Names>& entries, std::size_t side,
                const std::string& name) const {
    CheckBudget();
    if (!is_nested() && name < args_.starting_file) return;
    if (std::ranges::any_of(excludes_, [&](const Pattern& glob) { return glob.Matches(name); })) {
      return;
    }
    const std::string key = args_.ignores_name_case ? ToLower(name) : name;
    auto [entry, end] = entries.equal_range(key);
    while (entry != end && !entry->second[side].empty()) ++entry;
    if (entry == end) entry = entries.emplace(key, Names{});
    entry->second[side] = name;
  }

  DiffStatus CompareEntry(const DiffPair& directories, const Names& names) {
    CheckBudget();
    DiffPair files;
    for (const std::size_t side : {0U, 1U}) {
      const bool is_absent = names[side].empty();
      if (is_absent && !MayBeAbsent(side)) {
        ctx_.out.Print("Only in {}: {}\n", directories[1 - side].path, names[1 - side]);
        return kDifferent;
      }
      files[side] = {
          JoinPath(directories[side].path, names[is_absent ? 1 - side : side]), {}, is_absent};
    }
    return Examine(files) ? Compare(files) : kTrouble;
  }

  DiffStatus Report(std::string_view path, const Error& error) {
    ctx_.Warn("{}: {}", path, error.Message());
    return kTrouble;
  }

  Context& ctx_;
  const DiffArgs& args_;
  FileComparer comparer_;
  std::vector<Pattern> excludes_;
  std::vector<const DiffPair*> ancestors_;
};

// Unlike other tools, diff puts its name before the advice too.
[[noreturn]] void DieOfOperands(std::string_view problem, std::string_view word) {
  Die("{} '{}'\ndiff: Try 'diff --help' for more information.", problem, word);
}

}  // namespace

int RunDiff(Context& ctx, const DiffArgs& args) {
  if (args.from_file && args.to_file) Die("--from-file and --to-file both specified");
  Differ differ(ctx, args);
  const std::vector<std::string_view>& operands = args.operands;
  if (!args.from_file && !args.to_file) {
    if (operands.size() < 2) {
      DieOfOperands("missing operand after",
                    operands.empty() ? ctx.process.argv.back() : operands.back());
    }
    if (operands.size() > 2) DieOfOperands("extra operand", operands[2]);
    return differ.CompareOperands(operands[0], operands[1]);
  }
  DiffStatus status = kSame;
  for (const std::string_view operand : operands) {
    status = std::max(status, differ.CompareOperands(args.from_file ? *args.from_file : operand,
                                                     args.to_file ? *args.to_file : operand));
  }
  return status;
}

}  // namespace shunt::commands
