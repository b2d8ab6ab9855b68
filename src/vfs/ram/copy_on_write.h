#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "base/sole_owner.h"
#include "base/text/short_names.h"

namespace shunt {

// The object, first made or copied if need be, so that no other owner sees a change to it.
template <typename T>
T& Unshare(std::shared_ptr<T>& pointer) {
  if (pointer == nullptr) {
    pointer = std::make_shared<T>();
  } else if (!IsSoleOwner(pointer)) {
    pointer = std::make_shared<T>(*pointer);
  }
  return *pointer;
}

// A sorted map whose copy costs one pointer: a B+ tree that copies the nodes on the way to a change
// while they are shared. Copies may be used on different threads. Inserting or erasing moves other
// values.
template <typename Key, typename Value>
class CowMap {
 public:
  bool empty() const { return root_ == nullptr; }

  template <typename Probe>
  const Value* Find(const Probe& key) const {
    const Node* node = root_.get();
    if (node == nullptr) return nullptr;
    while (!node->is_leaf()) node = node->children[node->ChildFor(key)].get();
    const std::size_t index = node->PlaceOf(key);
    return index < node->keys.size() && !Less()(key, node->keys[index]) ? &node->values[index]
                                                                        : nullptr;
  }

  // `key` is present.
  template <typename Probe>
  Value& Edit(const Probe& key) {
    Node* node = &Unshare(root_);
    while (!node->is_leaf()) node = &Unshare(node->children[node->ChildFor(key)]);
    return node->values[node->PlaceOf(key)];
  }

  // `key` is absent.
  void Insert(Key key, Value value) {
    Node* node = &Unshare(root_);
    if (node->is_full()) {
      auto above = std::make_shared<Node>();
      above->children.push_back(std::move(root_));
      root_ = std::move(above);
      node = root_.get();
    }
    while (!node->is_leaf()) {
      const std::size_t index = node->ChildFor(key);
      if (Unshare(node->children[index]).is_full()) node->SplitChild(index);
      node = node->children[node->ChildFor(key)].get();
    }
    const std::size_t index = node->PlaceOf(key);
    node->keys.insert(node->keys.begin() + index, std::move(key));
    node->values.insert(node->values.begin() + index, std::move(value));
  }

  // `key` is present. Nodes are dropped when empty rather than merged.
  template <typename Probe>
  void Erase(const Probe& key) {
    if (Unshare(root_).Erase(key)) root_ = nullptr;
    while (root_ != nullptr && root_->children.size() == 1) {
      root_ = std::shared_ptr<Node>(root_->children.front());
    }
  }

  // Calls `visit(key, value)` in order.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    if (root_ != nullptr) root_->ForEach(visit);
  }

  // Calls `visit(key, value in before, value here)` in order, with null for one that is missing.
  // It skips the nodes that the two maps share, and may still name equal values.
  template <typename Visit>
  void CompareWith(const CowMap& before, const Visit& visit) const {
    Cursor old(before.root_.get());
    Cursor now(root_.get());
    while (!old.done() || !now.done()) {
      if (old.node() != nullptr && old.node() == now.node()) {
        old.Skip();
        now.Skip();
      } else if (old.node() != nullptr || now.node() != nullptr) {
        (old.Height() > now.Height() ? old : now).Open();
      } else {
        const bool in_old = now.done() || (!old.done() && old.key() <= now.key());
        const bool in_now = old.done() || (!now.done() && now.key() <= old.key());
        visit(in_old ? old.key() : now.key(), in_old ? old.value() : nullptr,
              in_now ? now.value() : nullptr);
        if (in_old) old.Skip();
        if (in_now) now.Skip();
      }
    }
  }

 private:
  static constexpr std::size_t kMostKeys = 32;

  struct Less {
    bool operator()(std::string_view a, std::string_view b) const { return CompareShort(a, b) < 0; }
    bool operator()(std::uint64_t a, std::uint64_t b) const { return a < b; }
  };

