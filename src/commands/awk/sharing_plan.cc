#include "commands/awk/sharing_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/tasks/budget.h"
#include "commands/awk/names.h"

namespace shunt::commands::awk {
namespace {

using Variables = std::set<Operand>;

// The analysis takes time in the square of this.
constexpr std::size_t kMostInstructions = 2000;

bool IsJump(Op op) { return op >= Op::kJump && op <= Op::kJumpIfKey; }

bool IsCount(Operand operand) {
  return operand == GlobalOperand(kNr) || operand == GlobalOperand(kFnr);
}

bool IsPure(Builtin builtin) {
  using enum Builtin;
  return std::ranges::count(
             std::array{kAnd,    kAtan2,   kCompl,   kCos,     kExp,    kGensub,   kGsub,
                        kIndex,  kInt,     kLength,  kLog,     kLshift, kMatch,    kOr,
                        kRshift, kSin,     kSplit,   kSprintf, kSqrt,   kStrtonum, kSub,
                        kSubstr, kTolower, kToupper, kXor},
             builtin) > 0;
}

std::span<const Operand> ListOf(const Program& program, const Instruction& in) {
  using enum Op;
  const bool has_list = in.op == kConcat || in.op == kAppend || in.op == kAppendToElement ||
                        (in.op >= kPrint && in.op <= kCallByName && in.op != kGetline);
  return has_list ? std::span(program.lists).subspan(in.b, in.c) : std::span<const Operand>();
}

// What an instruction does to operands. A change reads the old value.
struct Effects {
  std::vector<Operand> reads;
  std::vector<Operand> sets;
  std::vector<Operand> array_sets;
  Operand changes = kNoOperand;
  Operand array_changes = kNoOperand;
  Operand tests = kNoOperand;  // An array.
};

Effects EffectsOfBuiltin(const Instruction& in, std::span<const Operand> list) {
  Effects effects{.sets = {in.a, in.d}};
  const auto builtin = static_cast<Builtin>(in.mode);
  if (builtin == Builtin::kMatch)
    effects.sets.insert(effects.sets.end(), {GlobalOperand(kRstart), GlobalOperand(kRlength)});
  for (std::size_t at = 0; at < list.size(); ++at) {
    const bool is_filled =
        builtin == Builtin::kMatch ? at == 2 : builtin == Builtin::kSplit && at % 2 == 1;
    (is_filled ? effects.array_sets : effects.reads).push_back(list[at]);
  }
  return effects;
}

// None if it does more than that, than to change the record, and than to print to the output.
std::optional<Effects> EffectsOf(const Program& program, const Instruction& in) {
  using enum Op;
  const std::span<const Operand> list = ListOf(program, in);
  const std::vector<Operand> listed(list.begin(), list.end());
  if (in.op == kMove || (in.op >= kAdd && in.op <= kToNumber))
    return Effects{.reads = {in.b, in.c}, .sets = {in.a}};
  if (in.op >= kJump && in.op <= kJumpIfMatch) return Effects{.reads = {in.a, in.b}};
  switch (in.op) {
    case kField:
    case kFieldNumber:
    case kFieldCount: return Effects{.reads = {in.b}, .sets = {in.a}};
    case kSetField:
    case kSetFieldCount: return Effects{.reads = {in.a, in.b}};
    case kConcat: return Effects{.reads = listed, .sets = {in.a}};
    case kAppend: return Effects{.reads = listed, .changes = in.a};
    case kElement: return Effects{.reads = {in.c}, .sets = {in.a}, .array_changes = in.b};
    case kSetElement:
    case kAddToElement:
    case kDelete: return Effects{.reads = {in.a, in.c}, .array_changes = in.b};
    case kClear: return Effects{.array_sets = {in.b}};
    case kJumpIfIn: return Effects{.reads = {in.a}, .tests = in.b};
    case kPrint:
    case kPrintf:
      if (static_cast<Redirect>(in.mode) != Redirect::kNone) return std::nullopt;
      return Effects{.reads = listed};
    case kBuiltin:
      if (!IsPure(static_cast<Builtin>(in.mode))) return std::nullopt;
      return EffectsOfBuiltin(in, list);
    case kStop:
      if (static_cast<Flow>(in.mode) > Flow::kNext) return std::nullopt;
      return Effects{};
    // It stands before an assignment, and the planner checks what that is made to.
    case kRequireScalar: return Effects{};
    default: return std::nullopt;
  }
}

class Planner {
 public:
  Planner(const Program& program, std::span<const Value> globals)
      : program_(program), globals_(globals) {}

