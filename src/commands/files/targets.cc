#include "commands/files/targets.h"

#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "toolkit/choice.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

Expected<void> CheckDirectory(const Files& files, std::string_view path, Follow follow) {
  if (!SHUNT_TRY(files.Stat(path, follow)).is_directory()) return Fail(ENOTDIR);
  return {};
}

// The highest N among the files called PATH.~N~.
std::uint64_t LastBackupNumber(const Files& files, std::string_view path) {
  const std::string prefix = fmt::format("{}.~", BaseName(path));
  std::uint64_t last = 0;
  for (const DirEntry& entry : files.List(DirName(path)).value_or(std::vector<DirEntry>())) {
    std::string_view name = entry.name;
    if (!name.starts_with(prefix) || !name.ends_with('~')) continue;
    name = name.substr(prefix.size(), name.size() - prefix.size() - 1);
    last = std::max<std::uint64_t>(last, std::max<std::int64_t>(ParseInteger(name).value_or(0), 0));
  }
  return last;
}

}  // namespace

void InspectTargets(const TargetArgs& args, Usage& usage) {
  const std::span<const std::string> sources = args.sources();
  usage.reads.insert(usage.reads.end(), sources.begin(), sources.end());
  if (sources.size() < args.operands.size()) usage.writes.push_back(args.operands.back());
}

std::string Destination::For(std::string_view source) const {
  if (!is_directory) return path;
  const std::string_view name = BaseName(source);
  // What ".." or "/" holds goes into the directory itself, and not beside it.
  return JoinPath(path, name == ".." || name == "/" ? "." : name);
}

Destination FindDestination(Context& ctx, const TargetArgs& args, Follow follow) {
  const std::vector<std::string>& operands = args.operands;
  if (operands.empty()) DieWithUsage("missing file operand");
  if (args.directory) {
    if (args.no_directory) {
      Die("cannot combine --target-directory (-t) and --no-target-directory (-T)");
    }
    const Expected<void> usable = CheckDirectory(ctx.files, *args.directory, Follow::kYes);
    if (!usable)
      Die("target directory {}: {}", QuoteName(*args.directory), usable.error().Message());
    return {*args.directory, true};
  }
  if (operands.size() == 1) {
    DieWithUsage("missing destination file operand after {}", QuoteName(operands.front()));
  }
  if (args.no_directory) {
    if (operands.size() > 2) DieWithUsage("extra operand {}", QuoteName(operands[2]));
    return {operands.back(), false};
  }
  const Expected<void> usable = CheckDirectory(ctx.files, operands.back(), follow);
  if (!usable && operands.size() > 2) {
    Die("target {}: {}", QuoteName(operands.back()), usable.error().Message());
  }
  return {operands.back(), usable.has_value()};
}

Backups::Backups(const TargetArgs& args, const Environment& env) {
  using enum Kind;
  if (!args.backup) return;
  const std::string_view control =
      args.backup_control ? *args.backup_control : env.Get("VERSION_CONTROL").value_or("");
  kind_ = Choose<Kind>(args.backup_control ? "backup type" : "$VERSION_CONTROL",
                       control.empty() ? "existing" : control,
                       {{"none", kNone},
                        {"off", kNone},
                        {"simple", kSimple},
                        {"never", kSimple},
                        {"existing", kExisting},
                        {"nil", kExisting},
                        {"numbered", kNumbered},
                        {"t", kNumbered}});
  suffix_ = args.backup_suffix ? *args.backup_suffix : env.Get("SIMPLE_BACKUP_SUFFIX").value_or("");
  if (suffix_.empty() || suffix_.contains('/')) suffix_ = "~";
}

std::string Backups::NameFor(const Files& files, std::string_view path) const {
  path = WithoutTrailingSlashes(path);
  const std::uint64_t last = kind_ == Kind::kSimple ? 0 : LastBackupNumber(files, path);
  if (last == 0 && !numbered()) return std::string(path) + suffix_;
  return fmt::format("{}.~{}~", path, last + 1);
}

bool IsSameEntry(const Files& files, std::string_view first, std::string_view second) {
  if (BaseName(first) != BaseName(second)) return false;
  const Expected<FileInfo> one = files.Stat(DirName(first));
  const Expected<FileInfo> other = files.Stat(DirName(second));
  return one && other && one->IsSameFile(*other);
}

}  // namespace shunt::commands
