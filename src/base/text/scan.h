#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// Searching and counting, many bytes at a time.

namespace shunt {

// Counts the bytes that are `byte` once `set_bits` are set in them.
std::size_t CountByte(std::string_view text, char byte, char set_bits = 0);

// As text.rfind(byte).
std::size_t FindLastByte(std::string_view text, char byte);

// Finds a string by first comparing two of its rarest bytes.
class Finder {
 public:
  // `fold` ignores the case of ASCII letters.
  explicit Finder(std::string needle, bool fold = false);

  // As text.find(needle, from).
  std::size_t Find(std::string_view text, std::size_t from = 0) const;
  // The first place where any of them, none empty, is found.
  static std::size_t FindAny(std::span<const Finder> finders, std::string_view text,
                             std::size_t from);
  std::size_t size() const { return needle_.size(); }

 private:
  struct Probe {
    std::size_t offset = 0;
    char byte = 0;
    char case_bit = 0;  // Set in the text's byte before comparing.
  };

  struct Probes {
    // A bit for each of the next starts at which both agree.
    template <typename Lanes>
    std::uint32_t At(const char* start) const;

    Probe first;
    Probe second;
  };

  Probe ProbeAt(std::size_t offset) const;
  bool MatchesAt(const char* start) const;
  bool MatchesAt(std::string_view text, std::size_t at) const;

  std::string needle_;
  bool fold_;
  Probes probes_;
};

// Whether `size` bytes are the same but for the case of ASCII letters. `lower` has no capitals.
bool EqualsFolded(const char* text, const char* lower, std::size_t size);

constexpr char FoldAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

}  // namespace shunt
