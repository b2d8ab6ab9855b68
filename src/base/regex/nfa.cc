#include "base/regex/nfa.h"

#include <algorithm>
#include <array>
#include <functional>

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
      default: return AddAll(node.children, next, std::identity());
    }
  }

  std::uint32_t AddAll(const auto& items, std::uint32_t next, auto node_of) {
    for (std::size_t at = 0; at < items.size(); ++at)
      next = Add(node_of(items[nfa_.is_backwards ? at : items.size() - 1 - at]), next);
    return next;
  }

 private:
  std::string_view FirstUnit(std::string_view text) const {
    return text.substr(0, nfa_.takes_characters ? DecodeRune(text).size : 1);
  }

  std::string_view LastUnit(std::string_view text) const {
    std::size_t start = text.size() - 1;
    while (nfa_.takes_characters && start > 0 && IsContinuation(text[start])) --start;
    return text.substr(start);
  }

  std::uint32_t AddText(std::string_view text, std::uint32_t next) {
    while (!text.empty() && !is_too_big()) {
      const std::string_view unit = nfa_.is_backwards ? FirstUnit(text) : LastUnit(text);
      next = Add({.kind = StepKind::kUnit, .unit = unit, .next = {next}});
      text = text.substr(nfa_.is_backwards ? unit.size() : 0, text.size() - unit.size());
    }
    return next;
  }

  std::uint32_t AddRepeat(const Node& node, std::uint32_t after) {
    const Node& body = node.children.front();
    const auto again_or_on = [&](std::uint32_t again) {
      return node.is_lazy ? std::vector{after, again} : std::vector{again, after};
    };
    std::uint32_t next = after;
    std::uint32_t required = node.least;
    // As x+ or (x+)?, in which a turn that matches nothing can leave the loop.
    if (node.most == kUnbounded) {
      const std::uint32_t loop = Add({StepKind::kFork});
      next = Add(body, loop);
      nfa_.steps[loop].next = again_or_on(next);
      if (required == 0) next = Add({.kind = StepKind::kFork, .next = again_or_on(next)});
      if (required > 0) --required;
    }
    for (auto count = node.least; node.most != kUnbounded && count < node.most && !is_too_big();
         ++count)
      next = Add({.kind = StepKind::kFork, .next = again_or_on(Add(body, next))});
    for (std::uint32_t count = 0; count < required && !is_too_big(); ++count)
      next = Add(body, next);
    return next;
  }

  Nfa& nfa_;
  std::size_t visits_ = 0;  // Nested repetitions of nothing add no step.
};

std::optional<Nfa> Build(const Tree& tree, std::span<const Node* const> items, bool is_backwards) {
  if (tree.has_back_references || tree.has_stray_bytes) return std::nullopt;
  Nfa nfa{.is_backwards = is_backwards, .has_word_edges = HasWordEdge(tree.root)};
  nfa.takes_characters =
      !tree.options.bytes &&
      (nfa.has_word_edges || std::ranges::any_of(tree.sets, &CharSet::has_multibyte));
  Builder builder(nfa);
  nfa.start = builder.AddAll(items, builder.Add({StepKind::kMatch}),
                             [](const Node* node) -> const Node& { return *node; });
  return builder.is_too_big() ? std::nullopt : std::optional(std::move(nfa));
}

}  // namespace

std::optional<Nfa> Nfa::Of(const Tree& tree) {
  return Build(tree, std::array{&tree.root}, /*is_backwards=*/false);
}

std::optional<Nfa> Nfa::Backwards(const Tree& tree, std::span<const Node* const> items) {
  return Build(tree, items, /*is_backwards=*/true);
}

}  // namespace shunt::regex
