#include <algorithm>

#include "base/text/scan.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"

namespace shunt::commands::awk {

std::optional<Guard> FindGuard(const Program& program) {
  Guard guard{.rest = program.phases[kMain]};
  if (!guard.rest.is_defined) return std::nullopt;
  const Instruction& first = program.code[guard.rest.entry];
  // Skipping records would change those three.
  const bool has_bypass = first.op == Op::kJumpIfTrue && first.mode == 1 &&
                          first.a != GlobalOperand(kNr) && first.a != GlobalOperand(kFnr) &&
                          first.a != GlobalOperand(kRt);
  if (has_bypass) guard.bypass = program.code[guard.rest.entry++].a;
  auto at = guard.rest.entry;
  do {
    const Instruction& test = program.code[at];
    if (test.op != Op::kJumpIfMatch || test.mode != 0 || test.a != kNoOperand || test.d <= at)
      return std::nullopt;
    guard.patterns.push_back(test.b);
    at = test.d;
  } while (at != guard.rest.end - 1);
  if (guard.patterns.size() == 1) ++guard.rest.entry;
  return guard;
}

const Regex* Machine::GuardRegex() {
  if (guard_->patterns.size() == 1) return &RegexOf(At(guard_->patterns.front()));
  std::optional<Expected<Regex>>& any = guard_regexes_[ignore_case_ ? 1 : 0];
  if (!any) {
    std::vector<std::string> texts;
    for (const Operand pattern : guard_->patterns) texts.emplace_back(At(pattern).text());
    any = Regex::CompileAny(texts, RegexOptionsFor(ignore_case_));
  }
  return *any ? &**any : nullptr;
}

const Routine& Machine::SkipUnmatched(std::string_view& bytes, char delimiter) {
  constexpr std::size_t kWindow = 64 << 10;
  constexpr int kLongestPause = 255;
  const bool is_bypassed = guard_->bypass != kNoOperand && At(guard_->bypass).IsTrue();
  const Regex* const guard = is_bypassed || skip_pause_left_-- > 0 ? nullptr : GuardRegex();
  if (guard == nullptr) return program_.phases[kMain];
  std::string_view lines = bytes.substr(0, kWindow);
  lines = lines.substr(0, FindLastByte(lines, delimiter) + 1);
  const std::optional<RegexSpan> match = guard->FindLine(lines, 0, delimiter);
  const std::size_t skipped =
      match ? match->begin : FindLastByte(lines.substr(0, lines.size() - 1), delimiter) + 1;
  if (skipped > 0)
    CountRecords(static_cast<double>(CountByte(lines.substr(0, skipped), delimiter)));
  bytes.remove_prefix(skipped);
  skip_pause_ = skip_pause_left_ = skipped > 0 ? 0 : std::min(2 * skip_pause_ + 1, kLongestPause);
  return match ? guard_->rest : program_.phases[kMain];
}

// The usual case of the main loop. Any rule may change what makes it that.
Flow Machine::RunOnLinesAtHand() {
  const Routine& rules = program_.phases[kMain];
  const Phase outer = std::exchange(phase_, kMain);
  Flow flow = Flow::kDone;
  CheckBudget();
  // A file in memory is at hand all at once.
  constexpr int kMostLines = 1024;
  for (int count = 0; count < kMostLines && flow <= Flow::kNext; ++count) {
    if (!input_ || input_->holds_text() || !record_separator_.is_byte()) break;
    Reader& in = input_->reader();
    if (in.is_drained()) break;
    std::string_view bytes = in.Peek();
    const Routine& needed = guard_ ? SkipUnmatched(bytes, record_separator_.byte) : rules;
    const std::size_t end = bytes.find(record_separator_.byte);
    if (end == std::string_view::npos) break;
    record_.Load({bytes.data(), end});
    in.Consume(in.Peek().size() - bytes.size() + end + 1);
    CountRecords(1);
    if (rules.is_defined) flow = Execute(needed);
  }
  phase_ = outer;
  return flow;
}

std::optional<std::string_view> Machine::NextMainRecord() {
  while (input_ || OpenNextFile()) {
    if (const std::optional<std::string_view> text = Read(*input_)) {
      CountRecords(1);
      return text;
    }
    EndFile();
  }
  return std::nullopt;
}

std::optional<std::string_view> Machine::Read(RecordReader& reader) {
  const std::optional<std::string_view> text = reader.Next(record_separator_);
  if (text && program_.mentions[kRt]) SetText(kRt, reader.terminator());
  return text;
}

bool Machine::OpenNextFile() {
  while (next_argument_ < INT32_MAX && next_argument_ < globals_[kArgc].ToNumber()) {
    CheckBudget();
    const std::int32_t index = next_argument_++;
    const Value* const argument = ArrayOf(kArgv).Find(Key::Of(index));
    const std::string operand(argument != nullptr ? formatter_.Text(*argument) : "");
    if (operand.empty()) continue;
    globals_[kArgind].SetNumber(index);
    if (IsAssignment(operand)) {
      AssignFromCommandLine(operand);
    } else if (OpenFile(operand)) {
      return true;
    }
  }
  return !has_read_file_ && OpenFile("-");
}

bool Machine::OpenFile(const std::string& name) {
  if (settings_.sandbox && name != "-" && std::ranges::count(ctx_.process.argv, name) == 0) {
    Fatal("cannot add a new file ({}) to ARGV in sandbox mode", name);
  }
  has_read_file_ = true;
  Expected<std::unique_ptr<RecordReader>> reader =
      redirections_.OpenFile(name, settings_.reads_ahead);
  SetText(kFilename, name);
  SetText(kErrno, reader ? "" : reader.error().Message());
  globals_[kFnr].SetNumber(0);
  lines_before_sharing_ = 0;
  if (reader && settings_.in_place) StartEditing(name);
  if (program_.phases[kBeginFile].is_defined) record_.Load("");
  const Flow flow = RunPhase(kBeginFile);
  if (flow == Flow::kExit) throw ExitRequest{};
  if (reader) {
    input_ = std::move(*reader);
    if (flow == Flow::kNextFile) EndFile();
  } else if (flow != Flow::kNextFile && reader.error().code == EISDIR) {
    Warn(fmt::format("command line argument `{}' is a directory: skipped", name));
  } else if (flow != Flow::kNextFile) {
    Fatal("cannot open file `{}' for reading: {}", name, reader.error().Message());
  }
  return input_ != nullptr;
}

void Machine::StartEditing(const std::string& name) {
  const Expected<FileInfo> info = name == "-" ? Fail(EINVAL) : ctx_.files.Stat(name);
  if (!info || !info->is_regular()) {
    return Warn(
        fmt::format("inplace::begin: disabling in-place editing for invalid FILENAME `{}'", name));
  }
  out_ = &draft_.emplace(ctx_.files, name, info->mode).out();
}

void Machine::EndFile() {
  input_.reset();
  if (RunPhase(kEndFile) == Flow::kExit) throw ExitRequest{};
  FinishEditing();
}

void Machine::FinishEditing() {
  if (!draft_) return;
  for (std::size_t index = 0; index < program_.globals.size(); ++index) {
    if (BackupSuffixIn(program_.globals[index] + "="))
      backup_suffix_ = formatter_.Text(globals_[index]);
  }
  out_ = &ctx_.out;
  draft_->Commit(backup_suffix_);
  draft_.reset();
}

double Machine::Getline(const Instruction& instruction) {
  const auto how = static_cast<Redirect>(instruction.mode);
  const auto fail = [this](const Error& error) {
    SetText(kErrno, error.Message());
    return -1;
  };
  std::optional<std::string_view> text;
  if (how == Redirect::kNone) {
    if (phase_ == kBeginFile || phase_ == kEndFile) {
      Fatal("non-redirected `getline' invalid inside `{}' rule", kPhaseNames[phase_]);
    }
    text = NextMainRecord();
  } else {
    const Expected<RecordReader*> reader =
        redirections_.Input(how, formatter_.Text(At(instruction.c)));
    if (!reader) return fail(reader.error());
    try {
      text = Read(**reader);
    } catch (const StreamError& failure) {
      return fail(failure.error);
    }
  }
  if (!text) return 0;
  if (instruction.b == kNoOperand) {
    record_.Load(*text);
  } else {
    At(instruction.b).SetText(heap_, *text, Kind::kInput);
  }
  return 1;
}

}  // namespace shunt::commands::awk
