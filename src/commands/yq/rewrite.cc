// Writes a changed value with the lines that it had, so that comments and layout stay.
#include <algorithm>
#include <map>

#include "base/tasks/task.h"
#include "base/text/text.h"
#include "commands/yq/emit.h"

namespace shunt::commands::yq {
namespace {

using Text = std::string_view;

std::size_t Indentation(Text line) { return line.find_first_not_of(' '); }
bool IsRemark(Text line) { return TrimSpace(line).empty() || TrimSpace(line).starts_with('#'); }
bool HasDashAt(Text line, std::size_t column) {
  return column < line.size() &&
         (line.substr(column) == "-" || line.substr(column).starts_with("- "));
}

// The lines of one entry of a block collection.
struct Place {
  const Node::Entry* entry;  // Null for <<.
  std::size_t own;           // Of its key or its dash.
  std::size_t first = own;   // With the comments above it.
  std::size_t end = 0;
};

struct Block {
  std::size_t column = 0;
  std::vector<Place> places;
};

class Rewriter {
 public:
  Rewriter(std::span<const Text> source, std::size_t indent) : source_(source), indent_(indent) {}

  // Nothing unless `node` is a block collection.
  std::optional<Block> Locate(const Node& node, std::size_t end) const {
    if (node.is_flow || node.entries.empty()) return std::nullopt;
    Block block = node.kind == Node::Kind::kMap ? LocateKeys(node) : LocateDashes(node, end);
    if (block.places.empty()) return std::nullopt;
    for (auto place = block.places.rbegin(); place != block.places.rend(); ++place) {
      const std::size_t floor = place + 1 != block.places.rend() ? place[1].own + 1 : place->own;
      const auto belongs_below = [&](Text line) {
        return IsRemark(line) && (TrimSpace(line).empty() || Indentation(line) <= block.column);
      };
      while (place->first > floor && belongs_below(source_[place->first - 1])) --place->first;
      place->end = std::exchange(end, place->first);
      if (place->own >= place->end) return std::nullopt;
    }
    return block;
  }

  // The lines have nothing but spaces before the block's column.
  void WriteBlock(const Node& node, const Node& old, const Block& block, Lines& out) const {
    CheckStack();
    const std::vector<const Place*> places = Match(node, block);
    for (const Place& place : block.places) {
      if (place.entry == nullptr) Copy(place, place.end, block, out);
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Node::Entry& entry = node.entries[i];
      const Node::Entry* const merged =
          places[i] == nullptr && old.merge_key && entry.key ? old.Find(entry.key->text) : nullptr;
      if (places[i] != nullptr) {
        WriteEntry(entry, *places[i], block, out);
      } else if (merged == nullptr || !Equal(*entry.value, *merged->value)) {
        Indent(EmitEntry(entry, nullptr, indent_), block.column, out);
      }
    }
  }

 private:
  static Block LocateKeys(const Node& map) {
    Block block;
    if (map.merge_key != nullptr) block = {map.merge_key->column, {{nullptr, map.merge_key->line}}};
    for (const Node::Entry& entry : map.entries) {
      if (entry.is_merged) continue;
      block.column = entry.key->column;
      block.places.push_back({&entry, entry.key->line});
    }
    std::ranges::sort(block.places, {}, &Place::own);
    return block;
  }

  Block LocateDashes(const Node& list, std::size_t end) const {
    Block block{list.column};
    std::size_t line = list.line;
    // An anchor or a tag stands on the line above.
    while (line < end && !HasDashAt(source_[line], block.column))
      block.column = ++line < end ? Indentation(source_[line]) : 0;
    for (; line < end && block.places.size() < list.entries.size(); ++line) {
      if (HasDashAt(source_[line], block.column) &&
          (block.places.empty() || Indentation(source_[line]) == block.column))
        block.places.push_back({&list.entries[block.places.size()], line});
    }
    return block.places.size() == list.entries.size() ? block : Block();
  }

  // For each entry, where it stood: by its key, by its value, or else by its position.
  static std::vector<const Place*> Match(const Node& node, const Block& block) {
    const auto identity = [](const Node::Entry& entry) {
      return entry.key != nullptr ? entry.key->text : ToJson(*entry.value);
    };
    std::multimap<std::string, const Place*> unused;
    for (const Place& place : block.places) {
      if (place.entry != nullptr) unused.emplace(identity(*place.entry), &place);
    }
    std::vector<const Place*> places;
    std::vector<bool> is_taken(block.places.size());
    for (const Node::Entry& entry : node.entries) {
      const auto [found, after] = unused.equal_range(identity(entry));
      places.push_back(found != after ? unused.extract(found).mapped() : nullptr);
      if (places.back() != nullptr) is_taken[places.back() - block.places.data()] = true;
    }
    for (std::size_t i = 0;
         node.kind == Node::Kind::kList && i < std::min(places.size(), is_taken.size()); ++i) {
      if (places[i] == nullptr && !is_taken[i]) places[i] = &block.places[i];
    }
    return places;
  }

