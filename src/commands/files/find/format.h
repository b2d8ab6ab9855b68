#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/files/find/search.h"
#include "toolkit/conversion.h"

namespace shunt::commands::find {

// The format of -printf.
class Format {
 public:
  // Warns of what it does not know, which then stands for itself.
  Format(Context& ctx, std::string_view text);

  void Print(Search& search, Output& out) const;

 private:
  // Plain text, and then a directive unless `letter` is NUL.
  struct Piece {
    std::string text;
    Conversion conversion;
    char letter = '\0';
    char time_letter = '\0';
  };

  void TakeEscape(Context& ctx, std::string_view& rest);
  void TakeDirective(Context& ctx, std::string_view& rest);

  std::vector<Piece> pieces_{1};
};

// The line of -ls.
void PrintLong(Search& search, Output& out);

}  // namespace shunt::commands::find
