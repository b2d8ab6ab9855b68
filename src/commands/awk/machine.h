#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text/text.h"
#include "commands/awk/array.h"
#include "commands/awk/program.h"
#include "commands/awk/random.h"
#include "commands/awk/record.h"
#include "commands/awk/redirections.h"
#include "commands/awk/sharing_plan.h"
#include "commands/awk/tally.h"
#include "commands/sed/replacement_file.h"
#include "toolkit/context.h"

namespace shunt::commands::awk {

inline constexpr std::string_view kDefaultTimeFormat = "%a %b %e %H:%M:%S %Z %Y";

struct Settings {
  std::vector<std::string> assignments;  // NAME=VALUE, made before BEGIN.
  bool in_place = false;
  bool sandbox = false;
  bool bytes = false;
  bool csv = false;
  bool reads_ahead = false;
};

// Whether an operand sets a variable, and so names no file.
bool IsAssignment(std::string_view operand);
// The value, if it sets the suffix of the backups that editing in place keeps.
std::optional<std::string_view> BackupSuffixIn(std::string_view assignment);

// No rule acts on a record unless it matches a pattern, or `bypass` is true, as within a range.
struct Guard {
  std::vector<Operand> patterns;
  Operand bypass = kNoOperand;
  Routine rest;  // What is left to do for a record that matches.
};
std::optional<Guard> FindGuard(const Program& program);

// One run of a program.
class Machine {
 public:
  Machine(Context& ctx, const Program& program, const Settings& settings);
  // Returns the exit status.
  int Run(std::span<const std::string> operands);

 private:
  using Arguments = std::span<Value* const>;
  using Kind = Value::Kind;

  // Leaves code that was entered from within an instruction.
  struct ExitRequest {};
  struct Frame {
    Vector<Value> slots;
    const Routine* routine = nullptr;
    const Instruction* call = nullptr;  // Null if the machine itself made the call.
  };
  enum class Criterion : std::uint8_t {
    kKeyText,
    kKeyNumber,
    kValueText,
    kValueNumber,
    kValueType
  };
  struct Element {
    Value key;
    Value value;
  };

  // ---- machine.cc: variables, regular expressions and messages.
  void SetUpVariables(std::span<const std::string> operands);
  void RunRules();
  void CloseAfterFailure();
  Environment CurrentEnvironment();
  void SetText(Special variable, std::string_view text, Kind kind = Kind::kString);
  Array& ArrayOf(Special variable);
  void AssignFromCommandLine(std::string_view assignment);
  void OnSpecialChanged(Special variable);
  void UpdateFieldSplitter();
  void UpdateRecordSeparator();
  Splitter SplitterFor(const Value& separator);
  // The result lasts until the next call.
  const Regex& RegexOf(const Value& pattern) {
    const std::size_t slot = pattern.has_text() ? pattern.string().regex_slot : 0;
    if (slot == 0) return ComputedRegex(pattern);
    std::optional<Regex>& known = constant_regexes_[2 * slot + ignore_case_];
    return known ? *known : known.emplace(CompileRegex(pattern.text(), ignore_case_));
  }
  const Regex& ComputedRegex(const Value& pattern);
  RegexOptions RegexOptionsFor(bool ignore_case) const {
    return {.syntax = RegexSyntax::kAwk, .ignore_case = ignore_case, .bytes = settings_.bytes};
  }
  Regex CompileRegex(std::string_view pattern, bool ignore_case);
  const Regex* GuardRegex();  // Null if a pattern is not valid.
  std::string Whereabouts();
  void Warn(std::string_view message);

  // ---- execute.cc
  Value& At(Operand operand) { return (IsLocal(operand) ? slots_ : globals_.data())[operand / 2]; }
  Arguments Gather(const Instruction& instruction);
  std::string_view NameOf(Operand operand) const;
  Array& ArrayAt(Operand operand);
  Array& Subarray(Value& element, const Array& parent);
  Key KeyOf(const Value& subscript);
  Value& ElementAt(Operand array, Operand subscript);
  std::size_t FieldIndex(Operand operand);
  void SetFieldCount(const Value& count);
  int CompareTexts(std::string_view left, std::string_view right) const;
  template <typename Relation>
  bool Holds(const Instruction& instruction);
  std::string_view Concatenate(const Instruction& instruction);
  void AppendTo(Value& target, std::string_view tail);
  void Print(const Instruction& instruction);

  const Routine& FunctionNamed(std::string_view name) const;
  const Instruction* Enter(const Routine& routine, Arguments arguments, const Instruction* call);
  const Instruction* EnterFunction(const Instruction& call);
  const Instruction* Return(const Value& result);
  void Leave();
  Flow Stop(const Instruction& instruction, std::size_t base);
  Flow Execute(const Routine& routine, Arguments arguments = {});
  Flow RunPhase(Phase phase);

