// Running the rules on several cores, as a SharingPlan allows.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/io/shared_work.h"
#include "base/text/lines.h"
#include "base/text/scan.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"

namespace shunt::commands::awk {

// What a helper has made of a block.
struct Machine::Findings {
  struct Assignment {
    Operand variable;
    Kind kind;
    double number;
    std::string text;
  };

  HeldOutput held;
  Tally tally;
  std::vector<Assignment> assignments;
  MemoryCharge charge;  // For those.
  double count = 0;
};

void Machine::ShareIfDue() {
  constexpr double kLeastLines = 64;
  const double lines = globals_[kFnr].ToNumber();
  if (lines <= std::max(kLeastLines, lines_before_sharing_) || settings_.csv ||
      !record_separator_.is_byte() || input_ == nullptr || input_->holds_text() ||
      !WorkQueue::IsWorthwhile() || input_->reader().Peek().empty())
    return;
  // A test such as NR > 1000 is decided only later.
  lines_before_sharing_ = 4 * lines;
  if (const std::optional<SharingPlan> plan = PlanSharing(program_, globals_))
    ShareRestOfFile(*plan);
}

std::unique_ptr<Machine> Machine::MakeHelper(const SharingPlan& plan) const {
  auto helper = std::make_unique<Machine>(ctx_, plan.program, settings_);
  helper->is_helper_ = true;
  helper->phase_ = kMain;
  const auto pass = [&](std::size_t index) {
    const Value& value = globals_[index];
    // Nothing changes such an array meanwhile.
    helper->globals_[index] =
        value.has_text() ? Value(helper->heap_, value.text(), value.kind()) : value;
  };
  for (std::size_t special = 0; special < kArgv; ++special) pass(special);
  for (const Operand input : plan.inputs) pass(input / 2);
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

// Null after a failure or a warning. The counts go on from the helper's last block, which is right
// as far as the rules can tell.
std::unique_ptr<Machine::Findings> Machine::Help(const SharingPlan& plan, std::string_view lines,
                                                 char delimiter) {
  auto findings = std::make_unique<Findings>();
  out_ = &findings->held.out();
  tally_ = &findings->tally;
  for (const Operand variable : plan.scratch) At(variable).Reset();
  const double before = globals_[kNr].number();
  try {
    RunOnLines(lines, delimiter);
  } catch (const FatalError&) {
    while (depth_ > 0) Leave();
    return nullptr;
  }
  findings->count = globals_[kNr].number() - before;
  findings->tally.Close();
  for (const Operand variable : plan.scratch) {
    const Value& value = At(variable);
    if (value.kind() == Kind::kUntyped) continue;
    const std::string_view text = value.has_text() ? value.text() : "";
    findings->charge.Add(text.size());
    findings->assignments.emplace_back(variable, value.kind(), value.ToNumber(), std::string(text));
  }
  return findings;
}

void Machine::TakeOver(Findings& findings) {
  findings.held.PassTo(*out_);
  CountRecords(findings.count);
  findings.tally.ForEach([this](Operand variable, const Key* key, std::span<const double> amounts) {
    Value& sum = key != nullptr ? ArrayAt(variable).At(*key) : At(variable);
    sum.SetNumber(std::accumulate(amounts.begin(), amounts.end(), sum.ToNumber()));
  });
  for (const auto& [variable, kind, number, text] : findings.assignments) {
    if (kind == Kind::kNumber) At(variable).SetNumber(number);
    if (kind == Kind::kUnassigned) At(variable).Reset(kind);
    if (kind > Kind::kNumber) At(variable).SetText(heap_, text, kind);
  }
}

// A helper's failure or warning needs the record's number, so this machine does that block again.
void Machine::ShareRestOfFile(const SharingPlan& plan) {
  const char delimiter = record_separator_.byte;
  std::vector<std::unique_ptr<Machine>> helpers(WorkQueue::Workers());
  for (std::unique_ptr<Machine>& helper : helpers) helper = MakeHelper(plan);
  std::atomic<bool> has_failed = false;
  ForEachBlockOfLines(input_->reader(), delimiter, [&](const Chunk& lines) -> WorkQueue::Sequel {
    const auto run_here = [this, lines, delimiter] { RunOnLines(lines.bytes, delimiter); };
    if (!WorkQueue::IsInJob() || has_failed) return run_here;
    // END may look at what the rules have made of the last record.
    const std::size_t last =
        FindLastByte(lines.bytes.substr(0, lines.bytes.size() - 1), delimiter) + 1;
    auto findings = helpers[WorkQueue::Rank()]->Help(plan, lines.bytes.substr(0, last), delimiter);
    if (findings == nullptr) return has_failed = true, run_here;
    return [this, delimiter, findings = std::move(findings),
            rest = std::string(lines.bytes.substr(last))] {
      TakeOver(*findings);
      RunOnLines(rest, delimiter);
    };
  });
}

}  // namespace shunt::commands::awk
