#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/sed/script.h"

namespace shunt::commands::sed {

// Fills in the pieces from the right side of `s`.
void ParseReplacement(std::string_view text, Substitution& substitution);

// Fills in the byte table of `y`, if it can have one.
void MakeByteTable(Statement& statement, bool byte_locale);

// Carries out `s` and `y`, and keeps its buffers from one line to the next.
class Editor {
 public:
  explicit Editor(bool byte_locale) : byte_locale_(byte_locale) {}

  // Returns whether anything was replaced.
  bool Substitute(const Substitution& substitution, const FlaggedRegex& regex, std::string& text);
  void Translate(const Statement& statement, std::string& text);

 private:
  bool SearchParts(const Regex& regex, std::string_view text, std::size_t from);
  bool Search(const Substitution& substitution, const FlaggedRegex& regex, std::string_view text,
              std::size_t from);
  void AppendReplacement(const Substitution& substitution, std::string_view text);
  void AppendCased(std::string_view text, char first_case, char rest_case);
  std::size_t CharacterSize(std::string_view text) const;

  const bool byte_locale_;
  RegexSpan part_;  // Between NULs, where the search has got to.
  std::vector<RegexSpan> groups_ = std::vector<RegexSpan>(1);
  std::string result_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::sed
