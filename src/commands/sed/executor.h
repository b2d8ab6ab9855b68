#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/sed/side_files.h"
#include "commands/sed/substitute.h"

namespace shunt::commands::sed {

struct Settings {
  bool quiet = false;
  bool unbuffered = false;
  char delimiter = '\n';
  std::uint64_t line_length = 70;
};

class Executor {
 public:
  Executor(Context& ctx, const Script& script, const Settings& settings, SideFiles& files);

  // Runs the script on each line, counting from 1. Returns the status of a q or Q.
  std::optional<int> Run(Input& input, LineWriter& out);

 private:
  struct Space {
    std::string text;
    bool terminated = true;
  };
  struct Range {
    enum class State : std::uint8_t { kWaiting, kOpen, kClosed };

    State state = State::kWaiting;
    std::uint64_t last_line = 0;
  };
  // Text, or the name of a file, to be output before the next line is read.
  struct Appendix {
    std::string text;
    bool is_file;
  };
  enum class Flow : std::uint8_t { kGoOn, kEndCycle, kDelete, kQuit };

  Executor(const Script& script, const Settings& settings, SideFiles& files, bool bytes);

  // For a script that treats each line alone, and so can run on several cores.
  void ShareRestOfFile();
  void RunOnLines(std::string_view lines, LineWriter& out);

  bool ReadLine(bool appends);
  Flow RunCycle();
  Flow Execute(const Statement& statement, std::size_t& next);
  void ExecuteSimple(const Statement& statement);
  Flow ReadAhead(bool appends);

  bool Selects(const Statement& statement, Range& range);
  bool OpensRange(const Statement& statement, Range& range);
  bool Matches(const Address& address);
  std::uint64_t CountIdleLines() const;
  const FlaggedRegex& Use(const Expression& expression);

  void Substitute(const Statement& statement);
  void EvaluatePatternSpace();
  void Join(Space& to, std::string_view text, bool terminated);
  void Append(std::string text, bool is_file);
  void WriteAppendices();
  void WriteText(std::string_view text);
  void WriteUnambiguously(std::uint64_t line_length);
  void Print() { out_->WriteLine(pattern_.text, pattern_.terminated); }

  const Script& script_;
  const Settings settings_;
  SideFiles& files_;
  const bool bytes_;
  const bool treats_lines_alone_;
  Editor editor_;
  Input* input_ = nullptr;
  LineWriter* out_ = nullptr;

  Space pattern_;
  Space hold_;
  MemoryCharge spaces_charge_;
  std::vector<Range> ranges_;
  std::vector<Appendix> appendices_;
  MemoryCharge appendices_charge_;
  const FlaggedRegex* last_regex_ = nullptr;
  std::uint64_t line_number_ = 0;
  bool replaced_ = false;
  int quit_status_ = 0;
};

}  // namespace shunt::commands::sed
