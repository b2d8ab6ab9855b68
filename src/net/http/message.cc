#include "net/http/message.h"

#include <algorithm>

#include "base/text/scan.h"

namespace shunt::net {

bool IsSameName(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, FoldAscii, FoldAscii);
}

std::size_t MessageHead::Count(std::string_view name) const {
  return std::ranges::count_if(fields,
                               [&](const Field& field) { return IsSameName(field.name, name); });
}

std::string MessageHead::Get(std::string_view name) const {
  std::string joined;
  for (const Field& field : fields) {
    if (IsSameName(field.name, name)) joined.append(joined.empty() ? "" : ",").append(field.value);
  }
  return joined;
}

void MessageHead::Set(std::string_view name, std::string value) {
  const auto is_named = [&](const Field& field) { return IsSameName(field.name, name); };
  if (Count(name) == 1) {
    std::ranges::find_if(fields, is_named)->value = std::move(value);
  } else {
    Remove(name);
    fields.push_back({std::string(name), std::move(value)});
  }
}

void MessageHead::Remove(std::string_view name) {
  std::erase_if(fields, [&](const Field& field) { return IsSameName(field.name, name); });
}

std::string MessageHead::Text() const {
  std::string text = method.empty()
                         ? fmt::format("HTTP/1.{} {} {}\r\n", minor_version, status, reason)
                         : fmt::format("{} {} HTTP/1.{}\r\n", method, target, minor_version);
  for (const auto& [name, value] : fields) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n";
}

Expected<void> WriteBody(Channel& channel, bool is_chunked, std::string_view piece) {
  if (!is_chunked) return channel.Write(piece);
  std::string chunk = fmt::format("{:x}\r\n", piece.size());
  chunk.reserve(chunk.size() + piece.size() + 2);
  return channel.Write(chunk.append(piece).append("\r\n"));
}

}  // namespace shunt::net
