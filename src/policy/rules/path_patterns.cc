#include "policy/rules/path_patterns.h"

#include <fmt/core.h>

#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt::policy {
namespace {

constexpr std::size_t kByteValues = 256;

std::uint8_t PairOf(char first, char second) {
  return static_cast<std::uint8_t>(first * 31 + second);
}

std::string_view WithoutFinalSlash(std::string_view pattern) {
  if (pattern.size() > 1 && pattern.ends_with('/')) pattern.remove_suffix(1);
  return pattern;
}

// Whether `pattern` matches `rest` or one of its ancestors.
bool CoversRest(const Pattern& pattern, std::string_view rest) {
  for (std::size_t end = rest.find('/'); end != std::string_view::npos;
       end = rest.find('/', end + 1)) {
    if (pattern.Matches(rest.substr(0, end))) return true;
  }
  return pattern.Matches(rest);
}

}  // namespace

Expected<void> CheckPathPattern(std::string_view pattern) {
  const auto never = [&](std::string_view why) {
    return Fail("the path pattern '{}' can never match: {}", pattern, why);
  };
  const std::string_view trimmed = WithoutFinalSlash(pattern);
  if (trimmed.empty()) return never("it is empty");
  if (trimmed == "/") return {};
  if (trimmed.contains('/') && !IsAbsolute(trimmed) && !trimmed.starts_with('*')) {
    return never("one that holds a slash must start with a slash or with '*'");
  }
  for (const std::string_view name : Split(trimmed.substr(IsAbsolute(trimmed) ? 1 : 0), '/')) {
    if (name.empty() || name == "." || name == "..") {
      return never("paths are judged without '.', '..' and doubled slashes");
    }
  }
  return {};
}

void PathPatterns::AddPairs(std::string_view text, Pairs& pairs) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    pairs[PairOf(text[at - 1], text[at])] = true;
  }
}

PathPatterns::Glob::Glob(std::string_view text, Match its_match) : pattern(text), match(its_match) {
  if (text.find_first_of("[(\\") != std::string_view::npos) return;
  // A slash beside "**" may stand for nothing.
  const auto is_literal = [](char c) { return c != '*' && c != '?' && c != '/'; };
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (is_literal(text[at - 1]) && is_literal(text[at]))
      pairs.push_back(PairOf(text[at - 1], text[at]));
  }
}

bool PathPatterns::Glob::MayMatch(const Pairs& present) const {
  for (const std::uint8_t pair : pairs) {
    if (!present[pair]) return false;
  }
  return true;
}

void PathPatterns::Add(std::string_view pattern, std::size_t id) {
  empty_ = false;
  pattern = WithoutFinalSlash(pattern);
  if (!pattern.contains('/')) {
    const bool ends_openly = std::string_view("*?]\\").contains(pattern.back());
    names_by_last_byte_.resize(kByteValues);
    names_by_last_byte_[ends_openly ? 0 : static_cast<unsigned char>(pattern.back())].push_back(
        names_.size());
    names_.emplace_back(pattern, Match{id, 0});
    return;
  }
  std::vector<std::size_t> way;
  std::size_t node = 0;
  std::string_view rest = pattern.substr(IsAbsolute(pattern) ? 1 : 0);
  while (!rest.empty() && !HasGlobCharacters(rest.substr(0, rest.find('/')))) {
    const std::string name = UnescapeGlob(rest.substr(0, rest.find('/')));
    rest = rest.contains('/') ? rest.substr(rest.find('/') + 1) : "";
    node = nodes_[node].children.emplace(name, nodes_.size()).first->second;
    if (node == nodes_.size()) nodes_.emplace_back();
    way.push_back(node);
  }
  const Match match{id, way.size()};
  for (const std::size_t passed : way)
    nodes_[passed].deepest = std::max(nodes_[passed].deepest, match.depth);
  if (rest.empty()) return nodes_[node].literals.push_back(match);
  nodes_[node].globs.emplace_back(rest, match);
  // A first "**/", or the "*/" that a pattern starts with, may also stand for no directory at all.
  if (rest.starts_with("**/") || pattern.starts_with("*/")) {
    nodes_[node].globs.emplace_back(rest.substr(rest.find('/') + 1), match);
  }
}

template <typename Visit>
const PathPatterns::Node* PathPatterns::Descend(std::string_view path, Visit visit) const {
  const Node* node = nodes_.data();
  for (std::string_view rest = path.substr(1);;) {
    visit(*node, rest);
    if (rest.empty()) return node;
    const std::size_t slash = rest.find('/');
    const auto child = node->children.find(rest.substr(0, slash));
    if (child == node->children.end()) return nullptr;
    node = &nodes_[child->second];
    rest = slash == std::string_view::npos ? "" : rest.substr(slash + 1);
  }
}

void PathPatterns::Find(std::string_view path, std::vector<Match>& matches) const {
  Pairs present{};
  AddPairs(path, present);
  Descend(path, [&](const Node& node, std::string_view rest) {
    for (const Match& match : node.literals) matches.push_back(match);
    if (rest.empty()) return;
    for (const Glob& glob : node.globs) {
      if (glob.MayMatch(present) && CoversRest(glob.pattern, rest)) matches.push_back(glob.match);
    }
  });
  const auto may_match = [&](const Glob& glob) { return glob.MayMatch(present); };
  if (std::ranges::any_of(names_, may_match)) FindNames(path, present, matches);
}

void PathPatterns::FindNames(std::string_view path, const Pairs& present,
                             std::vector<Match>& matches) const {
  for (std::string_view name = TakeComponent(path); !name.empty(); name = TakeComponent(path)) {
    for (const unsigned char last : {'\0', name.back()}) {
      for (const std::size_t index : names_by_last_byte_[last]) {
        const Glob& glob = names_[index];
        if (glob.MayMatch(present) && glob.pattern.Matches(name)) matches.push_back(glob.match);
      }
    }
  }
}

std::size_t PathPatterns::DeepestThrough(std::string_view path) const {
  const Node* node = Descend(path, [](const Node&, std::string_view) {});
  return node != nullptr ? node->deepest : 0;
}

bool PathPatterns::MayCoverBelow(std::string_view directory) const {
  bool passes_glob = false;
  const Node* node = Descend(
      directory, [&](const Node& above, std::string_view) { passes_glob |= !above.globs.empty(); });
  return passes_glob || (node != nullptr && !node->children.empty());
}

}  // namespace shunt::policy
