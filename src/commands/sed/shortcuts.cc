// Passing over lines that a script leaves alone, and sharing the others out among the cores.
#include <algorithm>

#include "base/text/scan.h"
#include "commands/sed/executor.h"

namespace shunt::commands::sed {
namespace {

using Kind = Address::Kind;

// It selects no line after the one returned.
std::optional<std::uint64_t> LastNumberOf(const Statement& statement) {
  if (statement.first.kind != Kind::kLine ||
      (statement.last.kind != Kind::kNone && statement.last.kind != Kind::kLine))
    return std::nullopt;
  return std::max(statement.first.number, statement.last.number);
}

// Whether it looks at nothing but the current line, and writes only to the output.
bool ActsOnLineAlone(const Statement& statement) {
  const Substitution& substitution = statement.substitution;
  if (statement.name == 's')
    return substitution.regex && !substitution.evaluates && statement.text.empty();
  return std::string_view("{}:btTacidDpPyzl").contains(statement.name);
}

bool UsesLastRegex(const Statement& statement) {
  const auto is_empty = [](const Address& one) { return one.kind == Kind::kRegex && !one.regex; };
  return is_empty(statement.first) || is_empty(statement.last) ||
         (statement.name == 's' && !statement.substitution.regex);
}

}  // namespace

std::uint64_t Executor::FindLastLineInOrder() const {
  if (settings_.unbuffered) return UINT64_MAX;
  std::uint64_t last = 0;
  for (const Statement& statement : script_.statements) {
    const std::optional<std::uint64_t> number = LastNumberOf(statement);
    last = std::max(last, number.value_or(0));
    if (number && !statement.negated) continue;
    const bool needs_no_order =
        number || (statement.last.kind == Kind::kNone &&
                   (statement.first.kind == Kind::kNone || statement.first.regex));
    if (!needs_no_order || !ActsOnLineAlone(statement)) return UINT64_MAX;
  }
  return last;
}

bool Executor::MaySkipLines() const {
  return !settings_.unbuffered && std::ranges::none_of(script_.statements, UsesLastRegex);
}

std::optional<Executor::Idleness> Executor::FindIdleness() const {
  if (!may_skip_lines_ || !appendices_.empty()) return std::nullopt;
  Idleness idle;
  for (std::size_t at = 0; at < script_.statements.size();) {
    const Statement& statement = script_.statements[at];
    const Address& first = statement.first;
    const Range::State state = ranges_[at].state;
    const Expression& guard =
        first.kind == Kind::kNone ? statement.substitution.regex : first.regex;
    if (statement.negated || state == Range::State::kOpen) return std::nullopt;
    if (guard && idle.guard_count < idle.guards.size()) {
      idle.guards[idle.guard_count++] = &*guard;
    } else if (first.kind == Kind::kLast) {
      idle.spares_last_line = true;
    } else if (first.kind == Kind::kLine && first.number > line_number_) {
      idle.most_lines = std::min(idle.most_lines, first.number - line_number_ - 1);
    } else if (first.kind != Kind::kLine ||
               (statement.last.kind != Kind::kNone && state != Range::State::kClosed)) {
      return std::nullopt;
    }
    at = statement.name == '{' ? statement.target : at + 1;
  }
  return idle;
}

// The whole lines at the start of `bytes` that no statement can select. It counts them as read.
std::string_view Executor::PassIdleLines(const Idleness& idle, std::string_view bytes) {
  const char delimiter = settings_.delimiter;
  if (idle.spares_last_line && !bytes.empty()) bytes.remove_suffix(1);
  // A rare expression must not be sought far beyond a frequent one, time and again.
  constexpr std::size_t kLeastSought = 4 << 10;
  if (idle.guard_count > 1) bytes = bytes.substr(0, std::max(kLeastSought, 4 * last_skip_));
  bytes = bytes.substr(0, std::min<std::uint64_t>(idle.most_lines, bytes.size()));
  bytes = bytes.substr(0, FindLastByte(bytes, delimiter) + 1);
  for (const Regex* guard : std::span(idle.guards).first(idle.guard_count)) {
    if (bytes.empty()) break;
    if (const std::optional<RegexSpan> line = guard->FindLine(bytes, 0, delimiter))
      bytes = bytes.substr(0, line->begin);
  }
  line_number_ += CountByte(bytes, delimiter);
  PutOffSkipping(bytes.size());
  return bytes;
}

// Looking for the next line that matters pays while that skips several.
void Executor::PutOffSkipping(std::size_t skipped) {
  constexpr std::size_t kLeastSkip = 128;
  constexpr std::uint64_t kLongestPause = 256;
  last_skip_ = skipped;
  pause_ = skipped >= kLeastSkip ? 0 : std::min(kLongestPause, 2 * pause_ + 1);
  skips_at_ = line_number_ + pause_ / 2;
}

void Executor::SkipIdleLines() {
  while (line_number_ >= skips_at_) {
    const std::optional<Idleness> idle = FindIdleness();
    if (!idle) return PutOffSkipping(0);
    const bool only_counts = idle->guard_count == 0;
    if (!only_counts && MayShare()) return;
    if (only_counts && settings_.quiet && !idle->spares_last_line) {
      if (idle->most_lines == UINT64_MAX) input_->SkipLocalFile();
      const std::uint64_t skipped = input_->SkipManyLines(idle->most_lines);
      line_number_ += skipped;
      if (skipped > 0) continue;
    }
    const std::string_view lines = PassIdleLines(*idle, input_->Peek());
    if (lines.empty()) return;
    const Chunk taken = input_->Take(lines.size());
    constexpr std::size_t kLeastForwarded = 32 << 10;
    if (!settings_.quiet)
      lines.size() < kLeastForwarded ? out_->Resume().Write(lines) : out_->Resume().Forward(taken);
    if (!only_counts) return;
  }
}

void Executor::ShareRestOfFile() {
  shares_at_ = line_number_ + kLinesBeforeSharing;
  if (!appendices_.empty()) WriteAppendices();
  if (out_->owes_delimiter() || input_->AtEnd()) return;
  Output& real = out_->Resume();
  input_->TransformFile(real, [&](std::string_view lines, Output& out) {
    LineWriter held(out, settings_.delimiter);
    Executor executor(script_, settings_, files_, bytes_);
    executor.line_number_ = line_number_;
    executor.RunOnLines(lines, &out == &real ? *out_ : held);
  });
}

void Executor::RunOnLines(std::string_view lines, LineWriter& out) {
  out_ = &out;
  ranges_.resize(script_.statements.size(), {Range::State::kClosed});
  const std::optional<Idleness> idle = FindIdleness();
  while (true) {
    if (idle && line_number_ >= skips_at_) {
      const std::string_view skipped = PassIdleLines(*idle, lines);
      if (!settings_.quiet && !skipped.empty()) out.Resume().Write(skipped);
      lines.remove_prefix(skipped.size());
    }
    if (lines.empty()) return;
    const std::size_t end = lines.find(settings_.delimiter);
    pattern_.text = lines.substr(0, end);
    pattern_.terminated = end != std::string_view::npos;
    lines.remove_prefix(pattern_.terminated ? end + 1 : lines.size());
    replaced_ = false;
    ++line_number_;
    if (RunCycle() == Flow::kEndCycle && !settings_.quiet) Print();
    if (!appendices_.empty()) WriteAppendices();
  }
}

}  // namespace shunt::commands::sed
