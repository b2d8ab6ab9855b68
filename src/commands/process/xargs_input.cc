#include "commands/process/xargs_input.h"

#include "base/text/text.h"

namespace shunt::commands {

std::optional<ItemReader::Item> ItemReader::Next() {
  if (ended_) return std::nullopt;
  std::optional<Item> item = rules_.delimiter ? NextDelimited() : NextQuoted();
  ended_ =
      !item || (!rules_.delimiter && !rules_.end_marker.empty() && item->text == rules_.end_marker);
  if (ended_) return std::nullopt;
  const std::size_t nul = item->text.find('\0');
  if (nul == std::string::npos) return item;
  if (!rules_.delimiter && !std::exchange(warned_of_nul_, true)) {
    ctx_.Warn(
        "WARNING: a NUL character occurred in the input.  It cannot be passed through in the "
        "argument list.  Did you mean to use the --null option?");
  }
  item->text.resize(nul);
  return item;
}

void ItemReader::Append(std::string& text, std::string_view bytes) const {
  if (text.size() + bytes.size() > rules_.longest) Die("argument line too long");
  text += bytes;
}

std::optional<ItemReader::Item> ItemReader::NextDelimited() {
  if (in_.Peek().empty()) return std::nullopt;
  Item item{.ends_line = true};
  for (std::string_view bytes; !(bytes = in_.Peek()).empty();) {
    const std::string_view part = bytes.substr(0, bytes.find(*rules_.delimiter));
    Append(item.text, part);
    in_.Consume(std::min(part.size() + 1, bytes.size()));
    if (part.size() < bytes.size()) break;
  }
  return item;
}

std::optional<char> ItemReader::TakeByte() {
  const std::string_view bytes = in_.Peek();
  if (bytes.empty()) return std::nullopt;
  in_.Consume(1);
  return bytes.front();
}

void ItemReader::TakeQuoted(char quote, std::string& text) {
  // As in GNU's, a quote that is all of the last item is dropped.
  if (text.empty() && in_.Peek().empty()) return;
  for (char byte = 0; (byte = TakeByte().value_or('\n')) != quote;) {
    if (byte == '\n') {
      Die("unmatched {} quote; by default quotes are special to xargs unless you use the -0 option",
          quote == '"' ? "double" : "single");
    }
    Append(text, {&byte, 1});
  }
}

// A line that ends in a blank goes on in the next one.
std::optional<ItemReader::Item> ItemReader::NextQuoted() {
  std::optional<char> byte = TakeByte();
  while (byte && IsSpace(*byte)) byte = TakeByte();
  Item item;
  for (; byte; byte = TakeByte()) {
    item.ends_line = *byte == '\n';
    if (item.ends_line || (IsBlank(*byte) && !rules_.whole_lines)) return item;
    if (*byte == '\'' || *byte == '"') {
      TakeQuoted(*byte, item.text);
      continue;
    }
    if (*byte == '\\') byte = TakeByte();
    if (byte) Append(item.text, {&*byte, 1});
  }
  if (item.text.empty()) return std::nullopt;
  return item;
}

}  // namespace shunt::commands
