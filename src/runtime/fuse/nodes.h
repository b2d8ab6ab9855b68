#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/io/file_info.h"
#include "base/result.h"
#include "base/tasks/budget.h"

namespace shunt::runtime::fuse {

using NodeId = std::uint64_t;

// The numbers by which the kernel knows files, and the path of each. Rules judge paths, so two hard
// links are two nodes. A number is never used again.
class Nodes {
 public:
  Nodes();

  // Counts one more reference of the kernel's. Another file at a known path gets a new number.
  NodeId Remember(const std::string& path, const FileInfo& info);
  void Forget(NodeId id, std::uint64_t references);

  // Fails once the node has lost its name.
  Expected<std::string> Path(NodeId id) const;
  // Whether `info` describes the file that the node was made for.
  bool Matches(NodeId id, const FileInfo& info) const;

  void Remove(const std::string& path);
  // With all that is below `from`.
  void Move(const std::string& from, const std::string& to);

 private:
  struct Node {
    std::string path;  // Empty once removed.
    FileInfo info;
    std::uint64_t references = 0;
  };

  void SetPath(NodeId id, std::string path);

  std::unordered_map<NodeId, Node> nodes_;
  std::map<std::string, NodeId> ids_;
  NodeId last_id_;
  MemoryCharge memory_;
};

}  // namespace shunt::runtime::fuse
