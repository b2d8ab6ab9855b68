#include "commands/yq/document.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/regex/regex.h"
#include "base/tasks/task.h"
#include "base/text/json_string.h"
#include "base/text/text.h"
#include "toolkit/numbers.h"

namespace shunt::commands::yq {
namespace {

using Kind = Node::Kind;

class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(std::string_view text) : text_(text) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser can report empty documents for ever without moving on.
    if (std::exchange(start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "unexpected text");
    documents.push_back({nullptr, documents.empty() ? 0 : static_cast<std::size_t>(mark.line)});
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node node = At(mark, Kind::kNull);
    const std::string_view rest = Rest(mark);
    for (const std::string_view spelling : {"~", "null", "Null", "NULL"}) {
      if (rest.starts_with(spelling)) node.text = spelling;
    }
    Add(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool is_typed =
        tag == "?" || tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool");
    Node node = At(mark, is_typed ? KindOfPlain(text) : Kind::kString);
    node.text = text;
    if (Rest(mark).starts_with('"') || Rest(mark).starts_with('\''))
      node.quote = Rest(mark).front();
    Add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw YAML::ParserException(mark, "an alias refers to itself");
    Attach(anchors_[anchor], /*is_alias=*/true);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    Open(At(mark, Kind::kList), anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    Open(At(mark, Kind::kMap), anchor, style);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

  std::vector<Document> documents;

 private:
  struct Collection {
    Node node;
    YAML::anchor_t anchor;
    NodePtr key;  // That awaits its value.
    std::set<std::string> keys;
    std::vector<NodePtr> merged;
  };

  std::string_view Rest(const YAML::Mark& mark) const {
    return text_.substr(std::min<std::size_t>(mark.pos, text_.size()));
  }

  static Node At(const YAML::Mark& mark, Kind kind) {
    CheckBudget();
    CheckStack();
    return {.kind = kind,
            .line = static_cast<std::size_t>(mark.line),
            .column = static_cast<std::size_t>(mark.column)};
  }

  static YAML::ParserException Mistake(const Node& node, const std::string& message) {
    YAML::Mark mark;
    mark.line = static_cast<int>(node.line);
    return {mark, message};
  }

  void Open(Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    node.is_flow = style == YAML::EmitterStyle::Flow;
    open_.push_back({std::move(node), anchor});
  }

  void Close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    for (const NodePtr& other : done.merged) {
      if (other->kind != Kind::kMap)
        throw Mistake(done.node, "'<<' takes a mapping or a list of them");
      for (const Node::Entry& entry : other->entries) {
        CheckBudget();
        charge_.Add(sizeof entry);
        if (done.keys.insert(entry.key->text).second)
          done.node.entries.push_back({entry.key, entry.value, true, true});
      }
    }
    Add(std::move(done.node), done.anchor);
  }

  void Add(Node node, YAML::anchor_t anchor) {
    const NodePtr shared = std::make_shared<const Node>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = shared;
    Attach(shared, /*is_alias=*/false);
  }

  void Attach(const NodePtr& node, bool is_alias) {
    if (open_.empty()) return void(documents.back().root = node);
    Collection& parent = open_.back();
    if (parent.node.kind == Kind::kMap && parent.key == nullptr) {
      if (node->is_collection()) throw Mistake(*node, "a key that is no scalar is not supported");
      if (!parent.keys.insert(node->text).second)
        throw Mistake(*node, fmt::format("duplicate key '{}'", node->text));
      parent.key = node;
    } else if (parent.key != nullptr && parent.key->text == "<<" && parent.key->quote == 0) {
      parent.node.merge_key = std::move(parent.key);
      if (node->kind != Kind::kList) return parent.merged.push_back(node);
      for (const Node::Entry& entry : node->entries) parent.merged.push_back(entry.value);
    } else {
      parent.node.entries.push_back({std::move(parent.key), node, is_alias});
    }
  }

  const std::string_view text_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, NodePtr> anchors_;
  int start_ = -1;
  MemoryCharge charge_;
};

// Its digits stay as they are, where JSON allows them.
std::string JsonNumber(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0o"))
    return std::to_string(
        ParseInteger<std::uint64_t>(text.substr(2), text[1] == 'x' ? 16 : 8).value_or(0));
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  while (text.size() > 1 && text.front() == '0' && IsDigit(text[1])) text.remove_prefix(1);
  return sign + (text.starts_with('.') ? "0" : "") + std::string(text) +
         (text.ends_with('.') ? "0" : "");
}

void AppendJson(const Node& node, std::size_t indent, std::size_t depth, std::string& out) {
  CheckBudget();
  CheckStack();
  RequireMemory(out.size() + node.text.size());
  if (!node.is_collection()) {
    out += node.kind == Kind::kNull      ? "null"
           : node.kind == Kind::kBoolean ? (node.text.size() == 4 ? "true" : "false")
           : node.kind == Kind::kNumber  ? JsonNumber(node.text)
                                         : JsonString(node.text);
    return;
  }
  const auto start_line = [&](std::size_t level) {
    if (indent > 0) out.append("\n").append(indent * level, ' ');
  };
  out += node.kind == Kind::kMap ? '{' : '[';
  for (const Node::Entry& entry : node.entries) {
    if (&entry != node.entries.data()) out += ',';
    start_line(depth + 1);
    if (entry.key != nullptr)
      out.append(JsonString(entry.key->text)).append(indent > 0 ? ": " : ":");
    AppendJson(*entry.value, indent, depth + 1, out);
  }
  if (!node.entries.empty()) start_line(depth);
  out += node.kind == Kind::kMap ? '}' : ']';
}

}  // namespace

const Node::Entry* Node::Find(std::string_view key) const {
  CheckBudget();
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.key != nullptr && entry.key->text == key; });
  return found != entries.end() ? &*found : nullptr;
}

