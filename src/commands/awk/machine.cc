#include "commands/awk/machine.h"

#include <algorithm>

#include "commands/awk/fatal.h"

namespace shunt::commands::awk {
namespace {

Value::Kind KindOf(Constant::Kind kind) {
  return kind == Constant::Kind::kRegex ? Value::Kind::kRegex : Value::Kind::kString;
}

}  // namespace

std::optional<std::string_view> BackupSuffixIn(std::string_view assignment) {
  for (const std::string_view name : {"inplace::suffix=", "INPLACE_SUFFIX="}) {
    if (assignment.starts_with(name)) return assignment.substr(name.size());
  }
  return std::nullopt;
}

bool IsAssignment(std::string_view operand) {
  const std::size_t equals = operand.find('=');
  return equals != operand.npos &&
         (IsIdentifier(operand.substr(0, equals)) || BackupSuffixIn(operand));
}

Machine::Machine(Context& ctx, const Program& program, const Settings& settings)
    : ctx_(ctx),
      program_(program),
      settings_(settings),
      formatter_(heap_, settings.bytes),
      redirections_(ctx, out_, heap_, settings.sandbox, [this] { return CurrentEnvironment(); }) {
  globals_.reserve(program.globals.size() + program.constants.size());
  globals_.resize(program.globals.size());
  std::uint16_t slots = 0;
  for (const Constant& constant : program.constants) {
    Value& value = globals_.emplace_back(constant.number);
    if (constant.kind == Constant::Kind::kUnassigned) value.Reset(Kind::kUnassigned);
    if (constant.kind < Constant::Kind::kString) continue;
    value.SetText(heap_, constant.text, KindOf(constant.kind));
    if (slots < UINT16_MAX) value.string().regex_slot = ++slots;
  }
  constant_regexes_.resize(2 * (slots + 1));
}

int Machine::Run(std::span<const std::string> operands) {
  try {
    SetUpVariables(operands);
    RunRules();
    running_ = nullptr;
    redirections_.CloseAll();
    return status_;
  } catch (const FatalError& error) {
    const std::string message = Whereabouts() + "fatal: " + error.message;
    CloseAfterFailure();
    throw CommandError{message, kFatalStatus};
  } catch (const StreamError&) {
    CloseAfterFailure();
    throw;
  } catch (const BrokenPipe&) {
    CloseAfterFailure();
    throw;
  }
}

// Files and commands still get what was printed to them.
void Machine::CloseAfterFailure() {
  while (true) {
    try {
      return redirections_.CloseAll();
    } catch (const FatalError& error) {
      ctx_.Warn("{}", error.message);
    }
  }
}

// What the program has made of ENVIRON.
Environment Machine::CurrentEnvironment() {
  if (!program_.mentions[kEnviron]) return ctx_.env;
  Array& array = ArrayOf(kEnviron);
  std::vector<Environment::Variable> variables;
  MemoryCharge charge;
  for (const Value& name : array.Keys()) {
    const std::string_view value = formatter_.Text(*array.Find(KeyOf(name)));
    charge.Add(value.size());
    variables.emplace_back(formatter_.Text(name), value);
  }
  return Environment(std::move(variables), std::string(ctx_.env.SearchPath()));
}

void Machine::RunRules() {
  const bool reads_input = std::any_of(program_.phases.begin() + kBeginFile, program_.phases.end(),
                                       [](const Routine& rules) { return rules.is_defined; });
  try {
    Flow flow = RunPhase(kBegin);
    while (reads_input && flow != Flow::kExit) {
      ShareIfDue();
      const std::optional<std::string_view> text = NextMainRecord();
      if (!text) break;
      record_.Load(*text);
      flow = RunPhase(kMain);
      if (flow <= Flow::kNext && !settings_.csv && !program_.mentions[kRt])
        flow = RunOnLinesAtHand();
      if (flow == Flow::kNextFile && input_) EndFile();
    }
  } catch (const ExitRequest&) {
    while (depth_ > 0) Leave();
  }
  FinishEditing();
  input_.reset();
  next_argument_ = INT32_MAX;
  has_read_file_ = true;
  try {
    RunPhase(kEnd);
  } catch (const ExitRequest&) {
    while (depth_ > 0) Leave();
  }
}

void Machine::SetUpVariables(std::span<const std::string> operands) {
  for (const Special count : {kIgnoreCase, kNr, kFnr, kRstart, kRlength, kArgind}) {
    globals_[count].SetNumber(0);
  }
  for (const Special empty : {kFieldWidths, kFilename, kRt, kErrno}) SetText(empty, "");
  for (const Special blank : {kFs, kOfs}) SetText(blank, " ");
  for (const Special newline : {kRs, kOrs}) SetText(newline, "\n");
  for (const Special format : {kConvFmt, kOfmt}) SetText(format, Formatter::kDefaultFormat);
  SetText(kFpat, "[^[:space:]]+");
  SetText(kSubsep, "\034");

  Array& arguments = ArrayOf(kArgv);
  arguments.At(Key::Of(0)).SetText(heap_, ctx_.name);
  std::int32_t count = 1;
  for (const std::string& operand : operands) {
    arguments.At(Key::Of(count++)).SetText(heap_, operand, Kind::kInput);
  }
  globals_[kArgc].SetNumber(count);
  if (program_.mentions[kEnviron]) {
    Array& environment = ArrayOf(kEnviron);
    for (const auto& [name, value] : ctx_.env.variables()) {
      environment.At(Key::Of(name)).SetText(heap_, value, Kind::kInput);
    }
  }
  if (settings_.csv) {
    UpdateRecordSeparator();
    UpdateFieldSplitter();
  }
  if (program_.mentions[kProcinfo]) {
    Array& information = ArrayOf(kProcinfo);
    information.At(Key::Of("FS")).SetText(heap_, "FS");
    if (settings_.csv) information.At(Key::Of("CSV")).SetText(heap_, "1", Kind::kInput);
    information.At(Key::Of("platform")).SetText(heap_, "posix");
    information.At(Key::Of("strftime")).SetText(heap_, kDefaultTimeFormat);
    information.At(Key::Of("version")).SetText(heap_, "5.2.1");
  }
  for (const std::string& assignment : settings_.assignments) AssignFromCommandLine(assignment);
}

void Machine::SetText(Special variable, std::string_view text, Kind kind) {
  globals_[variable].SetText(heap_, text, kind);
}

Array& Machine::ArrayOf(Special variable) { return ArrayAt(GlobalOperand(variable)); }

void Machine::AssignFromCommandLine(std::string_view assignment) {
  const std::string_view name = assignment.substr(0, assignment.find('='));
  if (!IsAssignment(assignment)) Fatal("`{}' is not a legal variable name", name);
  if (IsReserved(name)) Fatal("cannot use gawk builtin `{}' as variable name", name);
  if (const auto suffix = BackupSuffixIn(assignment)) backup_suffix_ = *suffix;
  const std::string text =
      Unescape(assignment.substr(name.size() + 1),
               [this](const std::string& message) { ctx_.Warn("{}", message); });
  const std::size_t index = std::ranges::find(program_.globals, name) - program_.globals.begin();
  if (index == program_.globals.size()) return;
  Value& variable = globals_[index];
  variable.RequireScalar();
  if (text.size() > 2 && text.starts_with("@/") && text.ends_with('/')) {
    variable.SetText(heap_, std::string_view(text).substr(2, text.size() - 3), Kind::kRegex);
  } else {
    variable.SetText(heap_, text, Kind::kInput);
  }
  if (index <= kOfs) OnSpecialChanged(static_cast<Special>(index));
}

void Machine::OnSpecialChanged(Special variable) {
  const Value& value = globals_[variable];
  switch (variable) {
    case kNf: return SetFieldCount(value);
    case kConvFmt: formatter_.conversion_format = formatter_.Text(value); return;
    case kOfmt: formatter_.output_format = formatter_.Text(value); return;
    case kOfs: return record_.SetSeparator(formatter_.Text(value));
    case kIgnoreCase:
      ignore_case_ = value.IsTrue();
      computed_regexes_.clear();
      [[fallthrough]];
    case kRs: UpdateRecordSeparator(); break;
    default:
      field_rule_ = variable;
      if (program_.mentions[kProcinfo]) {
        ArrayOf(kProcinfo).At(Key::Of("FS")).SetText(heap_, kSpecialNames[variable]);
      }
  }
  UpdateFieldSplitter();
}

void Machine::UpdateFieldSplitter() {
  if (settings_.csv) return record_.SetSplitter({Splitter::Mode::kCsv});
  const Value& rule = globals_[field_rule_];
  if (field_rule_ == kFieldWidths) {
    return record_.SetSplitter(Splitter::ByWidths(formatter_.Text(rule), settings_.bytes));
  }
  if (field_rule_ == kFpat) {
    return record_.SetSplitter({Splitter::Mode::kContent, 0, settings_.bytes, RegexOf(rule)});
  }
  Splitter splitter = SplitterFor(rule);
  if (record_separator_.paragraphs && splitter.mode == Splitter::Mode::kByte) {
    std::string either = "\n|";
    AppendRegexEscaped(either, {&splitter.byte, 1});
    splitter = {.mode = Splitter::Mode::kSeparator, .regex = CompileRegex(either, false)};
  }
  record_.SetSplitter(std::move(splitter));
}

void Machine::UpdateRecordSeparator() {
  record_separator_.csv = settings_.csv;
  if (settings_.csv) return;
  const std::string_view text = formatter_.Text(globals_[kRs]);
  if (text.empty()) {
    record_separator_ = {.paragraphs = true};
  } else if (text.size() == 1 && globals_[kRs].kind() != Kind::kRegex) {
    record_separator_ = {text.front()};
  } else {
    record_separator_ = {.regex = RegexOf(globals_[kRs])};
  }
}

Splitter Machine::SplitterFor(const Value& separator) {
  const std::string_view text = formatter_.Text(separator);
  if (text.empty()) return {.mode = Splitter::Mode::kCharacters, .bytes = settings_.bytes};
  if (text.size() > 1 || separator.kind() == Kind::kRegex) {
    return {.mode = Splitter::Mode::kSeparator, .regex = RegexOf(separator)};
  }
  return {text == " " ? Splitter::Mode::kBlanks : Splitter::Mode::kByte, text.front()};
}

const Regex& Machine::ComputedRegex(const Value& pattern) {
  const std::string_view text = formatter_.Text(pattern);
  if (const auto known = computed_regexes_.find(text); known != computed_regexes_.end()) {
    return known->second;
  }
  constexpr std::size_t kMostRemembered = 512;
  constexpr std::size_t kLongPattern = 4096;
  if (computed_regexes_.size() >= (text.size() > kLongPattern ? 4 : kMostRemembered)) {
    computed_regexes_.clear();
  }
  return computed_regexes_.emplace(text, CompileRegex(text, ignore_case_)).first->second;
}

Regex Machine::CompileRegex(std::string_view pattern, bool ignore_case) {
  auto regex = Regex::Compile(pattern, RegexOptionsFor(ignore_case));
  if (!regex) Fatal("invalid regexp: {}: /{}/", regex.error().message, pattern);
  return std::move(*regex);
}

std::string Machine::Whereabouts() {
  std::string place;
  if (running_ != nullptr) {
    place = program_.positions[running_ - program_.code.data()].Describe() + ": ";
  }
  const Value& line = globals_[kFnr];
  if (line.is_number() && line.number() > 0 && globals_[kFilename].has_text()) {
    place +=
        fmt::format("(FILENAME={} FNR={}) ", globals_[kFilename].text(), formatter_.Text(line));
  }
  return place;
}

void Machine::Warn(std::string_view message) {
  if (is_helper_) Fatal("{}", message);
  ctx_.Warn("{}warning: {}", Whereabouts(), message);
}

}  // namespace shunt::commands::awk
