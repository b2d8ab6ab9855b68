// Values as YAML text.
#pragma once

#include <optional>
#include <span>

#include "commands/yq/document.h"

namespace shunt::commands::yq {

using Lines = std::vector<std::string>;

// In block style, from column 0.
Lines Emit(const Node& node, std::size_t indent);

// One entry of a block collection, from column 0. `old` lends its quotes or its flow style.
Lines EmitEntry(const Node::Entry& entry, const Node* old, std::size_t indent);

// On one line. Scalars keep the quotes that they have in `old`.
std::string EmitFlow(const Node& node, const Node* old);

// `node` in place of `old`, which is the root of the lines from `first` up to `end`. What has not
// changed keeps its lines, and so its comments. Nothing if that text would mean something else.
std::optional<Lines> Rewrite(const Node& node, const Node& old,
                             std::span<const std::string_view> source, std::size_t first,
                             std::size_t end, std::size_t indent);

}  // namespace shunt::commands::yq
