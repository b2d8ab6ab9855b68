// YAML as yq reads it: values, and where in the text each one stands.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.h"

namespace shunt::commands::yq {

struct Node;
using NodePtr = std::shared_ptr<const Node>;  // An alias shares the node of its anchor.

struct Node {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString, kList, kMap };
  struct Entry {
    NodePtr key;  // Null in a list.
    NodePtr value;
    bool is_alias = false;
    bool is_merged = false;  // It comes through <<, and so has no lines of its own.
  };

  bool is_collection() const { return kind >= Kind::kList; }
  const Entry* Find(std::string_view key) const;

  Kind kind = Kind::kNull;
  std::string text;  // Of a scalar: a string's value, or else as it was written.
  std::vector<Entry> entries;
  NodePtr merge_key;  // The << of a map, if it has one.
  bool is_flow = false;
  char quote = 0;
  std::size_t line = 0;  // From 0.
  std::size_t column = 0;
};

struct Document {
  NodePtr root;
  std::size_t first_line = 0;
};

// `text` has no byte-order mark and no carriage returns. JSON is YAML too.
Expected<std::vector<Document>> ParseDocuments(const std::string& text);

// What a scalar without quotes is, by YAML 1.2's core schema.
Node::Kind KindOfPlain(std::string_view text);

// On one line if `indent` is 0.
std::string ToJson(const Node& node, std::size_t indent = 0);

// The same value, whatever its spelling or the order of its keys.
bool Equal(const Node& left, const Node& right);

}  // namespace shunt::commands::yq
