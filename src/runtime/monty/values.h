#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/monty/message.h"

// Python values on the wire: a list of nodes, in which a container follows its members and names
// them by index.

namespace shunt::runtime::monty {

// The tags of MontyNode's arms.
enum NodeKind : std::uint8_t {
  kNone = 2,
  kBool = 4,
  kInt = 5,
  kBigInt = 6,
  kFloat = 7,
  kStr = 8,
  kBytes = 9,
  kList = 11,
  kTuple = 12,
  kNamedTuple = 13,
  kDict = 14,
  kSet = 15,
  kFrozenSet = 16,
  kFunction = 25,
  kPath = 27,
  kFileHandle = 28,
  kLastKind = 33,
};

using NodeId = std::uint32_t;

// Values to send. The one added last is the root.
class Values {
 public:
  NodeId None() { return Add(MessageBuilder().Unit(kNone)); }
  NodeId Bool(bool value) { return Add(MessageBuilder().Number(kBool, value ? 1 : 0)); }
  NodeId Int(std::int64_t value) { return Add(MessageBuilder().Signed(kInt, value)); }
  NodeId Float(double value) { return Add(MessageBuilder().Double(kFloat, value)); }
  NodeId Bytes(std::string_view value) { return Add(MessageBuilder().Bytes(kBytes, value)); }
  // The protocol allows only UTF-8 in these two, so a stray byte becomes U+FFFD.
  NodeId Str(std::string_view value) { return Text(kStr, value); }
  NodeId Path(std::string_view value) { return Text(kPath, value); }

  NodeId Sequence(NodeKind kind, std::span<const NodeId> items);
  NodeId Dict(std::span<const NodeId> keys_and_values);
  NodeId NamedTuple(std::string_view type,
                    std::span<const std::pair<std::string_view, NodeId>> fields);
  NodeId Function(std::string_view name);
  NodeId FileHandle(std::string_view path, std::string_view mode);

  bool empty() const { return count_ == 0; }
  NodeId root() const { return count_ - 1; }
  const MessageBuilder& arena() const { return arena_; }

 private:
  NodeId Text(NodeKind kind, std::string_view value);
  NodeId Add(const MessageBuilder& node);

  MessageBuilder arena_;
  NodeId count_ = 0;
};

// Values that were received. It refers to the frame.
class Nodes {
 public:
  explicit Nodes(const Message& arena) : nodes_(arena.RepeatedBytes(2)) {}

  // Its tag is a NodeKind, or 0 if there is no such node.
  Message::Field operator[](std::uint64_t id) const;

 private:
  std::vector<std::string_view> nodes_;
};

std::int64_t IntOf(const Message::Field& node);

}  // namespace shunt::runtime::monty