  // A leaf has a value for each key. In a branch, keys[i] is the least that children[i + 1] holds.
  struct Node {
    bool is_leaf() const { return children.empty(); }
    bool is_full() const { return keys.size() == kMostKeys; }

    template <typename Probe>
    std::size_t PlaceOf(const Probe& key) const {
      return std::lower_bound(keys.begin(), keys.end(), key, Less()) - keys.begin();
    }
    template <typename Probe>
    std::size_t ChildFor(const Probe& key) const {
      return std::upper_bound(keys.begin(), keys.end(), key, Less()) - keys.begin();
    }

    void SplitChild(std::size_t index) {
      constexpr std::size_t kHalf = kMostKeys / 2;
      Node& left = *children[index];
      auto right = std::make_shared<Node>();
      keys.insert(keys.begin() + index, left.keys[kHalf]);
      if (left.is_leaf()) {
        right->keys = TakeFrom(left.keys, kHalf);
        right->values = TakeFrom(left.values, kHalf);
      } else {
        right->keys = TakeFrom(left.keys, kHalf + 1);
        right->children = TakeFrom(left.children, kHalf + 1);
        left.keys.pop_back();
      }
      children.insert(children.begin() + index + 1, std::move(right));
    }

    // Whether the node is left empty.
    template <typename Probe>
    bool Erase(const Probe& key) {
      if (is_leaf()) {
        const std::size_t index = PlaceOf(key);
        keys.erase(keys.begin() + index);
        values.erase(values.begin() + index);
        return keys.empty();
      }
      const std::size_t index = ChildFor(key);
      if (!Unshare(children[index]).Erase(key)) return false;
      children.erase(children.begin() + index);
      if (!keys.empty()) keys.erase(keys.begin() + (index == 0 ? 0 : index - 1));
      return children.empty();
    }

    template <typename Visit>
    void ForEach(const Visit& visit) const {
      for (std::size_t i = 0; i < values.size(); ++i) visit(keys[i], values[i]);
      for (const auto& child : children) child->ForEach(visit);
    }

    std::vector<Key> keys;
    std::vector<Value> values;
    std::vector<std::shared_ptr<Node>> children;
  };

  // What is left of a walk in order: whole nodes, and the single entries of opened leaves.
  class Cursor {
   public:
    explicit Cursor(const Node* root) {
      if (root != nullptr) left_.push_back({root});
    }

    bool done() const { return left_.empty(); }
    // Null unless a whole node comes next.
    const Node* node() const { return done() ? nullptr : left_.back().node; }
    const Key& key() const { return *left_.back().key; }
    const Value* value() const { return left_.back().value; }

    int Height() const {
      int height = 0;
      for (const Node* at = node(); at != nullptr; ++height)
        at = at->is_leaf() ? nullptr : at->children.front().get();
      return height;
    }
    void Skip() { left_.pop_back(); }
    void Open() {
      const Node& opened = *node();
      Skip();
      for (std::size_t i = opened.children.size(); i-- > 0;)
        left_.push_back({opened.children[i].get()});
      for (std::size_t i = opened.values.size(); i-- > 0;)
        left_.push_back({nullptr, &opened.keys[i], &opened.values[i]});
    }

   private:
    struct Step {
      const Node* node;
      const Key* key = nullptr;
      const Value* value = nullptr;
    };

    std::vector<Step> left_;  // The next is last.
  };

  // Leaves no spare room behind: rising keys never fill it again.
  template <typename T>
  static std::vector<T> TakeFrom(std::vector<T>& items, std::size_t first) {
    std::vector<T> taken(std::make_move_iterator(items.begin() + first),
                         std::make_move_iterator(items.end()));
    items.erase(items.begin() + first, items.end());
    items.shrink_to_fit();
    return taken;
  }

  std::shared_ptr<Node> root_;
};

}  // namespace shunt
