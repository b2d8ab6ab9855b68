#include <algorithm>
#include <map>

#include "commands/text/operands.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> files;
};

struct Node {
  std::string_view name;
  std::vector<Node*> successors;
  std::size_t waits_for = 0;
  bool printed = false;
  bool on_path = false;
};

// Of the orders that are valid, this yields the one that GNU's tsort prints.
class Graph {
 public:
  // False if a name is left without a partner.
  bool Parse(std::string_view text) {
    constexpr std::string_view kGaps = " \t\n";
    Node* first = nullptr;
    for (std::size_t at = 0; (at = text.find_first_not_of(kGaps, at)) != std::string_view::npos;) {
      CheckBudget();
      const std::string_view name = text.substr(at, text.find_first_of(kGaps, at) - at);
      at += name.size();
      const auto [entry, added] = nodes_.try_emplace(name);
      charge_.Add(added ? 2 * sizeof(Node) : sizeof(Node*));
      Node& node = entry->second;
      node.name = name;
      if (first != nullptr && first != &node) {
        first->successors.push_back(&node);
        ++node.waits_for;
      }
      first = first == nullptr ? &node : nullptr;
    }
    return first == nullptr;
  }

  // Prints every node that waits for no loop. Returns whether that was all.
  bool PrintReady(Output& out) {
    std::vector<Node*> queue;
    for (auto& [name, node] : nodes_) {
      if (node.waits_for == 0 && !node.printed) queue.push_back(&node);
    }
    for (std::size_t i = 0; i < queue.size(); ++i) {
      Node& node = *queue[i];
      out.WriteLine(node.name);
      node.printed = true;
      for (auto next = node.successors.rbegin(); next != node.successors.rend(); ++next) {
        if (--(*next)->waits_for == 0) queue.push_back(*next);
      }
    }
    printed_ += queue.size();
    return printed_ == nodes_.size();
  }

  // Follows edges backwards until it meets its own path, then reports that loop and cuts it.
  void BreakLoop(Context& ctx) {
    std::vector<Node*> path;
    while (true) {
      CheckBudget();
      for (auto& [name, node] : nodes_) {
        if (node.waits_for == 0) continue;
        if (!path.empty()) {
          const auto edge =
              std::find(node.successors.rbegin(), node.successors.rend(), path.back());
          if (edge == node.successors.rend()) continue;
          if (node.on_path) {
            --path.back()->waits_for;
            node.successors.erase(std::next(edge).base());
            return ReportLoop(ctx, path, node);
          }
          node.on_path = true;
        }
        path.push_back(&node);
      }
    }
  }

 private:
  static void ReportLoop(Context& ctx, const std::vector<Node*>& path, const Node& last) {
    for (Node* node : path) node->on_path = false;
    for (auto node = path.rbegin();; ++node) {
      ctx.Warn("{}", (*node)->name);
      if (*node == &last) return;
    }
  }

  std::map<std::string_view, Node> nodes_;
  std::size_t printed_ = 0;
  MemoryCharge charge_;
};

int Run(Context& ctx, const Args& args) {
  RequireOperands(args.files, 0, 1);
  const std::string path = args.files.empty() ? "-" : args.files[0];
  Reader in(OpenOrDie(ctx, path));
  const std::string text = ReadOrDie(path, [&] { return in.ReadAll(); });
  Graph graph;
  if (!graph.Parse(text)) Die("{}: input contains an odd number of tokens", QuoteIfNeeded(path));
  int status = 0;
  while (!graph.PrintReady(ctx.out)) {
    ctx.Warn("{}: input contains a loop:", QuoteIfNeeded(path));
    graph.BreakLoop(ctx);
    status = 1;
  }
  return status;
}

}  // namespace

Command Tsort() {
  return Spec<Args>("tsort", "[FILE]",
                    "Order the names in FILE so that the first of each pair precedes the second.")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
