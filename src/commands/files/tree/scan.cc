#include "commands/files/tree/scan.h"

#include <algorithm>
#include <set>

#include "base/text/path.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "toolkit/version_order.h"

namespace shunt::commands::tree {
namespace {

// The patterns of -P or -I. Each has alternatives between bars.
class Filter {
 public:
  Filter(const std::vector<std::string>& texts, bool ignore_case) {
    for (const std::string& text : texts) {
      for (const std::string_view one : Split(text, '|')) {
        patterns_.emplace_back(Pattern(WithoutTrailingSlashes(one), {.ignore_case = ignore_case}),
                               one.ends_with('/'));
      }
    }
  }

  bool Matches(const Node& node) const {
    return std::ranges::any_of(patterns_, [&](const auto& entry) {
      const auto& [pattern, directories_only] = entry;
      return (!directories_only || node.is_directory()) && pattern.Matches(BaseName(node.path));
    });
  }

 private:
  std::vector<std::pair<Pattern, bool>> patterns_;
};

class Scanner {
 public:
  Scanner(const Files& files, const Args& args, MemoryCharge& charge)
      : files_(files),
        args_(args),
        charge_(charge),
        wanted_(args.wanted, args.ignore_case),
        ignored_(args.ignored, args.ignore_case) {}

  Node ScanRoot(const std::string& path) {
    Node root = Examine(path);
    device_ = root.target.device;
    Open(root, 1, args_.wanted.empty());
    return root;
  }

 private:
  Node Examine(std::string path) {
    CheckBudget();
    const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
    Node node{
        .path = std::move(path), .info = info.value_or(FileInfo()), .exists = info.has_value()};
    node.target = node.info;
    if (node.info.is_symlink()) {
      node.target = files_.Stat(node.path).value_or(node.info);
      node.link_text = files_.ReadLink(node.path).value_or("");
    }
    charge_.Add(sizeof(Node) + node.path.size() + node.link_text.size());
    return node;
  }

  void Open(Node& directory, std::uint64_t level, bool all_wanted) {
    CheckStack();
    const Expected<std::vector<DirEntry>> entries = files_.List(directory.path);
    if (!entries) {
      directory.remark = "error opening dir";
      directory.failed = !directory.exists || directory.is_directory();
      return;
    }
    if (args_.follow) seen_.emplace(directory.target.device, directory.target.inode);
    std::vector<Node>& children = directory.children;
    for (const DirEntry& entry : *entries) {
      if (entry.name.starts_with('.') && !args_.all) continue;
      Node child = Examine(JoinPath(directory.path, entry.name));
      if (IsListed(child, all_wanted)) children.push_back(std::move(child));
    }
    if (args_.file_limit != 0 && children.size() > args_.file_limit) {
      directory.remark =
          fmt::format("{} entries exceeds filelimit, not opening dir", children.size());
      children.clear();
    }
    for (Node& child : children) Descend(child, level, all_wanted);
    if (args_.prune && !args_.directories_only) {
      std::erase_if(children, [&](const Node& child) { return IsPruned(child); });
    }
    for (const Node& child : children) directory.info.size += args_.sum_sizes ? child.info.size : 0;
    Sort(children);
  }

  bool IsListed(const Node& node, bool all_wanted) const {
    if (ignored_.Matches(node) || (args_.directories_only && !node.is_directory())) return false;
    return all_wanted || IsEntered(node) || wanted_.Matches(node);
  }

  bool IsEntered(const Node& node) const {
    return (args_.follow ? node.target : node.info).is_directory();
  }
  bool IsWantedWhole(const Node& node) const {
    return args_.match_directories && wanted_.Matches(node);
  }

  bool IsPruned(const Node& node) const {
    return node.is_directory() && node.children.empty() && !IsWantedWhole(node);
  }

  void Descend(Node& node, std::uint64_t level, bool all_wanted) {
    if (!IsEntered(node) || level >= args_.levels) return;
    if (args_.one_file_system && node.target.device != device_) return;
    if (node.info.is_symlink() && seen_.contains({node.target.device, node.target.inode})) {
      node.remark = "recursive, not followed";
      return;
    }
    Open(node, level + 1, all_wanted || IsWantedWhole(node));
  }

  std::weak_ordering CompareKeys(const Node& left, const Node& right) const {
    switch (args_.order) {
      case Order::kVersion: return CompareVersions(BaseName(left.path), BaseName(right.path));
      case Order::kSize: return right.info.size <=> left.info.size;
      case Order::kModified: return left.info.modified.seconds <=> right.info.modified.seconds;
      case Order::kChanged: return left.info.changed.seconds <=> right.info.changed.seconds;
      default: return std::weak_ordering::equivalent;
    }
  }

  void Sort(std::vector<Node>& nodes) const {
    if (args_.order == Order::kNone) return;
    std::ranges::sort(nodes, [&](const Node& left, const Node& right) {
      if (args_.first != First::kNeither && left.is_directory() != right.is_directory()) {
        return left.is_directory() == (args_.first == First::kDirectories);
      }
      std::weak_ordering order = CompareKeys(left, right);
      if (order == 0) order = left.path <=> right.path;
      return args_.reverse ? order > 0 : order < 0;
    });
  }

  const Files& files_;
  const Args& args_;
  MemoryCharge& charge_;
  const Filter wanted_;
  const Filter ignored_;
  std::uint64_t device_ = 0;
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
};

}  // namespace

Node Scan(const Files& files, const Args& args, const std::string& root, MemoryCharge& charge) {
  return Scanner(files, args, charge).ScanRoot(root);
}

}  // namespace shunt::commands::tree
