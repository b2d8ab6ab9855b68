#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "commands/grep/rg/args.h"
#include "commands/grep/searcher.h"

namespace shunt::commands::rg {

// A line, or under -U a run of lines with all their newlines. Spans are offsets into the text.
struct Record : FoundLine {
  std::span<const RegexSpan> matches;
  std::string_view ending = "\n";  // Empty at the end of a file that has none, and for a run.
  std::span<const std::string> replacements;  // For JSON, which shows them beside the matches.
  bool is_run = false;
};

struct Tally {
  std::uint64_t lines = 0;
  std::uint64_t matches = 0;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> first_nul;
  bool spans_lines = false;
  bool withheld = false;  // Something matched that was not printed, because the file is binary.
};

// The sums over some files.
struct Stats {
  void Add(const Tally& tally, std::uint64_t printed_bytes) {
    ++files;
    matching_files += tally.lines > 0 ? 1 : 0;
    bytes += tally.bytes;
    printed += printed_bytes;
    lines += tally.lines;
    matches += tally.matches;
  }

  Clock::time_point start = Clock::now();
  std::uint64_t files = 0;
  std::uint64_t matching_files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t printed = 0;
  std::uint64_t lines = 0;
  std::uint64_t matches = 0;
};

class Printer {
 public:
  virtual ~Printer() = default;

  virtual void StartFile(std::string_view name, bool shows_name) = 0;
  virtual void Print(const Record& record) = 0;
  virtual void EndFile(const Tally& tally) = 0;
  virtual void Finish() {}
};

std::unique_ptr<Printer> MakeTextPrinter(Output& out, const Args& args);
// As the text printer, followed by the lines of --stats.
std::unique_ptr<Printer> MakeStatsPrinter(Output& out, const Args& args);
std::unique_ptr<Printer> MakeJsonPrinter(Output& out);

}  // namespace shunt::commands::rg
