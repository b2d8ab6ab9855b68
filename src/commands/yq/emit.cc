#include "commands/yq/emit.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "base/text/json_string.h"
#include "base/text/text.h"

namespace shunt::commands::yq {
namespace {

using Kind = Node::Kind;

bool HasControls(std::string_view text, char allowed = ' ') {
  return std::ranges::any_of(
      text, [&](unsigned char c) { return (c < ' ' && c != allowed) || c == 0x7f; });
}

// To a reader of YAML 1.1, these are no strings either.
bool IsOldBoolean(std::string_view text) {
  return std::ranges::count(Split("yes Yes YES no No NO on On ON off Off OFF", ' '), text) > 0;
}

bool IsOldNumber(std::string_view text) {
  return text.find_first_not_of("0123456789_:.+-") == std::string_view::npos &&
         text.find_first_of(":_") != std::string_view::npos;
}

bool MayStandPlain(std::string_view text, bool in_flow) {
  const bool is_indicator = std::string_view("-?:").contains(text.front())
                                ? text.size() == 1 || text[1] == ' '
                                : std::string_view(",[]{}#&*!|>'\"%@`").contains(text.front());
  return !is_indicator && TrimSpace(text) == text && !text.contains(": ") && !text.contains(" #") &&
         !text.ends_with(':') && !text.starts_with("---") && !text.starts_with("...") &&
         text != "<<" && (!in_flow || text.find_first_of(",[]{}?:") == std::string_view::npos);
}

std::string EmitScalar(const Node& node, char quote, bool in_flow) {
  if (node.kind != Kind::kString) return node.text.empty() ? "null" : node.text;
  const std::string& text = node.text;
  if (quote == '"' || HasControls(text) ||
      (quote == 0 &&
       (KindOfPlain(text) != Kind::kString || IsOldBoolean(text) || IsOldNumber(text))))
    return JsonString(text);
  if (quote == 0 && MayStandPlain(text, in_flow)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + '\'';
}

std::string EmitKey(const Node& key, char quote, bool in_flow) {
  return quote == 0 && IsOldBoolean(key.text) ? key.text : EmitScalar(key, quote, in_flow);
}

// A literal block, whose first line is its indicator.
std::optional<Lines> EmitLiteral(const Node& node) {
  std::string_view text = node.text;
  if (node.kind != Kind::kString || !text.contains('\n') || IsSpace(text.front()) ||
      HasControls(text, '\n') || text.ends_with("\n\n") || text.contains(" \n") ||
      text.ends_with(' '))
    return std::nullopt;
  Lines lines{text.ends_with('\n') ? "|" : "|-"};
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : Split(text, '\n')) lines.emplace_back(line);
  return lines;
}

}  // namespace

std::string EmitFlow(const Node& node, const Node* old) {
  CheckStack();
  CheckBudget();
  if (!node.is_collection())
    return EmitScalar(node, old != nullptr ? old->quote : '\0', /*in_flow=*/true);
  std::string text;
  for (std::size_t i = 0; const Node::Entry& entry : node.entries) {
    const Node::Entry* before = nullptr;
    if (old != nullptr)
      before = entry.key != nullptr      ? old->Find(entry.key->text)
               : i < old->entries.size() ? &old->entries[i]
                                         : nullptr;
    if (i++ > 0) text += ", ";
    if (entry.key != nullptr)
      text += EmitKey(*entry.key, before != nullptr ? before->key->quote : '\0', /*in_flow=*/true) +
              ": ";
    text += EmitFlow(*entry.value, before != nullptr ? before->value.get() : nullptr);
    RequireMemory(text.size());
  }
  return node.kind == Kind::kMap ? '{' + text + '}' : '[' + text + ']';
}

Lines EmitEntry(const Node::Entry& entry, const Node* old, std::size_t indent) {
  const Node& value = *entry.value;
  const std::string head =
      entry.key != nullptr ? EmitKey(*entry.key, 0, /*in_flow=*/false) + ':' : "-";
  const std::optional<Lines> literal = EmitLiteral(value);
  if (!literal && !value.is_collection())
    return {head + ' ' + EmitScalar(value, old != nullptr ? old->quote : '\0', /*in_flow=*/false)};
  if (!literal &&
      (value.entries.empty() || (old != nullptr && old->is_flow && !old->entries.empty())))
    return {head + ' ' + EmitFlow(value, old)};
  Lines lines = literal ? *literal : Emit(value, indent);
  const bool shares_line = literal || entry.key == nullptr;
  for (std::string& line : std::span(lines).subspan(shares_line ? 1 : 0)) {
    if (!line.empty()) line.insert(0, entry.key != nullptr ? indent : 2, ' ');
  }
  if (shares_line) {
    lines.front().insert(0, head + ' ');
  } else {
    lines.insert(lines.begin(), head);
  }
  return lines;
}

Lines Emit(const Node& node, std::size_t indent) {
  CheckStack();
  if (node.entries.empty()) return {EmitFlow(node, nullptr)};
  Lines lines;
  for (const Node::Entry& entry : node.entries) {
    CheckBudget();
    RequireMemory(lines.size() * 2 * sizeof(std::string));
    std::ranges::move(EmitEntry(entry, nullptr, indent), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace shunt::commands::yq
