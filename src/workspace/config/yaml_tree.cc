#include "workspace/config/yaml_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::workspace::config {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kDeepest = 32;
constexpr std::size_t kHeaviest = std::size_t{16} << 20;  // Bytes of tree, with every copy.
constexpr std::string_view kMergeKey = "<<";

int LineOf(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

// Adds the entries of `other` that `map` lacks. `lines` has the line of each key of `map`.
void Merge(YamlNode& map, std::map<std::string, int>& lines, YamlNode other) {
  if (other.kind != Kind::kMap) throw Mistake{other.line, "'<<' takes a mapping or a list of them"};
  for (std::size_t i = 0; i < other.keys.size(); ++i) {
    if (!lines.emplace(other.keys[i].text, other.keys[i].line).second) continue;
    map.keys.push_back(std::move(other.keys[i]));
    map.items.push_back(std::move(other.items[i]));
  }
}

// From keys and values in turn.
YamlNode MakeMap(int line, std::vector<YamlNode> children) {
  YamlNode map{.kind = Kind::kMap, .line = line};
  std::map<std::string, int> lines;
  std::vector<YamlNode> merged;
  for (std::size_t i = 0; i + 1 < children.size(); i += 2) {
    YamlNode& key = children[i];
    YamlNode& value = children[i + 1];
    if (key.kind != Kind::kText) throw Mistake{key.line, "a key must be a string"};
    if (const auto [first, is_new] = lines.emplace(key.text, key.line); !is_new) {
      throw Mistake{key.line,
                    fmt::format("duplicate key '{}', first on line {}", key.text, first->second)};
    }
    if (value.kind == Kind::kNull) value.line = key.line;  // The parser gives the next token's.
    if (key.text != kMergeKey) {
      map.keys.push_back(std::move(key));
      map.items.push_back(std::move(value));
    } else if (value.kind == Kind::kList) {
      merged = std::move(value.items);
    } else {
      merged.push_back(std::move(value));
    }
  }
  for (YamlNode& other : merged) Merge(map, lines, std::move(other));
  return map;
}

// yaml-cpp's own tree hides duplicate keys and has no bounds, so this builds one from its events.
class TreeBuilder : public YAML::EventHandler {
 public:
  YamlNode TakeRoot() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser can report empty documents for ever without moving on.
    if (mark.pos == document_start_) throw Mistake{LineOf(mark), "not valid YAML"};
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add({.line = LineOf(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    CheckTag(mark, tag);
    if (text.contains('\0')) throw Mistake{LineOf(mark), "a string may not hold a NUL byte"};
    if (!IsValidUtf8(text)) throw Mistake{LineOf(mark), "not UTF-8 text; save the file as UTF-8"};
    Add({.kind = Kind::kText, .line = LineOf(mark), .text = text}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Mistake{LineOf(mark), "an alias refers to itself"};
    YamlNode copy = found->second;
    copy.line = LineOf(mark);
    ChargeCopy(copy, open_.size(), copy.line);
    Add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(mark, tag, anchor);
  }
  void OnSequenceEnd() override {
    Collection list = Close();
    Add({.kind = Kind::kList, .line = list.line, .items = std::move(list.children)}, list.anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(mark, tag, anchor);
  }
  void OnMapEnd() override {
    Collection map = Close();
    Add(MakeMap(map.line, std::move(map.children)), map.anchor);
  }

 private:
  struct Collection {
    int line;
    YAML::anchor_t anchor;
    std::vector<YamlNode> children;
  };

  static void CheckTag(const YAML::Mark& mark, const std::string& tag) {
    if (tag.empty() || tag == "?" || tag == "!" || tag == "tag:yaml.org,2002:str") return;
    throw Mistake{LineOf(mark), "a tag is not supported; put text that starts with '!' in quotes"};
  }

  static void CheckDepth(std::size_t depth, int line) {
    if (depth <= kDeepest) return;
    throw Mistake{line, fmt::format("nested more than {} levels deep", kDeepest)};
  }

  void Open(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    CheckTag(mark, tag);
    open_.push_back({LineOf(mark), anchor});
    CheckDepth(open_.size(), LineOf(mark));
  }

  Collection Close() {
    Collection collection = std::move(open_.back());
    open_.pop_back();
    return collection;
  }

  void Charge(const YamlNode& node, int line) {
    weight_ += sizeof node + node.text.size();
    if (weight_ > kHeaviest) throw Mistake{line, "too many values, counting those of each alias"};
  }

  void ChargeCopy(const YamlNode& node, std::size_t depth, int line) {
    CheckDepth(depth, line);
    Charge(node, line);
    for (const YamlNode& key : node.keys) Charge(key, line);
    for (const YamlNode& item : node.items) ChargeCopy(item, depth + 1, line);
  }

  void Add(YamlNode node, YAML::anchor_t anchor) {
    Charge(node, node.line);
    if (anchor != YAML::NullAnchor) {
      ChargeCopy(node, 0, node.line);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().children.push_back(std::move(node));
    } else if (root_.kind == Kind::kNull) {
      root_ = std::move(node);
    } else if (node.kind != Kind::kNull) {
      throw Mistake{node.line, "a second YAML document starts here; a workspace file has one"};
    }
  }

  YamlNode root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t weight_ = 0;
  int document_start_ = -1;
};

// The usual causes of a syntax error, which the parser's own words do not reveal.
std::string_view HintFor(std::string_view line) {
  if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) {
    return "; indent with spaces, not tabs";
  }
  if (line.contains("${")) return "; inside { } or [ ], put quotes around a value with ${NAME}";
  if (line.contains('*') || line.contains('@')) {
    return "; put quotes around a value that starts with * or @";
  }
  return "";
}

}  // namespace

YamlNode ParseYaml(const std::string& source) {
  std::istringstream stream(source);
  TreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const std::vector<std::string_view> lines = Split(source, '\n');
    const int line = std::min<int>(LineOf(error.mark), lines.size());
    throw Mistake{line, fmt::format("not valid YAML: {}{}", error.msg, HintFor(lines[line - 1]))};
  }
  return builder.TakeRoot();
}

}  // namespace shunt::workspace::config
