#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/regex/regex.h"
#include "commands/awk/heap.h"

namespace shunt::commands::awk {

// The fields of a text, as far as they have been found.
struct Fields {
  struct Span {
    std::string_view In(std::string_view text) const {
      return {text.data() + begin, text.data() + end};
    }

    std::uint32_t begin;
    std::uint32_t end;
  };

  explicit Fields(Heap& heap) : spans(heap) {}
  void Restart() {
    count = next = 0;
    is_complete = false;
  }
  void Add(std::size_t begin, std::size_t end) {
    if (count == spans.size()) spans.resize(2 * count + 16);
    spans[count++] = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }

  Vector<Span> spans;  // The first `count` are in use.
  std::size_t count = 0;
  std::size_t next = 0;  // Where the search goes on.
  bool is_complete = false;
};

// One way to cut text into fields.
struct Splitter {
  enum class Mode : std::uint8_t {
    kBlanks,
    kByte,
    kSeparator,
    kCharacters,
    kContent,
    kWidths,
    kCsv
  };
  struct Column {
    std::size_t skip;
    std::size_t width;
  };

  // From the value of FIELDWIDTHS.
  static Splitter ByWidths(std::string_view widths, bool bytes);

  // Goes on until there are at least `wanted` fields, or no more.
  void Split(std::string_view text, Fields& fields, std::size_t wanted = SIZE_MAX) const;

  Mode mode = Mode::kBlanks;
  char byte = 0;
  bool bytes = false;  // Every byte is a character.
  std::optional<Regex> regex;
  std::vector<Column> columns;
};

// How many fields Mode::kBlanks gives.
std::size_t CountBlankSeparated(std::string_view text);

// What a field of Mode::kCsv stands for. The result may lie in `space`.
std::string_view UnquoteCsv(std::string_view field, std::string& space);

// The leftmost match at or after `from` that is not empty.
std::optional<RegexSpan> FindSeparator(const Regex& regex, std::string_view text, std::size_t from);

}  // namespace shunt::commands::awk