Expected<std::vector<Document>> ParseDocuments(const std::string& text) {
  constexpr std::size_t kBytesPerByte = 64;  // What the parser and the tree may take.
  RequireMemory(kBytesPerByte * text.size());
  std::istringstream stream(text);
  Builder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) CheckBudget();
  } catch (const YAML::Exception& error) {
    return Fail(EINVAL, fmt::format("line {}: {}", error.mark.line + 1, error.msg));
  }
  return std::move(builder.documents);
}

Kind KindOfPlain(std::string_view text) {
  static const Regex kNumber = *Regex::Compile(
      "[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]+)?|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,21}",
      {.whole_line = true});
  const auto is = [&](auto... words) { return ((text == words) || ...); };
  if (is("", "~", "null", "Null", "NULL")) return Kind::kNull;
  if (is("true", "True", "TRUE", "false", "False", "FALSE")) return Kind::kBoolean;
  return !IsAlpha(text.front()) && kNumber.Contains(text) ? Kind::kNumber : Kind::kString;
}

std::string ToJson(const Node& node, std::size_t indent) {
  std::string json;
  AppendJson(node, indent, 0, json);
  return json;
}

bool Equal(const Node& left, const Node& right) {
  CheckBudget();
  CheckStack();
  if (left.kind != right.kind || left.entries.size() != right.entries.size()) return false;
  if (left.kind == Kind::kNumber) return ParseFloat(ToJson(left)) == ParseFloat(ToJson(right));
  if (!left.is_collection()) return ToJson(left) == ToJson(right);
  for (std::size_t i = 0; i < left.entries.size(); ++i) {
    const Node::Entry& entry = left.entries[i];
    const bool is_in_place = entry.key == nullptr || entry.key->text == right.entries[i].key->text;
    const Node::Entry* const other = is_in_place ? &right.entries[i] : right.Find(entry.key->text);
    if (other == nullptr || !Equal(*entry.value, *other->value)) return false;
  }
  return true;
}

}  // namespace shunt::commands::yq
