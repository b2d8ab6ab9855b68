#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "commands/files/colors.h"
#include "commands/files/ls/columns.h"
#include "commands/files/ls/listing.h"

namespace shunt::commands::ls {

// Prints entries in the format that the options and the variables ask for.
class Printer {
 public:
  Printer(Context& ctx, const Args& args);

  void PrintHeading(std::string_view directory);
  void PrintTotal(std::span<const Entry> entries);
  // Sets the widths of the fields for the next Print().
  void Measure(std::span<const Entry> entries);
  void Print(std::span<const Entry> entries);

 private:
  struct Widths {
    std::size_t inode = 0;
    std::size_t blocks = 0;
    std::size_t links = 0;
    std::size_t size = 0;
    bool some_quoted = false;  // Then the others are indented to line up.
  };

  void SetTimeStyle(std::string_view style);
  std::string Quote(std::string_view name) const;
  std::string Paint(std::string text, std::string_view color);
  std::string_view Indicator(const FileInfo& info) const;
  std::string SizeField(const Entry& entry) const;
  std::string BlocksField(const Entry& entry) const;
  std::string Prefix(const Entry& entry) const;
  std::string LongFields(const Entry& entry) const;
  std::string LinkSuffix(const Entry& entry);
  Cell MakeCell(const Entry& entry);

  Output& out_;
  const Args& args_;
  Page page_;
  QuotingStyle quoting_ = QuotingStyle::kLiteral;
  SizeFormat file_sizes_;
  SizeFormat block_sizes_;
  TimeZone zone_;
  std::string recent_time_{kRecentTime};
  std::string distant_time_{kDistantTime};
  std::optional<Colors> colors_;

  Widths widths_;
  bool printed_heading_ = false;
  bool printed_color_ = false;
};

}  // namespace shunt::commands::ls
