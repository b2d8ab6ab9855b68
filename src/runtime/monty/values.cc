#include "runtime/monty/values.h"

#include <protozero/varint.hpp>

#include "base/unicode.h"

namespace shunt::runtime::monty {

NodeId Values::Sequence(NodeKind kind, std::span<const NodeId> items) {
  Draft indexes;
  for (const NodeId item : items) indexes.Number(1, item);
  return Add(Draft().Inner(kind, indexes));
}

NodeId Values::Dict(std::span<const NodeId> keys_and_values) {
  Draft pairs;
  for (std::size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
    pairs.Inner(1, Draft().Number(1, keys_and_values[i]).Number(2, keys_and_values[i + 1]));
  }
  return Add(Draft().Inner(kDict, pairs));
}

NodeId Values::NamedTuple(std::string_view type,
                          std::span<const std::pair<std::string_view, NodeId>> fields) {
  Draft tuple;
  tuple.Bytes(1, type);
  for (const auto& [name, value] : fields) tuple.Bytes(2, name).Number(3, value);
  return Add(Draft().Inner(kNamedTuple, tuple));
}

NodeId Values::Function(std::string_view name) {
  return Add(Draft().Inner(kFunction, Draft().Bytes(1, name)));
}

NodeId Values::FileHandle(std::string_view path, std::string_view mode) {
  return Add(Draft().Inner(kFileHandle, Draft().Bytes(1, path).Bytes(2, mode)));
}

NodeId Values::Text(NodeKind kind, std::string_view value) {
  return IsValidUtf8(value) ? Add(Draft().Bytes(kind, value))
                            : Add(Draft().Bytes(kind, ToValidUtf8(value)));
}

NodeId Values::Add(const Draft& node) {
  arena_.Inner(2, node);
  return count_++;
}

Message::Field Nodes::operator[](std::uint64_t id) const {
  return id < nodes_.size() ? Message(nodes_[id]).Arm(1, kLastKind) : Message::Field{};
}

std::int64_t IntOf(const Message::Field& node) { return protozero::decode_zigzag64(node.number); }

}  // namespace shunt::runtime::monty
