#include "runtime/fuse/nodes.h"

#include <linux/fuse.h>

#include <vector>

namespace shunt::runtime::fuse {
namespace {

constexpr std::size_t kBytesPerNode = 256;

}  // namespace

Nodes::Nodes() : last_id_(FUSE_ROOT_ID) {
  nodes_[FUSE_ROOT_ID] = {.info = {.type = FileType::kDirectory}, .references = 1};
  SetPath(FUSE_ROOT_ID, "/");
}

NodeId Nodes::Remember(const std::string& path, const FileInfo& info) {
  const auto known = ids_.find(path);
  if (known != ids_.end() && Matches(known->second, info)) {
    ++nodes_.at(known->second).references;
    return known->second;
  }
  Remove(path);
  memory_.Add(kBytesPerNode);
  nodes_[++last_id_] = {.info = info, .references = 1};
  SetPath(last_id_, path);
  return last_id_;
}

void Nodes::Forget(NodeId id, std::uint64_t references) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end() || id == FUSE_ROOT_ID) return;
  if (found->second.references > references) {
    found->second.references -= references;
    return;
  }
  SetPath(id, {});
  nodes_.erase(found);
  memory_.Subtract(kBytesPerNode);
}

Expected<std::string> Nodes::Path(NodeId id) const {
  const auto found = nodes_.find(id);
  if (found == nodes_.end() || found->second.path.empty()) return Fail(ENOENT);
  return found->second.path;
}

// A directory keeps its number while its path is one, since a new number would unmount what is on
// it. Some get a new inode when they are first written to.
bool Nodes::Matches(NodeId id, const FileInfo& info) const {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return false;
  const FileInfo& known = found->second.info;
  return known.type == info.type &&
         (info.is_directory() || (known.inode == info.inode && known.device == info.device));
}

void Nodes::Remove(const std::string& path) {
  if (const auto known = ids_.find(path); known != ids_.end()) SetPath(known->second, {});
}

void Nodes::Move(const std::string& from, const std::string& to) {
  if (from == to) return;
  std::vector<NodeId> moved;
  if (const auto known = ids_.find(from); known != ids_.end()) moved.push_back(known->second);
  const std::string prefix = from + '/';
  for (auto it = ids_.lower_bound(prefix); it != ids_.end() && it->first.starts_with(prefix);
       ++it) {
    moved.push_back(it->second);
  }
  Remove(to);
  for (const NodeId id : moved) {
    std::string path = to + nodes_.at(id).path.substr(from.size());
    Remove(path);
    SetPath(id, std::move(path));
  }
}

void Nodes::SetPath(NodeId id, std::string path) {
  Node& node = nodes_.at(id);
  memory_.Add(2 * path.size());
  memory_.Subtract(2 * node.path.size());
  ids_.erase(node.path);
  node.path = std::move(path);
  if (!node.path.empty()) ids_[node.path] = id;
}

}  // namespace shunt::runtime::fuse
