#pragma once

#include <array>
#include <string>
#include <vector>

#include "commands/grep/rg/args.h"
#include "commands/grep/rg/globs.h"
#include "vfs/walk.h"

namespace shunt::commands::rg {

// Decides which entries of a walk are searched: by globs, ignore files, types and being hidden.
class FileFilter {
 public:
  FileFilter(Context& ctx, const Args& args);

  // Call these for each directory that is walked, the root included.
  void Enter(Walker& walk);
  void Leave() { levels_.pop_back(); }

  // For an entry below the root.
  bool Skips(const Walker& walk) const;

 private:
  // In falling order of precedence.
  static constexpr std::array kIgnoreFiles = {".rgignore", ".ignore", ".gitignore",
                                              ".git/info/exclude"};
  static constexpr std::size_t kFirstOfGit = 2;

  struct Level {
    std::size_t prefix_size;  // Of the directory's absolute path, with a last slash.
    bool has_git;
    bool in_repository;
    bool has_rules;  // It or one above it has an ignore file.
    std::array<GlobList, kIgnoreFiles.size()> lists;
  };

  void AddTypes();
  // `walk` stands on the directory, unless it is null.
  void Push(const std::string& directory, bool reads_files, Walker* walk);
  std::optional<bool> KeptByIgnoreFiles(std::string_view path, bool is_directory) const;

  Context& ctx_;
  const Args& args_;
  GlobList globs_;
  GlobList types_;
  GlobList named_ignore_files_;
  std::string root_;  // Absolute.
  std::vector<Level> levels_;
};

}  // namespace shunt::commands::rg
