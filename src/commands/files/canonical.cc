#include "commands/files/canonical.h"

#include "base/tasks/budget.h"
#include "base/text/path.h"

namespace shunt::commands {
namespace {

// More than an open follows, since GNU's tools resolve any chain that ends.
constexpr int kMostLinks = 256;

// Whether `rest` needs a directory before it, and has no name whose look-up would show that.
bool NeedsDirectoryCheck(std::string_view rest) {
  if (rest.empty()) return false;
  std::string_view name = TakeComponent(rest);
  while (name == ".") name = TakeComponent(rest);
  return name.empty() || name == "..";
}

// For a component that is not followed, with `rest` after it.
Expected<void> CheckComponent(const Expected<FileInfo>& info, std::string_view rest,
                              MustExist must_exist, Follow follow) {
  if (must_exist == MustExist::kNone) return {};
  const bool needs_directory = NeedsDirectoryCheck(rest);
  if (info) return needs_directory && !info->is_directory() ? Fail(ENOTDIR) : Expected<void>();
  if (follow == Follow::kNo && !needs_directory && !rest.empty()) return {};
  const bool may_be_missing = must_exist == MustExist::kAllButLast && TakeComponent(rest).empty();
  if (may_be_missing && info.error().code == ENOENT) return {};
  return std::unexpected(info.error());
}

}  // namespace

Expected<std::string> Canonicalize(const Files& files, std::string_view path, MustExist must_exist,
                                   Follow follow) {
  if (path.empty()) return Fail(ENOENT);
  // One look-up settles the usual case.
  if (follow == Follow::kYes) {
    if (Expected<std::string> real = files.RealPath(path)) return real;
  }
  std::string done = IsAbsolute(path) ? "/" : SHUNT_TRY(files.RealPath("."));
  std::string expanded;
  int links = 0;
  for (std::string_view name; !(name = TakeComponent(path)).empty();) {
    CheckBudget();
    if (name == "..") done.resize(DirName(done).size());
    if (name == "." || name == "..") continue;
    if (!done.ends_with('/')) done += '/';
    done += name;
    Expected<FileInfo> info = files.Stat(done, follow == Follow::kYes ? Follow::kNo : Follow::kYes);
    if (info && info->is_symlink() && ++links > kMostLinks) info = Fail(ELOOP);
    if (!info || !info->is_symlink()) {
      SHUNT_TRY(CheckComponent(info, path, must_exist, follow));
      continue;
    }
    expanded = SHUNT_TRY(files.ReadLink(done)).append(path);
    path = expanded;
    done.resize(IsAbsolute(path) ? 1 : DirName(done).size());
  }
  return done;
}

std::string RelativePath(std::string_view path, std::string_view directory) {
  std::string way;
  for (; !IsWithin(path, directory); directory = DirName(directory)) way += "../";
  path.remove_prefix(directory.size());
  way += path.substr(path.starts_with('/') ? 1 : 0);
  return way.empty() ? "." : std::string(WithoutTrailingSlashes(way));
}

}  // namespace shunt::commands
