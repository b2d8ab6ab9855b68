#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "commands/diff/patch/args.h"

namespace shunt::commands::patch {

struct Contents {
  std::string bytes;                  // Of a link, its target.
  std::optional<std::uint32_t> mode;  // Without one, that of a new file.
  bool is_link = false;
};

// The files below patch's directory. Each changes by a rename, all at once, and none does in a dry
// run. A failure is fatal.
class Tree {
 public:
  Tree(const Context& ctx, const Args& args);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const Files& files() const { return files_; }
  std::string Quote(std::string_view path) const { return QuoteInStyle(path, args_.quoting); }
  std::optional<FileInfo> Find(std::string_view path) const;
  // Whether the path stays below the directory, also through symbolic links.
  bool Contains(std::string_view path) const;

  // Empty for a file that is absent.
  Contents Read(std::string_view path) const;
  void Write(const std::string& path, const Contents& contents) const;
  // With the directories that this leaves empty.
  void Remove(std::string_view path) const;
  // Only the first backup of a path counts.
  void BackUp(const std::string& path, const Contents& original);
  // The first rejects for a path replace what it holds, and later ones are added.
  void SaveRejects(const std::string& path, std::string_view rejects);

 private:
  std::string BackupName(std::string_view path) const;

  const Args& args_;
  const Environment& env_;
  std::string directory_;
  Files files_;
  std::set<std::string> backed_up_;
  std::set<std::string> reject_files_;
};

}  // namespace shunt::commands::patch
