#include "commands/jq/handover.h"

#include "base/text/scan.h"

namespace shunt::commands::jq {

Blanks Blanks::For(std::string_view text) {
  return {CountByte(text, '\n'), text.size() - (FindLastByte(text, '\n') + 1)};
}

void Blanks::Append(const Blanks& later) {
  lines += later.lines;
  columns = later.columns + (later.lines > 0 ? 0 : columns);
}

std::string Backlog::Take(std::size_t most) {
  for (const auto& [count, blank] : {std::pair(&blanks.lines, '\n'), {&blanks.columns, ' '}}) {
    const std::size_t size = std::min<std::uint64_t>(*count, most);
    *count -= size;
    if (size > 0) return std::string(size, blank);
  }
  std::string bytes = texts.front().substr(start, most);
  if ((start += bytes.size()) == texts.front().size()) DropFirst();
  return bytes;
}

void Backlog::DropFirst() {
  charge.Subtract(texts.front().size());
  texts.pop_front();
  start = 0;
}

}  // namespace shunt::commands::jq
