#pragma once

#include <string>
#include <unordered_map>

#include "runtime/fuse/handles.h"
#include "runtime/fuse/message.h"
#include "runtime/fuse/nodes.h"
#include "runtime/fuse/server.h"
#include "vfs/surroundings.h"

namespace shunt::runtime::fuse {

// The body of a reply, or its errno.
using Answer = Expected<std::string>;

// Does what the kernel asks of one mount.
class Operations {
 public:
  Operations(const Files& files, const Options& options);

  // May throw StreamError.
  Answer Perform(Request& request);
  // Commits what was still open when the mount went. Throws StreamError if a write was lost.
  void Finish();

 private:
  // Names: operations.cc.
  Expected<std::string> TakePath(NodeId directory, Request& request) const;
  Answer Enter(const std::string& path);
  void ForgetMany(Request& request);
  Answer Access(Request& request) const;
  Answer MakeDirectory(Request& request);
  Answer MakeNode(Request& request);
  Answer ReadLink(NodeId node);
  Answer Symlink(Request& request);
  Answer Link(Request& request);
  Answer Remove(Request& request);
  Answer Rename(Request& request, NodeId directory, std::uint32_t flags);

  // Attributes: attributes.cc.
  fuse_attr Describe(const FileInfo& info) const;
  fuse_entry_out Remember(const std::string& path, const FileInfo& info);
  Expected<FileInfo> Stat(NodeId node) const;
  Answer GetAttributes(NodeId node) const;
  Answer SetAttributes(Request& request);
  Expected<void> Resize(NodeId node, const fuse_setattr_in& change);

  // Open files and directories: contents.cc.
  Expected<StreamPtr> OpenStream(const std::string& path, OpenMode mode) const;
  std::string Keep(OpenFile file);
  Expected<OpenFile*> FindFile(std::uint64_t handle);
  Answer Open(Request& request);
  Answer Create(Request& request);
  Answer Read(Request& request);
  Answer Write(Request& request);
  Answer Commit(std::uint64_t handle);
  Answer Release(Request& request);
  Answer OpenDirectory(NodeId node);
  Answer ReadDirectory(Request& request);

  const Files files_;
  const Options& options_;
  Nodes nodes_;
  std::unordered_map<std::uint64_t, OpenFile> open_files_;
  std::unordered_map<std::uint64_t, Listing> listings_;
  std::uint64_t last_handle_ = 0;
  std::optional<Error> lost_write_;
};

}  // namespace shunt::runtime::fuse
