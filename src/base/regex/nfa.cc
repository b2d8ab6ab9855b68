#include "base/regex/nfa.h"

#include <algorithm>
#include <ranges>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

using StepKind = Nfa::Step::Kind;

constexpr std::size_t kLargestNfa = 100'000;

bool HasWordEdge(const Node& node) {
  CheckStack();
  return (node.kind == Node::Kind::kEdge && node.edge >= Edge::kWordBoundary) ||
         std::ranges::any_of(node.children, HasWordEdge);
}

// It works from the end, so that each step's successor exists already.
class Builder {
 public:
  explicit Builder(Nfa& nfa) : nfa_(nfa) {}

  bool is_too_big() const { return nfa_.steps.size() + visits_ / 4 > kLargestNfa; }

  std::uint32_t Add(Nfa::Step step) {
    nfa_.steps.push_back(std::move(step));
    return nfa_.steps.size() - 1;
  }

  std::uint32_t Add(const Node& node, std::uint32_t next) {
    CheckStack();
    ++visits_;
    if (is_too_big()) return next;
    switch (node.kind) {
      case Node::Kind::kText: return AddText(node.text, next);
      case Node::Kind::kSet:
        return Add({.kind = StepKind::kSet, .set = node.index, .next = {next}});
      case Node::Kind::kEdge:
        return Add({.kind = StepKind::kEdge, .edge = node.edge, .next = {next}});
      case Node::Kind::kRepeat: return AddRepeat(node, next);
      case Node::Kind::kChoice: {
        Nfa::Step fork{StepKind::kFork};
        for (const Node& branch : node.children) fork.next.push_back(Add(branch, next));
        return Add(std::move(fork));
      }
      default:
        for (const Node& child : std::views::reverse(node.children)) next = Add(child, next);
        return next;
    }
  }

 private:
  std::uint32_t AddText(std::string_view text, std::uint32_t next) {
    while (!text.empty() && !is_too_big()) {
      std::size_t start = text.size() - 1;
      while (nfa_.takes_characters && start > 0 && IsContinuation(text[start])) --start;
      next = Add({.kind = StepKind::kUnit, .unit = text.substr(start), .next = {next}});
      text = text.substr(0, start);
    }
    return next;
  }

  std::uint32_t AddRepeat(const Node& node, std::uint32_t after) {
    const Node& body = node.children.front();
    std::uint32_t next = after;
    if (node.most == kUnbounded) {
      next = Add({StepKind::kFork});
      const std::uint32_t again = Add(body, next);
      nfa_.steps[next].next = {again, after};
    }
    for (auto count = node.least; node.most != kUnbounded && count < node.most && !is_too_big();
         ++count)
      next = Add({.kind = StepKind::kFork, .next = {Add(body, next), after}});
    for (std::uint32_t count = 0; count < node.least && !is_too_big(); ++count)
      next = Add(body, next);
    return next;
  }

  Nfa& nfa_;
  std::size_t visits_ = 0;  // Nested repetitions of nothing add no step.
};

}  // namespace

std::optional<Nfa> Nfa::Of(const Tree& tree) {
  if (tree.has_back_references || tree.has_stray_bytes) return std::nullopt;
  Nfa nfa{.has_word_edges = HasWordEdge(tree.root)};
  nfa.takes_characters =
      !tree.options.bytes &&
      (nfa.has_word_edges || std::ranges::any_of(tree.sets, &CharSet::has_multibyte));
  Builder builder(nfa);
  nfa.start = builder.Add(tree.root, builder.Add({StepKind::kMatch}));
  return builder.is_too_big() ? std::nullopt : std::optional(std::move(nfa));
}

}  // namespace shunt::regex
