#pragma once

#include "commands/grep/grep_args.h"

namespace shunt::commands::grep {

// Searches one input after another, and prints what the options ask for.
class Printer final : private SearchClient {
 public:
  Printer(Context& ctx, const Args& args, const Regex& regex);

  BlockScan ScanStart(Reader& in) { return commands::ScanStart(in, options_, *this); }
  SearchResult Search(Reader& in, const BlockScan& start, std::string_view name, bool shows_name);
  // What -c, -l and -L print for the last input.
  void PrintSummary(std::uint64_t count);
  // No separator comes before the next group of lines.
  void ForgetGroups() { printed_ = false; }

 private:
  // Parameters of the terminal's "select graphic rendition".
  struct Colors {
    void Read(std::string_view settings);

    std::string selected_match = "01;31";
    std::string context_match = "01;31";
    std::string selected_line;
    std::string context_line;
    std::string name = "35";
    std::string line_number = "32";
    std::string byte_offset = "32";
    std::string separator = "36";
    bool reversed = false;
    bool erases = true;
  };

  std::size_t FindLines(std::string_view block, std::size_t from,
                        std::vector<RegexSpan>& found) override {
    return regex_.FindLines(block, from, args_.delimiter, found);
  }
  bool OnBlock(std::string_view& block, std::uint64_t offset, bool has_nul) override;
  bool OnLine(const FoundLine& line) override;

  void PrintMatches(const FoundLine& line);
  void PrintColored(const FoundLine& line);
  bool PrintHead(const FoundLine& line, RegexSpan part);
  void PrintName(char separator);
  void PrintNumber(std::uint64_t number, const std::string& color, char separator);
  void Paint(std::string_view text, const std::string& color);
  void StartColor(const std::string& color);

  Context& ctx_;
  Output& out_;
  const Args& args_;
  const Regex& regex_;
  SearchOptions options_;
  Colors colors_;
  const bool checks_encoding_;
  bool printed_ = false;

  // Of the current input.
  std::string_view name_;
  bool shows_name_ = false;
  bool flushes_ = false;
  std::size_t number_width_ = 0;
  bool has_nul_ = false;
  bool withheld_ = false;
  std::string without_nuls_;
};

}  // namespace shunt::commands::grep
