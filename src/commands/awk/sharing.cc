// Running the rules on several cores, where each record is treated on its own.
#include <algorithm>

#include "base/io/shared_work.h"
#include "base/text/lines.h"
#include "base/text/scan.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"

namespace shunt::commands::awk {
namespace {

bool IsPure(Builtin builtin) {
  using enum Builtin;
  return std::ranges::count(
             std::array{kAnd,  kAtan2,    kCompl, kCos,    kExp,     kGensub,  kGsub, kIndex,
                        kInt,  kLength,   kLog,   kLshift, kOr,      kRshift,  kSin,  kSprintf,
                        kSqrt, kStrtonum, kSub,   kSubstr, kTolower, kToupper, kXor},
             builtin) > 0;
}

// Whether it changes no more than the record and the temporaries, and prints only to the output.
bool LeavesNoTrace(const Instruction& in) {
  using enum Op;
  if (in.op == kBuiltin)
    return IsPure(static_cast<Builtin>(in.mode)) && IsLocal(in.a) && IsLocal(in.d);
  if (in.op == kPrint || in.op == kPrintf) return static_cast<Redirect>(in.mode) == Redirect::kNone;
  if (in.op == kStop) return static_cast<Flow>(in.mode) <= Flow::kNext;
  const bool gives_value =
      in.op == kMove || (in.op >= kAdd && in.op <= kFieldNumber) || in.op == kFieldCount;
  if (gives_value) return IsLocal(in.a);
  return in.op == kRequireScalar || in.op == kSetField || in.op == kSetFieldCount ||
         (in.op >= kJump && in.op <= kJumpIfMatch);
}

bool ReadsCount(const Program& program, const Instruction& in) {
  using enum Op;
  const auto is_count = [](Operand operand) {
    return operand == GlobalOperand(kNr) || operand == GlobalOperand(kFnr);
  };
  if (in.op == kConcat || in.op == kAppend || (in.op >= kPrint && in.op <= kBuiltin))
    return std::ranges::any_of(std::span(program.lists).subspan(in.b, in.c), is_count);
  return is_count(in.a) || is_count(in.b) || is_count(in.c);
}

}  // namespace

bool TreatsRecordsAlone(const Program& program) {
  const Routine& rules = program.phases[kMain];
  const auto mentions = [&](auto... specials) { return (program.mentions[specials] || ...); };
  if (!rules.is_defined || mentions(kRt, kArgv, kEnviron, kProcinfo)) return false;
  return std::ranges::all_of(
      std::span(program.code).subspan(rules.entry, rules.end - rules.entry),
      [&](const Instruction& in) { return LeavesNoTrace(in) && !ReadsCount(program, in); });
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

bool Machine::CanShare() const {
  const auto is_plain = [](const Value& value) {
    return value.kind() < Kind::kUndecided && !value.is_index();
  };
  return !settings_.csv && !record_separator_.regex && input_ != nullptr && !input_->holds_text() &&
         std::ranges::all_of(std::span(globals_).subspan(kSpecialCount), is_plain) &&
         WorkQueue::IsWorthwhile();
}

std::unique_ptr<Machine> Machine::MakeHelper() const {
  auto helper = std::make_unique<Machine>(ctx_, program_, settings_);
  helper->is_helper_ = true;
  helper->phase_ = kMain;
  for (std::size_t index = 0; index < program_.globals.size(); ++index) {
    const Value& value = globals_[index];
    Value& copy = helper->globals_[index];
    if (value.is_number()) copy.SetNumber(value.number());
    if (value.has_text()) copy.SetText(helper->heap_, value.text(), value.kind());
    if (value.kind() == Kind::kUnassigned) copy.Reset(Kind::kUnassigned);
  }
  for (const Special changed : {kIgnoreCase, kConvFmt, kOfmt, kOfs, field_rule_})
    helper->OnSpecialChanged(changed);
  return helper;
}

void Machine::RunOnLines(std::string_view lines, char delimiter) {
  const Phase outer = std::exchange(phase_, kMain);
  const auto run = [this](std::string_view line, const Routine& rules) {
    CountRecords(1);
    record_.Load(line);
    Execute(rules);
  };
  if (guard_) {
    while (!lines.empty()) {
      const Routine& needed = SkipUnmatched(lines, delimiter);
      const std::string_view line = lines.substr(0, lines.find(delimiter));
      lines.remove_prefix(std::min(line.size() + 1, lines.size()));
      run(line, needed);
    }
  } else {
    ForEachLine(lines, delimiter,
                [&](std::string_view line) { run(line, program_.phases[kMain]); });
  }
  phase_ = outer;
}

// A helper's failure or warning needs the record's number, so this machine does that block again.
void Machine::ShareRestOfFile() {
  if (input_->reader().Peek().empty()) return;
  const char delimiter = record_separator_.byte;
  std::vector<std::unique_ptr<Machine>> helpers(WorkQueue::Workers());
  for (std::unique_ptr<Machine>& helper : helpers) helper = MakeHelper();
  ForEachBlockOfLines(input_->reader(), delimiter, [&](const Chunk& lines) -> WorkQueue::Sequel {
    const auto run_here = [this, lines, delimiter] { RunOnLines(lines.bytes, delimiter); };
    if (!WorkQueue::IsInJob()) return run_here;
    Machine& helper = *helpers[WorkQueue::Rank()];
    auto held = std::make_unique<HeldOutput>();
    helper.out_ = &held->out();
    helper.globals_[kNr].SetNumber(0);
    // END may look at what the rules have made of the last record.
    const std::size_t last =
        FindLastByte(lines.bytes.substr(0, lines.bytes.size() - 1), delimiter) + 1;
    try {
      helper.RunOnLines(lines.bytes.substr(0, last), delimiter);
    } catch (const FatalError&) {
      while (helper.depth_ > 0) helper.Leave();
      return run_here;
    }
    return [this, delimiter, held = std::move(held), count = helper.globals_[kNr].number(),
            rest = std::string(lines.bytes.substr(last))] {
      held->PassTo(*out_);
      CountRecords(count);
      RunOnLines(rest, delimiter);
    };
  });
}

}  // namespace shunt::commands::awk
