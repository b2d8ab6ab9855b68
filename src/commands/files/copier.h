#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/tasks/work_queue.h"
#include "commands/files/replacer.h"

namespace shunt::commands {

// Copies files and trees for cp, and for mv between mounts. A method that returns false has said
// why.
class Copier {
 public:
  Copier(Context& ctx, const CopyArgs& args);

  // One of cp's operands.
  bool CopyOperand(std::string source, std::string target);
  // For a transfer that a Replacer has let through.
  bool Carry(const Transfer& transfer);
  // Gives the target what the options preserve.
  bool KeepAttributes(const Transfer& transfer);

 private:
  bool Copy(Transfer transfer);
  bool CarryDirectory(const Transfer& transfer);
  bool CopyEntries(const Transfer& transfer);
  bool CarryFile(const Transfer& transfer);
  void RememberCopy(const Transfer& transfer);
  // This one keeps the attributes too. It may leave the rest to `copying_`.
  bool CopyContent(const Transfer& transfer, bool exists);
  bool ConcludeContent(const Transfer& transfer, const std::optional<StreamError>& failure);
  Expected<StreamPtr> OpenTarget(const Transfer& transfer, bool exists);
  bool MakeHardLink(const std::string& original, const Transfer& transfer);
  bool MakeSymlinkToSource(const Transfer& transfer);
  bool CopySymlink(const Transfer& transfer);
  bool RemoveTarget(const Transfer& transfer, bool announce);
  std::uint32_t NewPermissions(const FileInfo& source) const;

  Context& ctx_;
  const CopyArgs& args_;
  const FollowLinks follow_;
  Replacer replacer_;

  const Transfer* operand_ = nullptr;  // The one that is being copied.
  FileIdentity operand_copy_;          // The directory that it is being copied to.
  std::vector<FileIdentity> ancestors_;
  std::map<FileIdentity, std::string> copies_;  // For --preserve=links.
  MemoryCharge copies_charge_;
  std::size_t files_begun_ = 0;
  bool has_failed_later_ = false;
  // The bytes of a tree's new files are copied while the next are made. Each directory awaits them.
  std::optional<WorkQueue> copying_;
};

}  // namespace shunt::commands
