#pragma once

#include <histedit.h>

#include <string>

namespace shunt::cli {

// Reads lines from the terminal, with editing and a history that is kept in ~/.shunt_history.
class LineEditor {
 public:
  enum class Event { kLine, kInterrupt, kEnd };

  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // For kLine, appends the line and its newline to `text`.
  Event Read(std::string prompt, std::string& text);
  void Remember(const std::string& command);

 private:
  static LineEditor& Of(EditLine* editor);
  static char* Prompt(EditLine* editor);
  static unsigned char Interrupt(EditLine* editor, wint_t key);

  EditLine* editor_;
  History* history_;
  std::string history_file_;
  std::string prompt_;
  bool interrupted_ = false;
};

}  // namespace shunt::cli
