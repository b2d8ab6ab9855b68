#include "commands/sed/executor.h"

#include <algorithm>
#include <utility>

#include "base/huge_pages.h"
#include "toolkit/inputs.h"

namespace shunt::commands::sed {
namespace {

using Kind = Address::Kind;

bool IsLineZero(const Address& address) {
  return address.kind == Kind::kLine && address.number == 0;
}

bool Finds(const FlaggedRegex& regex, std::string_view text) {
  if (!regex.is_per_part) return regex.Contains(text);
  return regex.FindLine(text, 0, '\0') ||
         ((text.empty() || text.ends_with('\0')) && regex.Contains(""));
}

std::string Visible(char byte) {
  const std::size_t named = std::string_view("\\\a\b\f\n\r\t\v").find(byte);
  if (named != std::string_view::npos) return {'\\', "\\abfnrtv"[named]};
  if (byte >= ' ' && byte <= '~') return {byte};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
}

}  // namespace

Executor::Executor(Context& ctx, const Script& script, const Settings& settings, SideFiles& files)
    : Executor(script, settings, files, UsesByteLocale(ctx.env)) {}

Executor::Executor(const Script& script, const Settings& settings, SideFiles& files, bool bytes)
    : script_(script),
      settings_(settings),
      files_(files),
      bytes_(bytes),
      last_line_in_order_(FindLastLineInOrder()),
      may_skip_lines_(MaySkipLines()),
      editor_(bytes) {}

std::optional<int> Executor::Run(Input& input, LineWriter& out) {
  input_ = &input;
  out_ = &out;
  line_number_ = skips_at_ = 0;
  shares_at_ = kLinesBeforeSharing;
  hold_.text.clear();
  files_.Rewind();
  ranges_.clear();
  for (const Statement& statement : script_.statements) {
    ranges_.push_back({IsLineZero(statement.first) ? Range::State::kOpen : Range::State::kWaiting});
  }
  while (ReadLine(false)) {
    const Flow flow = RunCycle();
    if (flow == Flow::kQuit) return quit_status_;
    if (flow == Flow::kEndCycle && !settings_.quiet) Print();
    if (line_number_ >= skips_at_) SkipIdleLines();
    if (MayShare()) ShareRestOfFile();
  }
  return std::nullopt;
}

bool Executor::ReadLine(bool appends) {
  if (!appendices_.empty()) WriteAppendices();
  if (settings_.unbuffered) {
    out_->Flush();
    files_.Flush();
  }
  const std::optional<std::string_view> line = input_->NextLine();
  if (!line) return false;
  if (appends) {
    Join(pattern_, *line, !input_->missing_delimiter());
  } else {
    ReserveIfLong(pattern_.text, line->size());
    pattern_.text = *line;
    pattern_.terminated = !input_->missing_delimiter();
  }
  replaced_ = false;
  ++line_number_;
  return true;
}

Executor::Flow Executor::RunCycle() {
  const std::span<const Statement> statements = script_.statements;
  if (line_number_ % 16 == 0 || statements.size() > 64) CheckBudget();
  for (std::size_t next = 0; next < statements.size();) {
    const std::size_t current = next++;
    const Statement& statement = statements[current];
    const bool selected =
        statement.first.kind == Kind::kNone || Selects(statement, ranges_[current]);
    if (selected == statement.negated) {
      if (statement.name == '{') next = statement.target;
      continue;
    }
    if (const Flow flow = Execute(statement, next); flow != Flow::kGoOn) return flow;
    if (next <= current) CheckBudget();
  }
  return Flow::kEndCycle;
}

const FlaggedRegex& Executor::Use(const Expression& expression) {
  if (expression) last_regex_ = &*expression;
  if (last_regex_ == nullptr) Die("-e expression #1, char 0: no previous regular expression");
  return *last_regex_;
}

bool Executor::Matches(const Address& address) {
  switch (address.kind) {
    case Kind::kLine: return line_number_ == std::max<std::uint64_t>(address.number, 1);
    case Kind::kEvery:
      return line_number_ >= address.number && (line_number_ - address.number) % address.step == 0;
    case Kind::kLast: return input_->IsAtLastLine();
    case Kind::kRegex: return Finds(Use(address.regex), pattern_.text);
    default: return true;
  }
}

// A numbered first line still opens the range if the script never saw that line, but only once.
bool Executor::OpensRange(const Statement& statement, Range& range) {
  const Address& first = statement.first;
  const bool opens = first.kind == Kind::kLine
                         ? range.state == Range::State::kWaiting && line_number_ >= first.number
                         : Matches(first);
  if (!opens) return false;
  range.state = Range::State::kOpen;
  const std::uint64_t step = statement.last.step;
  switch (statement.last.kind) {
    case Kind::kFollowing: range.last_line = line_number_ + step; break;
    case Kind::kToMultiple:
      range.last_line = line_number_ + (step == 0 ? 0 : step - line_number_ % step);
      break;
    default: range.last_line = statement.last.number;
  }
  return true;
}

bool Executor::Selects(const Statement& statement, Range& range) {
  const Address& last = statement.last;
  if (last.kind == Kind::kNone) return Matches(statement.first);
  const bool starts = range.state != Range::State::kOpen;
  if (starts && !OpensRange(statement, range)) return false;
  if (starts && last.kind == Kind::kRegex) return true;
  const bool counted =
      last.kind == Kind::kLine || last.kind == Kind::kFollowing || last.kind == Kind::kToMultiple;
  if (counted ? line_number_ >= range.last_line : Matches(last))
    range.state = Range::State::kClosed;
  if (last.kind != Kind::kLine || line_number_ <= range.last_line) return true;
  return starts && (statement.first.kind != Kind::kLine || Matches(statement.first));
}

Executor::Flow Executor::Execute(const Statement& statement, std::size_t& next) {
  switch (statement.name) {
    case 'b': next = statement.target; break;
    case 't':
    case 'T':
      if (std::exchange(replaced_, false) == (statement.name == 't')) next = statement.target;
      break;
    case 'c':
      if (ranges_[next - 1].state != Range::State::kOpen) WriteText(statement.text);
      return Flow::kDelete;
    case 'd': return Flow::kDelete;
    case 'D':
      if (!pattern_.text.contains(settings_.delimiter)) return Flow::kDelete;
      pattern_.text.erase(0, pattern_.text.find(settings_.delimiter) + 1);
      next = 0;
      break;
    case 'n':
    case 'N': return ReadAhead(statement.name == 'N');
    case 'q':
      if (!settings_.quiet) Print();
      WriteAppendices();
      [[fallthrough]];
    case 'Q':
      quit_status_ = static_cast<int>(statement.number.value_or(0) & 0xFF);
      return Flow::kQuit;
    case 's': Substitute(statement); break;
    default: ExecuteSimple(statement);
  }
  return Flow::kGoOn;
}

Executor::Flow Executor::ReadAhead(bool appends) {
  if (input_->IsAtLastLine()) return Flow::kEndCycle;
  if (!appends && !settings_.quiet) Print();
  ReadLine(appends);
  return Flow::kGoOn;
}

void Executor::ExecuteSimple(const Statement& statement) {
  const std::string_view text = pattern_.text;
  const auto first_line = [&] { return text.substr(0, text.find(settings_.delimiter)); };
  const auto first_terminated = [&] {
    return pattern_.terminated || text.contains(settings_.delimiter);
  };
  switch (statement.name) {
    case '=': out_->WriteLine(std::to_string(line_number_)); break;
    case 'a': Append(statement.text, false); break;
    case 'e':
      if (statement.text.empty()) return EvaluatePatternSpace();
      out_->Resume().Write(files_.Evaluate(statement.text));
      break;
    case 'F': out_->WriteLine(input_->name()); break;
    case 'g': pattern_ = hold_; break;
    case 'G': Join(pattern_, hold_.text, hold_.terminated); break;
    case 'h': hold_ = pattern_; break;
    case 'H': Join(hold_, text, pattern_.terminated); break;
    case 'i': WriteText(statement.text); break;
    case 'l': WriteUnambiguously(statement.number.value_or(settings_.line_length)); break;
    case 'p': Print(); break;
    case 'P': out_->WriteLine(first_line(), first_terminated()); break;
    case 'r':
      if (IsLineZero(statement.first) && statement.last.kind == Kind::kNone) {
        return files_.Copy(statement.text, out_->Resume());
      }
      return Append(statement.text, true);
    case 'R':
      if (std::optional<std::string> line = files_.ReadLine(statement.text))
        Append(std::move(*line), false);
      break;
    case 'w': files_.WriteLine(statement.text, text, pattern_.terminated); break;
    case 'W': files_.WriteLine(statement.text, first_line(), first_terminated()); break;
    case 'x': std::swap(pattern_, hold_); break;
    case 'y': editor_.Translate(statement, pattern_.text); break;
    case 'z': pattern_.text.clear(); break;
    default: break;
  }
}

void Executor::Substitute(const Statement& statement) {
  const Substitution& substitution = statement.substitution;
  if (!editor_.Substitute(substitution, Use(substitution.regex), pattern_.text)) return;
  replaced_ = true;
  if (substitution.prints_before_evaluating) Print();
  if (substitution.evaluates) EvaluatePatternSpace();
  if (substitution.prints) Print();
  if (!statement.text.empty()) files_.WriteLine(statement.text, pattern_.text, pattern_.terminated);
}

void Executor::EvaluatePatternSpace() {
  pattern_.text = files_.Evaluate(pattern_.text);
  if (pattern_.text.ends_with(settings_.delimiter)) pattern_.text.pop_back();
}

void Executor::Join(Space& to, std::string_view text, bool terminated) {
  spaces_charge_.Set(pattern_.text.size() + hold_.text.size() + text.size() + 1);
  to.text += settings_.delimiter;
  to.text += text;
  to.terminated = terminated;
}

void Executor::Append(std::string text, bool is_file) {
  appendices_charge_.Add(text.size() + sizeof(Appendix));
  appendices_.push_back({std::move(text), is_file});
}

void Executor::WriteAppendices() {
  Output& out = out_->Resume();
  for (const Appendix& appendix : appendices_) {
    if (appendix.is_file) {
      files_.Copy(appendix.text, out);
    } else {
      out.Write(appendix.text);
    }
  }
  appendices_.clear();
  appendices_charge_.Set(0);
}

void Executor::WriteText(std::string_view text) {
  if (!text.empty()) out_->WriteLine(text.substr(0, text.size() - 1));
}

void Executor::WriteUnambiguously(std::uint64_t line_length) {
  std::uint64_t width = 0;
  for (const char byte : pattern_.text) {
    const std::string shown = Visible(byte);
    if (line_length > 0 && width + shown.size() >= line_length) {
      out_->WriteLine("\\");
      width = 0;
    }
    out_->Resume().Write(shown);
    width += shown.size();
  }
  out_->WriteLine("$");
}

}  // namespace shunt::commands::sed
