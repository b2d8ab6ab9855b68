#include "cli/terminal.h"

#include <unistd.h>

#include "cli/host_io.h"
#include "cli/line_editor.h"
#include "cli/reports.h"

namespace shunt::cli {
namespace {

using Event = LineEditor::Event;

// Reads continuation lines until the command is whole.
Event ReadCommand(LineEditor& editor, const std::string& cwd, std::string& text) {
  Event event = editor.Read("shunt:" + Printable(cwd) + "$ ", text);
  while (event == Event::kLine && NeedsMoreInput(text)) event = editor.Read("> ", text);
  if (event != Event::kLine) WriteAll(STDERR_FILENO, event == Event::kEnd ? "\n" : "^C\n");
  // What was left unfinished runs, for the syntax error that says so.
  return event == Event::kEnd && !text.empty() ? Event::kLine : event;
}

// A session outlives `exit`, so leaving is the terminal's own decision.
bool AsksToLeave(std::string_view line) {
  line.remove_prefix(line.find_first_not_of(" \t\n"));
  return line.substr(0, line.find_first_of(" \t;")) == "exit";
}

}  // namespace

int RunTerminal(LineRunner& runner) {
  LineEditor editor;
  int status = 0;
  while (!runner.output_failed()) {
    std::string text;
    const Event event = ReadCommand(editor, runner.session().cwd(), text);
    if (event == Event::kEnd) break;
    if (event == Event::kInterrupt || !HasCommand(text)) continue;
    const std::string line(WithoutFinalNewline(text));
    editor.Remember(line);
    status = runner.Run(line, {.input_fd = STDIN_FILENO});
    if (AsksToLeave(line)) break;
  }
  return status;
}

}  // namespace shunt::cli
