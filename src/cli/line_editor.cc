#include "cli/line_editor.h"

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace shunt::cli {
namespace {

constexpr int kHistorySize = 1000;

constexpr std::pair<const char*, const char*> kKeys[] = {
    {"^C", "shunt-interrupt"},     {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"}, {"\033[1;5C", "em-next-word"},
    {"\033[1;5D", "ed-prev-word"}, {"\033[3~", "ed-delete-next-char"},
};

}  // namespace

LineEditor::LineEditor() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libedit decodes keys by the locale.
  HistEvent event;
  history_ = history_init();
  history(history_, &event, H_SETSIZE, kHistorySize);
  history(history_, &event, H_SETUNIQUE, 1);
  if (const char* const home = std::getenv("HOME")) {
    history_file_ = std::string(home) + "/.shunt_history";
    history(history_, &event, H_LOAD, history_file_.c_str());
  }

  editor_ = el_init("shunt", stdin, stderr, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_PROMPT, &Prompt);
  el_set(editor_, EL_HIST, history, history_);
  // While a line is edited, Ctrl-C is a key and no signal.
  el_set(editor_, EL_SETTY, "-d", "-isig", nullptr);
  // The narrow form of this call leaks both strings.
  el_wset(editor_, EL_ADDFN, L"shunt-interrupt", L"Drop the line", &Interrupt);
  for (const auto& [key, function] : kKeys) el_set(editor_, EL_BIND, key, function, nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

LineEditor::Event LineEditor::Read(std::string prompt, std::string& text) {
  prompt_ = std::move(prompt);
  el_resize(editor_);
  // Else the prompt shows while keys are still echoed, and Ctrl-C is still a signal.
  el_set(editor_, EL_PREP_TERM, 1);
  int count = 0;
  const char* const line = el_gets(editor_, &count);
  if (std::exchange(interrupted_, false)) return Event::kInterrupt;
  if (line == nullptr || count <= 0) return Event::kEnd;
  text += line;
  return Event::kLine;
}

void LineEditor::Remember(const std::string& command) {
  HistEvent event;
  history(history_, &event, H_ENTER, command.c_str());
  if (!history_file_.empty()) history(history_, &event, H_SAVE, history_file_.c_str());
}

LineEditor& LineEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::Prompt(EditLine* editor) { return Of(editor).prompt_.data(); }

unsigned char LineEditor::Interrupt(EditLine* editor, wint_t /*key*/) {
  Of(editor).interrupted_ = true;
  return CC_EOF;
}

}  // namespace shunt::cli