  std::optional<SharingPlan> Plan() {
    if (!Explore()) return std::nullopt;
    for (const auto& [at, step] : steps_) Note(program_.code[at], step);
    if (!IsSound()) return std::nullopt;
    SharingPlan plan{program_};
    for (const Variables* const used : {&read_, &tested_}) {
      std::ranges::copy_if(*used, std::back_inserter(plan.inputs),
                           [this](Operand variable) { return !IsSet(variable); });
    }
    plan.scratch.assign(scalars_.begin(), scalars_.end());
    for (const auto& [at, step] : steps_) {
      Instruction& in = plan.program.code[at];
      if (!IsTally(in)) continue;
      in = in.op == Op::kAdd ? Instruction{Op::kTally, 0, in.c, in.a}
                             : Instruction{Op::kTally, 0, in.a, in.b, in.c};
    }
    return plan;
  }

 private:
  struct Step {
    Effects effects;
    Variables surely_set;  // For this record, before the instruction.
  };

  bool IsVariable(Operand operand) const {
    return !IsLocal(operand) && operand / 2 < program_.globals.size();
  }
  const Value& ValueOf(Operand operand) const { return globals_[operand / 2]; }

  // The outcome of a comparison of NR or FNR, if it is the same for all later records.
  std::optional<bool> Decide(const Instruction& in) const {
    if (in.op < Op::kJumpIfLess || in.op > Op::kJumpIfEqual || !(IsCount(in.a) || IsCount(in.b)))
      return std::nullopt;
    for (const auto& [one, other] : {std::pair(in.a, in.b), {in.b, in.a}}) {
      if (IsLocal(one) || !ValueOf(one).is_number()) return std::nullopt;
      if (IsCount(one)) continue;
      if (IsVariable(one) || !(ValueOf(one).number() < ValueOf(other).ToNumber()))
        return std::nullopt;
    }
    const std::partial_ordering order = ValueOf(in.a).number() <=> ValueOf(in.b).number();
    return in.op == Op::kJumpIfLess    ? order < 0
           : in.op == Op::kJumpIfEqual ? order == 0
                                       : order <= 0;
  }

  // Finds the instructions that can run, and what is set on every way to each.
  bool Explore() {
    std::vector<std::pair<std::size_t, Variables>> ways{{program_.phases[kMain].entry, {}}};
    while (!ways.empty()) {
      CheckBudget();
      auto [at, set] = std::move(ways.back());
      ways.pop_back();
      const Instruction& in = program_.code[at];
      const std::optional<bool> outcome = Decide(in);
      if (const auto known = steps_.find(at); known != steps_.end()) {
        Variables& before = known->second.surely_set;
        if (std::erase_if(before, [&](Operand one) { return !set.contains(one); }) == 0) continue;
        set = before;
      } else {
        std::optional<Effects> effects = outcome ? Effects{} : EffectsOf(program_, in);
        if (!effects) return false;
        steps_.emplace(at, Step{*std::move(effects), set});
      }
      const Effects& effects = steps_.at(at).effects;
      for (const auto* const list : {&effects.sets, &effects.array_sets}) {
        std::ranges::copy_if(*list, std::inserter(set, set.end()),
                             [this](Operand operand) { return IsVariable(operand); });
      }
      const bool is_taken = in.op == Op::kJump || outcome == (in.mode != 0);
      if (IsJump(in.op) && (is_taken || !outcome)) ways.emplace_back(in.d, set);
      if (in.op != Op::kStop && !is_taken) ways.emplace_back(at + 1, std::move(set));
    }
    return true;
  }

  // The variable, if the instruction only adds to that or to an element of it.
  Operand SumIn(const Instruction& in) const {
    if (in.op == Op::kAdd && in.a == in.b && in.a != in.c && IsVariable(in.a)) return in.a;
    return in.op == Op::kAddToElement && in.d == kNoOperand ? in.b : kNoOperand;
  }

  bool IsSet(Operand variable) const {
    return scalars_.contains(variable) || arrays_.contains(variable);
  }

  bool IsTally(const Instruction& in) const {
    const Operand sum = SumIn(in);
    return sum != kNoOperand && !IsSet(sum);
  }

  void Note(const Instruction& in, const Step& step) {
    const Operand sum = SumIn(in);
    const auto add = [&](Variables& variables, Operand operand) {
      if (IsVariable(operand)) variables.insert(operand);
    };
    const auto use = [&](Variables& variables, Operand operand) {
      add(variables, operand);
      if (!step.surely_set.contains(operand)) add(carried_, operand);
    };
    if (sum != kNoOperand) {
      use(in.op == Op::kAdd ? scalar_sums_ : array_sums_, sum);
      use(read_, in.c);
      if (in.op != Op::kAdd) use(read_, in.a);
      return;
    }
    const Effects& effects = step.effects;
    for (const Operand operand : effects.reads) use(read_, operand);
    for (const Operand operand : effects.sets) add(scalars_, operand);
    for (const Operand operand : effects.array_sets) add(arrays_, operand);
    use(scalars_, effects.changes);
    use(arrays_, effects.array_changes);
    use(tested_, effects.tests);
  }