  // ---- input.cc
  void CountRecords(double count) {
    for (const Special total : {kNr, kFnr})
      globals_[total].SetNumber(globals_[total].ToNumber() + count);
  }
  // Counts and drops the first whole lines, as far as the rules would pass them over, but never the
  // last, which END may look at. Gives the part of the rules that the next line needs.
  const Routine& SkipUnmatched(std::string_view& bytes, char delimiter);
  Flow RunOnLinesAtHand();
  std::optional<std::string_view> NextMainRecord();
  std::optional<std::string_view> Read(RecordReader& reader);
  bool OpenNextFile();
  bool OpenFile(const std::string& name);
  void StartEditing(const std::string& name);
  void EndFile();
  void FinishEditing();
  double Getline(const Instruction& instruction);

  // ---- sharing.cc
  struct Findings;
  void ShareIfDue();
  std::unique_ptr<Machine> MakeHelper(const SharingPlan& plan) const;
  void RunOnLines(std::string_view lines, char delimiter);
  std::unique_ptr<Findings> Help(const SharingPlan& plan, std::string_view lines, char delimiter);
  void TakeOver(Findings& findings);
  void ShareRestOfFile(const SharingPlan& plan);

  // ---- builtins.cc
  void CallBuiltin(const Instruction& instruction);
  double CallNumeric(Builtin builtin, Arguments arguments);
  Array& ArrayArgument(Builtin builtin, Arguments arguments, std::size_t index);
  double Close(Arguments arguments);
  double Flush(Arguments arguments);
  double Seed(Arguments arguments);
  double MakeTime(Arguments arguments);
  std::string FormatTime(Arguments arguments);

  // ---- string_builtins.cc
  std::size_t Length(const Value& value);
  std::string_view Substring(Arguments arguments);
  std::size_t Index(Arguments arguments);
  std::string_view ChangeCase(const Value& value, bool upper);
  double Match(Arguments arguments);
  void StoreGroups(Array& array, std::string_view text);
  std::size_t Split(Builtin builtin, Arguments arguments);
  // These leave the new text in `text_`. `which` counts from 1, and 0 means every match.
  std::size_t Substitute(Arguments arguments, const Value& target, std::size_t which, bool general);
  std::string_view GeneralSubstitute(Arguments arguments);

  // ---- sorting.cc
  void StartLoop(Array& array, Value& keys);
  void SpellOut(Value& key);
  bool NextKey(Value& keys, Value& key);
  std::size_t Sort(Builtin builtin, Arguments arguments);
  Vector<Element> SortedElements(Array& array, std::string_view order);
  int CompareBy(Criterion criterion, const Element& left, const Element& right);
  int CompareByFunction(const Routine& function, const Element& left, const Element& right);

  Context& ctx_;
  const Program& program_;
  const Settings& settings_;
  Heap heap_;
  Formatter formatter_;
  Buffer text_{heap_};  // What an instruction is putting together.

  Vector<Value> globals_{heap_};
  const std::optional<Guard> guard_ = FindGuard(program_);
  // SkipUnmatched() pauses for ever more lines while most of them match.
  int skip_pause_ = 0;
  int skip_pause_left_ = 0;
  Vector<Frame> frames_{heap_};  // The first `depth_` are in use.
  std::size_t depth_ = 0;
  Value* slots_ = nullptr;
  std::vector<Value*> arguments_;
  Value returned_;
  const Instruction* running_ = nullptr;
  unsigned jumps_ = 0;
  Phase phase_ = kBegin;
  int status_ = 0;
  bool is_helper_ = false;
  Tally* tally_ = nullptr;  // For a helper.
  double lines_before_sharing_ = 0;

  bool ignore_case_ = false;
  std::vector<std::optional<Regex>> constant_regexes_;
  std::array<std::optional<Expected<Regex>>, 2> guard_regexes_;  // By `ignore_case_`.
  std::unordered_map<std::string, Regex, StringHash, std::equal_to<>> computed_regexes_;
  std::vector<RegexSpan> groups_;
  Fields pieces_{heap_};
  std::int64_t seed_ = 1;
  std::unique_ptr<Random> random_;

  Record record_{heap_, formatter_};
  Special field_rule_ = kFs;  // Whichever of FS, FPAT and FIELDWIDTHS was set last.
  RecordSeparator record_separator_;
  Redirections redirections_;
  std::unique_ptr<RecordReader> input_;
  std::int32_t next_argument_ = 1;
  bool has_read_file_ = false;
  std::optional<sed::ReplacementFile> draft_;
  std::string backup_suffix_;
  Output* out_ = &ctx_.out;
};

}  // namespace shunt::commands::awk
