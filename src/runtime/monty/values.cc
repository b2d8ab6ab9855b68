#include "runtime/monty/values.h"

#include <protozero/varint.hpp>

#include "base/text/unicode.h"

namespace shunt::runtime::monty {

NodeId Values::Sequence(NodeKind kind, std::span<const NodeId> items) {
  MessageBuilder indexes;
  for (const NodeId item : items) indexes.Number(1, item);
  return Add(MessageBuilder().Inner(kind, indexes));
}

NodeId Values::Dict(std::span<const NodeId> keys_and_values) {
  MessageBuilder pairs;
  for (std::size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
    pairs.Inner(1,
                MessageBuilder().Number(1, keys_and_values[i]).Number(2, keys_and_values[i + 1]));
  }
  return Add(MessageBuilder().Inner(kDict, pairs));
}

NodeId Values::NamedTuple(std::string_view type,
                          std::span<const std::pair<std::string_view, NodeId>> fields) {
  MessageBuilder tuple;
  tuple.Bytes(1, type);
  for (const auto& [name, value] : fields) tuple.Bytes(2, name).Number(3, value);
  return Add(MessageBuilder().Inner(kNamedTuple, tuple));
}

NodeId Values::Function(std::string_view name) {
  return Add(MessageBuilder().Inner(kFunction, MessageBuilder().Bytes(1, name)));
}

NodeId Values::FileHandle(std::string_view path, std::string_view mode) {
  return Add(MessageBuilder().Inner(kFileHandle, MessageBuilder().Bytes(1, path).Bytes(2, mode)));
}

NodeId Values::Text(NodeKind kind, std::string_view value) {
  return IsValidUtf8(value) ? Add(MessageBuilder().Bytes(kind, value))
                            : Add(MessageBuilder().Bytes(kind, ToValidUtf8(value)));
}

NodeId Values::Add(const MessageBuilder& node) {
  arena_.Inner(2, node);
  return count_++;
}

Message::Field Nodes::operator[](std::uint64_t id) const {
  return id < nodes_.size() ? Message(nodes_[id]).Arm(1, kLastKind) : Message::Field{};
}

std::int64_t IntOf(const Message::Field& node) { return protozero::decode_zigzag64(node.number); }

}  // namespace shunt::runtime::monty
