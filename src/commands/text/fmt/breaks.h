#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace shunt::commands::filling {

struct Word {
  explicit Word(std::string_view spelling);
  std::int64_t size() const { return std::ssize(text); }

  std::string text;
  std::int64_t space = 0;  // The columns that follow it, unless it ends a line.
  bool has_period;         // Or a question or exclamation mark, perhaps within quotes.
  bool ends_sentence = false;

  // The best layout of the rest of the paragraph, if a line starts with this word.
  std::int64_t cost = 0;
  std::int64_t line_length = 0;
  std::size_t next_line = 0;  // The index of its first word.
};

struct Shape {
  std::int64_t width = 0;
  std::int64_t goal = 0;
  std::int64_t first_indent = 0;
  std::int64_t other_indent = 0;
  std::int64_t previous_length = 0;  // Of the line before, if part of the paragraph is printed.
};

// Finds the cheapest line breaks. The costs are those of GNU's fmt, so that the breaks are too.
void ChooseBreaks(std::span<Word> words, const Shape& shape);

// After that, a cheap and late break up to which an overlong paragraph can be printed.
std::size_t ChooseCut(std::span<const Word> words);

}  // namespace shunt::commands::filling