  bool IsUsedElsewhere(Operand variable) const {
    for (std::size_t at = 0; at < program_.code.size(); ++at) {
      const Instruction& in = program_.code[at];
      if (steps_.contains(at)) continue;
      const std::span<const Operand> list = ListOf(program_, in);
      const bool is_in_fields = list.empty() && (in.b == variable || in.c == variable);
      if (in.a == variable || is_in_fields || std::ranges::count(list, variable) > 0) return true;
    }
    return false;
  }

  bool IsSound() const {
    using Kind = Value::Kind;
    const auto is_scalar = [&](Operand variable) {
      return ValueOf(variable).kind() < Kind::kUndecided && !ValueOf(variable).is_index() &&
             !arrays_.contains(variable) && !array_sums_.contains(variable) &&
             !tested_.contains(variable);
    };
    const auto is_array = [&](Operand variable) {
      const Kind kind = ValueOf(variable).kind();
      return kind == Kind::kArray || kind == Kind::kUntyped;
    };
    const auto is_set = [this](Operand variable) { return IsSet(variable); };
    const auto is_free = [&](Operand variable) {
      return variable / 2 >= kSpecialCount || variable / 2 == kRstart || variable / 2 == kRlength;
    };
    const auto is_sum = [&](Operand variable) {
      return is_free(variable) &&
             (IsSet(variable) || !(read_.contains(variable) || tested_.contains(variable)));
    };
    const auto is_input = [&](Operand variable) {
      return !IsCount(variable) && (IsSet(variable) || is_scalar(variable));
    };
    const auto is_table = [&](Operand variable) {
      return IsSet(variable) || ValueOf(variable).kind() == Kind::kArray;
    };
    // A helper would not learn that an element is an array, which no number can be added to.
    const bool has_subarrays = std::ranges::any_of(program_.code, [](const Instruction& in) {
      return in.op == Op::kSubarray || in.op == Op::kShareElement;
    });
    using std::ranges::all_of;
    return std::ranges::none_of(carried_, is_set) && all_of(read_, is_input) &&
           all_of(tested_, is_table) && all_of(scalars_, is_free) && all_of(scalars_, is_scalar) &&
           all_of(arrays_, is_array) &&
           all_of(arrays_, [&](Operand variable) { return !IsUsedElsewhere(variable); }) &&
           all_of(scalar_sums_, is_sum) && all_of(scalar_sums_, is_scalar) &&
           all_of(array_sums_, is_sum) && all_of(array_sums_, is_array) &&
           (array_sums_.empty() || !has_subarrays);
  }

  const Program& program_;
  const std::span<const Value> globals_;
  std::map<std::size_t, Step> steps_;
  // The rules set these two, other than by adding to them.
  Variables scalars_;
  Variables arrays_;
  Variables read_;
  Variables carried_;  // They may be used before this record has set them.
  Variables tested_;   // With `in`.
  Variables scalar_sums_;
  Variables array_sums_;
};

}  // namespace

std::optional<SharingPlan> PlanSharing(const Program& program, std::span<const Value> globals) {
  const auto mentions = [&](auto... specials) { return (program.mentions[specials] || ...); };
  if (!program.phases[kMain].is_defined || program.code.size() > kMostInstructions ||
      mentions(kRt, kArgv, kEnviron, kProcinfo) || !globals[kNr].is_number() ||
      !globals[kFnr].is_number())
    return std::nullopt;
  return Planner(program, globals).Plan();
}

bool MayReadAhead(const Program& program) {
  const auto forbids = [](const Instruction& in) {
    using enum Op;
    if (in.op == kPrint || in.op == kPrintf || in.op == kGetline)
      return static_cast<Redirect>(in.mode) != Redirect::kNone;
    return (in.op == kBuiltin && static_cast<Builtin>(in.mode) == Builtin::kSystem) ||
           (in.op == kStop && static_cast<Flow>(in.mode) == Flow::kExit) || in.op == kCallByName;
  };
  return !program.mentions[kArgv] && !program.mentions[kArgc] &&
         std::ranges::none_of(program.code, forbids);
}

}  // namespace shunt::commands::awk
