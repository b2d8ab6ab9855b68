#pragma once

#include <array>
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
  // Until a line comes that this describes, the script does nothing.
  struct Idleness {
    std::uint64_t most_lines = UINT64_MAX;
    bool spares_last_line = false;
    std::array<const Regex*, 4> guards{};  // A line must match one.
    std::size_t guard_count = 0;
  };
  enum class Flow : std::uint8_t { kGoOn, kEndCycle, kDelete, kQuit };

  static constexpr std::uint64_t kLinesBeforeSharing = 256;

  Executor(const Script& script, const Settings& settings, SideFiles& files, bool bytes);

  // ---- These are in shortcuts.cc.

  // After that line, the script treats each alone, and so can run on several cores.
  std::uint64_t FindLastLineInOrder() const;
  bool MayShare() const { return line_number_ >= shares_at_ && line_number_ > last_line_in_order_; }
  void ShareRestOfFile();
  void RunOnLines(std::string_view lines, LineWriter& out);
  bool MaySkipLines() const;
  std::optional<Idleness> FindIdleness() const;
  std::string_view PassIdleLines(const Idleness& idle, std::string_view bytes);
  void PutOffSkipping(std::size_t skipped);
  void SkipIdleLines();

  // ---- These are in executor.cc.

  bool ReadLine(bool appends);
  Flow RunCycle();
  Flow Execute(const Statement& statement, std::size_t& next);
  void ExecuteSimple(const Statement& statement);
  Flow ReadAhead(bool appends);

  bool Selects(const Statement& statement, Range& range);
  bool OpensRange(const Statement& statement, Range& range);
  bool Matches(const Address& address);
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
  const std::uint64_t last_line_in_order_;
  const bool may_skip_lines_;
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
  std::uint64_t shares_at_ = 0;
  std::uint64_t skips_at_ = 0;
  std::uint64_t pause_ = 0;
  std::size_t last_skip_ = 0;  // In bytes.
  bool replaced_ = false;
  int quit_status_ = 0;
};

}  // namespace shunt::commands::sed
