#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "commands/awk/value.h"
#include "toolkit/conversion.h"

namespace shunt::commands::awk {

// Turns values into text, and knows what a character is.
class Formatter {
 public:
  static constexpr std::string_view kDefaultFormat = "%.6g";

  Formatter(Heap& heap, bool bytes) : heap_(heap), bytes_(bytes) {}

  // The text of a number lasts through the next three calls. Fatal for an array.
  std::string_view Text(const Value& value) {
    return value.has_text() ? value.UseText() : TextOfOther(value);
  }
  void Append(Buffer& out, const Value& value) { AppendWith(out, value, conversion_format); }
  // As print has it.
  void AppendOutput(Buffer& out, const Value& value) { AppendWith(out, value, output_format); }
  void Printf(Buffer& out, std::string_view format, std::span<Value* const> arguments);

  bool bytes() const { return bytes_; }
  // Whether each byte of the value's text is a character.
  bool IsNarrow(const Value& value) const;
  // In characters.
  std::size_t Length(std::string_view text) const;
  // Where the character with this index starts, or the size of `text`.
  std::size_t Offset(std::string_view text, std::size_t index) const;

  std::string conversion_format{kDefaultFormat};
  std::string output_format{kDefaultFormat};

 private:
  void AppendWith(Buffer& out, const Value& value, const std::string& format) {
    if (value.has_text()) return out.Append(value.UseText());
    AppendOther(out, value, format);
  }
  void AppendOther(Buffer& out, const Value& value, std::string_view format);
  std::string_view TextOfOther(const Value& value);
  void Convert(Buffer& out, Conversion conversion, const Value& value);
  void AppendPadded(Buffer& out, const Conversion& conversion, std::string_view text) const;
  void AppendCharacter(Buffer& out, const Conversion& conversion, const Value& value) const;

  Heap& heap_;
  const bool bytes_;
  std::array<Buffer, 4> recent_{Buffer(heap_), Buffer(heap_), Buffer(heap_), Buffer(heap_)};
  std::size_t turn_ = 0;
  bool converting_ = false;  // CONVFMT or OFMT is being applied, and may itself hold a %s.
};

}  // namespace shunt::commands::awk
