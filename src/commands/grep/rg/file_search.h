#pragma once

#include <string>
#include <vector>

#include "commands/grep/rg/expression.h"
#include "commands/grep/rg/printer.h"
#include "commands/grep/rg/runs.h"

namespace shunt::commands::rg {

// Searches one input after another, and hands what it finds to the printer.
class FileSearch final : private SearchClient {
 public:
  FileSearch(const Args& args, Expression expression, Printer& printer);

  // A binary file is left at its first NUL unless it `was_named`. Nothing if that is at its start.
  std::optional<Tally> Search(Reader& in, bool was_named, const BlockScan& start = {});
  BlockScan ScanStart(Reader& in);

 private:
  std::size_t FindLinesOfRun(std::string_view block, std::size_t from,
                             std::vector<RegexSpan>& found) const;
  std::size_t FindLines(std::string_view block, std::size_t from,
                        std::vector<RegexSpan>& found) override;
  bool OnBlock(std::string_view& block, std::uint64_t offset, bool has_nul) override;
  bool OnLine(const FoundLine& found) override;

  void SearchAll(Reader& in, const BlockScan& start);
  void FindMatches(std::string_view text);
  bool IsLateHit(const FoundLine& line) const;
  bool TakeRun(Record& record);
  void Replace(Record& record);
  void ListReplacements(Record& record);
  void Expand(const Record& record, std::size_t previous_end, RegexSpan match,
              std::string& out) const;

  const Args& args_;
  const Expression expression_;
  Printer& printer_;
  const bool prints_records_;
  const bool needs_matches_;
  SearchOptions options_;

  Tally tally_;
  bool leaves_binary_ = false;
  // ripgrep maps a few named files, and holds any under -U. It then looks for a NUL only at the
  // start and in what it prints.
  bool is_mapped_ = false;
  std::uint64_t block_offset_ = 0;
  std::uint64_t end_of_taken_run_ = 0;
  std::vector<RegexSpan> matches_;
  std::string without_nuls_;
  std::string replaced_;
  std::vector<std::string> replacements_;
  MemoryCharge charge_;
  std::optional<Runs> runs_;  // Under -U.
};

}  // namespace shunt::commands::rg
