#include "base/regex/program.h"

#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

using Kind = Node::Kind;
using Op = Instruction::Op;

constexpr std::size_t kMostSteps = 4 << 20;

class Compiler {
 public:
  explicit Compiler(Program& program) : program_(program), code_(program.code) {}

  void Compile(const Node& node) {
    CheckStack();
    if (++steps_ > kMostSteps) throw SyntaxError{kTooBig};
    switch (node.kind) {
      case Kind::kSequence:
        for (const Node& child : node.children) Compile(child);
        break;
      case Kind::kChoice: CompileChoice(node.children); break;
      case Kind::kText: Emit({.op = Op::kText, .text = node.text}); break;
      case Kind::kSet: Emit({.op = Op::kSet, .index = node.index}); break;
      case Kind::kEdge: Emit({.op = Op::kEdge, .edge = node.edge}); break;
      case Kind::kRepeat: CompileRepeat(node); break;
      case Kind::kBackReference: Emit({.op = Op::kBackReference, .index = node.index}); break;
      case Kind::kGroup:
        Emit({.op = Op::kSave, .index = 2 * node.index});
        Compile(node.children.front());
        Emit({.op = Op::kSave, .index = 2 * node.index + 1});
        break;
    }
  }

  std::uint32_t Emit(Instruction instruction) {
    if (instruction.op == Op::kSplit || instruction.op == Op::kRun) {
      instruction.fork = program_.fork_count++;
    }
    charge_.Add(sizeof(Instruction));
    code_.push_back(instruction);
    return Here() - 1;
  }

 private:
  std::uint32_t Here() const { return static_cast<std::uint32_t>(code_.size()); }

  void PointHere(const std::vector<std::uint32_t>& jumps) {
    for (const std::uint32_t jump : jumps) code_[jump].target = Here();
  }

  void CompileChoice(const std::vector<Node>& branches) {
    if (branches.empty()) {
      Emit({.op = Op::kFail});
      return;
    }
    std::vector<std::uint32_t> exits;
    for (const Node& branch : std::span(branches).first(branches.size() - 1)) {
      const std::uint32_t split = Emit({.op = Op::kSplit});
      Compile(branch);
      exits.push_back(Emit({.op = Op::kJump}));
      code_[split].target = Here();
    }
    Compile(branches.back());
    PointHere(exits);
  }

  void CompileRepeat(const Node& node) {
    const Node& body = node.children.front();
    // A run steps back by whole characters, which stray bytes would confuse.
    if (body.kind == Kind::kSet && !program_.tree.sets[body.index].has_stray_bytes()) {
      return CompileRun(body.index, node.least, node.most);
    }
    for (std::uint32_t turn = 0; turn < node.least; ++turn) Compile(body);
    std::vector<std::uint32_t> exits;
    if (node.most == kUnbounded) {
      const std::uint32_t slot = program_.slot_count++;
      exits.push_back(Emit({.op = Op::kSplit}));
      Emit({.op = Op::kSave, .index = slot});
      Compile(body);
      Emit({.op = Op::kLoop, .index = slot, .target = exits.front()});
      return PointHere(exits);
    }
    for (std::uint32_t turn = node.least; turn < node.most; ++turn) {
      exits.push_back(Emit({.op = Op::kSplit}));
      Compile(body);
    }
    PointHere(exits);
  }

  // A run without a bound has no minimum, so every position in it is the same state.
  void CompileRun(std::uint32_t set, std::uint32_t least, std::uint32_t most) {
    if (most == kUnbounded && least == 1) Emit({.op = Op::kSet, .index = set});
    if (most == kUnbounded && least > 1) CompileRun(set, least, least);
    Emit({.op = Op::kRun, .index = set, .least = most == kUnbounded ? 0 : least, .most = most});
  }

  Program& program_;
  std::vector<Instruction>& code_;
  std::size_t steps_ = 0;
  MemoryCharge charge_;
};

// Adds the bytes that can start `node`, and returns whether it can match without any.
bool AddFirstBytes(const Node& node, Program& program) {
  CheckStack();
  const auto add = [&](const Node& child) { return AddFirstBytes(child, program); };
  std::array<bool, 256>& bytes = program.first_bytes;
  switch (node.kind) {
    case Kind::kText:
      bytes[static_cast<unsigned char>(node.text.front())] = true;
      if (program.tree.options.ignore_case && IsAlpha(node.text.front())) {
        bytes[node.text.front() & ~0x20] = true;
      }
      return false;
    case Kind::kSet:
      for (unsigned byte = 0; byte < bytes.size(); ++byte) {
        const CharSet& set = program.tree.sets[node.index];
        bytes[byte] |= set.HasByte(byte) || (byte >= 0xC2 && set.has_multibyte());
      }
      return false;
    case Kind::kChoice: return std::ranges::count_if(node.children, add) > 0;
    case Kind::kRepeat: return add(node.children.front()) || node.least == 0;
    default: return std::ranges::all_of(node.children, add);
  }
}

// A shorter run is followed by a member of its set. That is of no use before the end of the
// expression or of the text, or before a text that starts with something else.
bool GivesBack(const Instruction* run, const Tree& tree) {
  const Instruction* next = run + 1;
  while (next->op == Op::kSave) ++next;
  if (next->op == Op::kText) {
    const auto first = static_cast<unsigned char>(next->text.front());
    return first >= 0x80 || tree.sets[run->index].HasByte(first);
  }
  return next->op != Op::kMatch && !(next->op == Op::kEdge && next->edge == Edge::kTextEnd);
}

}  // namespace

Program::Program(const Tree& source) : tree(source), slot_count(2 * (tree.group_count + 1)) {
  Compiler compiler(*this);
  compiler.Compile(tree.root);
  compiler.Emit({.op = Op::kMatch});
  for (Instruction& step : code) {
    if (step.op == Op::kRun) step.gives_back = GivesBack(&step, tree);
  }
  is_straight =
      tree.group_count == 0 && std::ranges::all_of(code, [](const Instruction& step) {
        const bool is_fixed_run =
            step.op == Op::kRun && (!step.gives_back || step.least == step.most);
        return is_fixed_run || step.op == Op::kText || step.op == Op::kSet || step.op == Op::kMatch;
      });
  can_be_empty = AddFirstBytes(tree.root, *this);
  const Instruction& first =
      *std::ranges::find_if(code, [](const Instruction& step) { return step.op != Op::kSave; });
  anchored = first.op == Op::kEdge && first.edge == Edge::kTextStart;
}

}  // namespace shunt::regex
