// while, until, for and select.
#include "base/io/reader.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/loop_words.h"
#include "shell/run/run.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"

namespace shunt::shell {
namespace {

// Takes this loop's share of a break or continue, and says whether the loop ends.
inline bool LeavesLoop(Shell& shell) {
  CheckBudget();
  const Flow flow = shell.flow;
  if (flow == Flow::kNext) return shell.options.noexec;
  if (flow != Flow::kBreak && flow != Flow::kContinue) return true;
  if (--shell.flow_levels > 0) return true;
  shell.flow = Flow::kNext;
  return flow == Flow::kBreak;
}

// The status of a loop that has ended. That of exit or return wins over the body's last.
int LoopStatus(const Shell& shell, int body_status) {
  return shell.flow == Flow::kNext ? body_status : shell.status;
}

// Runs the DEBUG trap and traces the loop's first line. False if the turn is to be skipped.
inline bool AnnounceTurn(Shell& shell, const syntax::For& loop, int* skip_status = nullptr) {
  const bool goes_on = Announce(shell, loop, skip_status);
  if (shell.options.xtrace) TraceHeading(shell, loop);
  return goes_on && shell.flow == Flow::kNext;
}

[[gnu::noinline]] bool AssignField(Shell& shell, const syntax::Name& name,
                                   const LoopWords::Field& field) {
  return field.number ? SetLoopVariable(shell, name, Decimal(*field.number).view())
                      : SetLoopVariable(shell, name, field.text);
}

bool SetToField(Shell& shell, const syntax::Name& name, const LoopWords::Field& field) {
  Text* const text = FindWritableText(shell, name);
  if (text == nullptr) return AssignField(shell, name, field);
  field.number ? text->SetNumber(*field.number) : text->Set(field.text);
  return true;
}

int RunEach(Shell& shell, const syntax::For& loop) {
  LoopWords words(shell, loop.words);
  const Override depth(shell.loop_depth, shell.loop_depth + 1);
  int status = 0;
  for (LoopWords::Field field; words.Next(field);) {
    if (AnnounceTurn(shell, loop, &status)) {
      if (!SetToField(shell, loop.variable, field)) {
        if (shell.options.posix) throw ShellError{ShellError::Reach::kShell};
        return 1;
      }
      status = Execute(shell, *loop.body);
    }
    if (LeavesLoop(shell)) break;
  }
  return LoopStatus(shell, status);
}

// In columns that fill the terminal's width, padded with tabs where they fit.
std::string Menu(Shell& shell, std::span<const std::string> choices) {
  constexpr size_t kTabStop = 8;
  const auto digits = [](size_t number) { return std::to_string(number).size(); };
  size_t column_width = 0;
  for (const std::string& each : choices) column_width = std::max(column_width, DisplayWidth(each));
  column_width += digits(choices.size()) + 4;
  const size_t width =
      ParseInteger<uint16_t>(GetVariable(shell, "COLUMNS").value_or("")).value_or(80);
  const size_t columns = std::max<size_t>(width / column_width, 1);
  const size_t rows =
      columns >= choices.size() ? choices.size() : (choices.size() - 1) / columns + 1;
  std::string menu;
  for (size_t row = 0; row < rows; ++row) {
    size_t position = 0;
    for (size_t i = row; i < choices.size(); i += rows) {
      for (const size_t start = i / rows * column_width; position < start;) {
        const bool fits_tab = start / kTabStop > position / kTabStop;
        menu += fits_tab ? '\t' : ' ';
        position += fits_tab ? kTabStop - position % kTabStop : 1;
      }
      const size_t number_width = digits(i == row ? rows : choices.size());
      menu += fmt::format("{:>{}}) {}", i + 1, number_width, choices[i]);
      position += number_width + 2 + DisplayWidth(choices[i]);
    }
    menu += '\n';
  }
  return menu;
}

// Shows the prompt, after the menu if asked, and reads a line. None at the end of the input.
std::optional<std::string> Ask(Shell& shell, std::span<const std::string> choices, bool show_menu) {
  if (show_menu) WriteError(shell, Menu(shell, choices));
  WriteError(shell, GetVariable(shell, "PS3").value_or("#? "));
  try {
    Reader in(shell.fds[0]);
    const std::optional<std::string_view> line = in.NextLine();
    if (line && !in.missing_delimiter()) return std::string(*line);
    shell.fds[1].Write("\n");
  } catch (const StreamError& error) {
    Warn(shell, "select: {}", error.Message());
  }
  return std::nullopt;
}

int RunSelect(Shell& shell, const syntax::For& loop) {
  std::vector<std::string> choices;
  ExpandWords(shell, loop.words, choices);
  const MemoryCharge charge = ChargeFor(choices);
  const Override depth(shell.loop_depth, shell.loop_depth + 1);
  if (!AnnounceTurn(shell, loop)) return LoopStatus(shell, 0);
  int status = 0;
  bool show_menu = true;
  while (!choices.empty() && !LeavesLoop(shell)) {
    const std::optional<std::string> reply = Ask(shell, choices, show_menu);
    if (!reply || !SetVariable(shell, "REPLY", *reply)) return 1;
    show_menu = reply->empty();
    if (show_menu) continue;
    const size_t number = ParseInteger<size_t>(TrimSpace(*reply)).value_or(0);
    const bool is_choice = number >= 1 && number <= choices.size();
    if (!SetVariable(shell, loop.variable, is_choice ? choices[number - 1] : "")) return 1;
    status = Execute(shell, *loop.body);
  }
  return LoopStatus(shell, status);
}

// One of the three clauses of for (( )). One that is left out counts as 1.
std::optional<int64_t> EvaluateClause(Shell& shell, const syntax::ArithmeticFor& loop,
                                      const syntax::Arithmetic* clause) {
  if (clause != nullptr && shell.traps.armed[kDebugTrap]) {
    // The trap sees the clause alone, and keeps it as text.
    Announce(shell, syntax::ArithmeticCommand{
                        {.kind = syntax::CommandKind::kArithmetic, .line = loop.line}, clause});
  } else {
    Announce(shell, loop);
  }
  if (shell.flow != Flow::kNext) return 0;
  return clause == nullptr ? 1 : EvaluateTraced(shell, *clause);
}

}  // namespace

int RunWhile(Shell& shell, const syntax::While& loop) {
  const Override depth(shell.loop_depth, shell.loop_depth + 1);
  int status = 0;
  do {
    const bool holds = (ExecuteTested(shell, *loop.condition) == 0) != loop.until;
    if (shell.flow != Flow::kNext) continue;
    if (!holds) break;
    status = Execute(shell, *loop.body);
  } while (!LeavesLoop(shell));
  return LoopStatus(shell, status);
}

int RunFor(Shell& shell, const syntax::For& loop) {
  shell.line = loop.line;
  if (!syntax::IsName(loop.variable.text)) {
    Warn(shell, "`{}': not a valid identifier", loop.variable.text);
    if (shell.options.posix) shell.flow = Flow::kExit;
    return shell.options.posix ? 2 : 1;
  }
  return loop.select ? RunSelect(shell, loop) : RunEach(shell, loop);
}

int RunArithmeticFor(Shell& shell, const syntax::ArithmeticFor& loop) {
  const Override depth(shell.loop_depth, shell.loop_depth + 1);
  if (!EvaluateClause(shell, loop, loop.start)) return 1;
  int status = 0;
  while (true) {
    const std::optional<int64_t> condition = EvaluateClause(shell, loop, loop.condition);
    if (!condition) return 1;
    if (*condition != 0) status = Execute(shell, *loop.body);
    if (LeavesLoop(shell) || *condition == 0) break;
    if (!EvaluateClause(shell, loop, loop.step)) return 1;
  }
  return LoopStatus(shell, status);
}

}  // namespace shunt::shell
