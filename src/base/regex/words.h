#pragma once

#include <string_view>

#include "base/regex/tree.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

// Whether the character on one side of a position is part of a word, as `edge` sees it.

namespace shunt::regex {

// For \b and its like, glibc takes a byte that is not UTF-8 for Latin-1. grep -w does not.
inline bool ReadsLatin1(Edge edge, const RegexOptions& options) {
  return !options.unicode_rules && edge != Edge::kNoWordBefore && edge != Edge::kNoWordAfter;
}

// Apart from the underscore.
inline CharClass WordClass(const RegexOptions& options) {
  return options.unicode_rules ? CharClass::kUnicodeWord : CharClass::kAlnum;
}

inline bool IsWordAt(std::string_view text, std::size_t at, Edge edge,
                     const RegexOptions& options) {
  if (at == text.size()) return false;
  if (IsAlnum(text[at]) || text[at] == '_') return true;
  if (options.bytes || static_cast<unsigned char>(text[at]) < 0x80) return false;
  const Rune rune = DecodeRune(text.substr(at));
  return (rune.valid || ReadsLatin1(edge, options)) && IsInClass(rune.code, WordClass(options));
}

inline bool IsWordBefore(std::string_view text, std::size_t at, Edge edge,
                         const RegexOptions& options) {
  if (at == 0) return false;
  std::size_t start = at - 1;
  while (start > 0 && at - start < 4 && IsContinuation(text[start])) --start;
  const bool is_whole = start + DecodeRune(text.substr(start)).size == at;
  return IsWordAt(text, is_whole ? start : at - 1, edge, options);
}

}  // namespace shunt::regex