  void Copy(const Place& place, std::size_t end, const Block& block, Lines& out) const {
    for (std::size_t line = place.first; line < end; ++line) {
      std::string& text = out.emplace_back(source_[line]);
      if (line == place.own) text.replace(0, block.column, block.column, ' ');
    }
  }

  static void Indent(Lines lines, std::size_t column, Lines& out) {
    for (std::string& line : lines)
      out.push_back(line.empty() ? line : line.insert(0, column, ' '));
  }

  // With the blanks before it.
  Text CommentOn(std::size_t line, const Node& value) const {
    const Text text = source_[line];
    for (std::size_t at = text.find(" #", value.line == line ? value.column : 0); at != Text::npos;
         at = text.find(" #", at + 1)) {
      // Between quotes, it is none.
      if (value.quote == 0 || TrimSpace(text.substr(0, at)).ends_with(value.quote))
        return text.substr(text.find_last_not_of(' ', at) + 1);
    }
    return {};
  }

  void WriteEntry(const Node::Entry& entry, const Place& place, const Block& block,
                  Lines& out) const {
    const Node& old = *place.entry->value;
    if (Equal(*entry.value, old) && HasSameOrder(*entry.value, old))
      return Copy(place, place.end, block, out);
    const bool fits =
        !place.entry->is_alias && entry.value->kind == old.kind && !entry.value->entries.empty();
    if (const std::optional<Block> inner = fits ? Locate(old, place.end) : std::nullopt) {
      Copy(place, inner->places.front().own, block, out);
      const auto start = static_cast<std::ptrdiff_t>(out.size());
      WriteBlock(*entry.value, old, *inner, out);
      // The first entry may share the line of the dash.
      const auto first = std::find_if_not(out.begin() + start, out.end(), IsRemark);
      if (inner->places.front().own == place.own && first != out.end())
        (*first)[block.column] = '-';
      return;
    }
    Copy(place, place.own, block, out);
    Lines lines = EmitEntry(entry, &old, indent_);
    lines.front() += CommentOn(place.own, old);
    Indent(std::move(lines), block.column, out);
    std::size_t trailer = place.end;
    while (old.entries.empty() && !old.text.contains('\n') && trailer > place.own + 1 &&
           IsRemark(source_[trailer - 1]))
      --trailer;
    out.insert(out.end(), source_.begin() + static_cast<std::ptrdiff_t>(trailer),
               source_.begin() + static_cast<std::ptrdiff_t>(place.end));
  }

  // For two that are equal.
  static bool HasSameOrder(const Node& left, const Node& right) {
    CheckStack();
    return std::ranges::equal(left.entries, right.entries,
                              [](const Node::Entry& one, const Node::Entry& other) {
                                return (one.key == nullptr || one.key->text == other.key->text) &&
                                       HasSameOrder(*one.value, *other.value);
                              });
  }

  const std::span<const Text> source_;
  const std::size_t indent_;
};

}  // namespace

std::optional<Lines> Rewrite(const Node& node, const Node& old, std::span<const Text> source,
                             std::size_t first, std::size_t end, std::size_t indent) {
  const Rewriter rewriter(source, indent);
  // Comments at the very end stay there.
  std::size_t trailer = end;
  while (trailer > first && (source[trailer - 1].empty() || source[trailer - 1].starts_with('#') ||
                             source[trailer - 1] == "..."))
    --trailer;
  const std::optional<Block> block =
      node.kind == old.kind && !node.entries.empty() ? rewriter.Locate(old, trailer) : std::nullopt;
  if (!block)
    return old.is_flow && !old.entries.empty() ? Lines{EmitFlow(node, &old)} : Emit(node, indent);
  Lines lines(source.begin() + static_cast<std::ptrdiff_t>(first),
              source.begin() + static_cast<std::ptrdiff_t>(block->places.front().own));
  rewriter.WriteBlock(node, old, *block, lines);
  lines.insert(lines.end(), source.begin() + static_cast<std::ptrdiff_t>(trailer),
               source.begin() + static_cast<std::ptrdiff_t>(end));
  const Expected<std::vector<Document>> again = ParseDocuments(Join(lines, "\n") + '\n');
  if (!again || again->size() != 1 || !Equal(*again->front().root, node)) return std::nullopt;
  return lines;
}

}  // namespace shunt::commands::yq
