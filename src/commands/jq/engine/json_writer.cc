#include "commands/jq/engine/json_writer.h"

#include "commands/jq/engine/numbers.h"
#include "commands/jq/engine/strings.h"

namespace shunt::commands::jq {

void JsonWriter::StartLine(std::size_t depth) const {
  if (indent.empty()) return;
  out.Add('\n');
  for (; depth > 0; --depth) out.Append(indent);
}

void JsonWriter::StartElement(bool is_first, std::size_t depth) const {
  if (make_room) make_room();
  if (!is_first) out.Add(',');
  StartLine(depth);
}

void JsonWriter::Write(Json value, std::size_t depth) const {
  using enum Json::Kind;
  switch (value.kind()) {
    case kNull: return out.Append("null");
    case kFalse: return out.Append("false");
    case kTrue: return out.Append("true");
    case kNumber:
      return value.is_literal() ? out.Append(value.literal()) : WriteNumber(out, value.number());
    case kString: return WriteString(out, value.text());
    case kArray:
      out.Add('[');
      for (const Json& item : value.items()) {
        StartElement(&item == value.items().data(), depth + 1);
        Write(item, depth + 1);
      }
      if (!value.items().empty()) StartLine(depth);
      return out.Add(']');
    case kObject:
      out.Add('{');
      const std::span<const Member> all = sorts_keys ? SortedMembers(pool, value) : value.members();
      for (const Member& member : all) {
        StartElement(&member == all.data(), depth + 1);
        WriteString(out, member.key);
        out.Append(indent.empty() ? ":" : ": ");
        Write(member.value, depth + 1);
      }
      if (!all.empty()) StartLine(depth);
      return out.Add('}');
  }
}

}  // namespace shunt::commands::jq
