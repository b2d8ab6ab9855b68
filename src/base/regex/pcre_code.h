#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/regex/char_set.h"

// Compiling with PCRE2.

namespace shunt::regex {

template <auto Free>
struct Freeing {
  template <typename T>
  void operator()(T* object) const {
    Free(object);
  }
};
using Code = std::unique_ptr<pcre2_code, Freeing<pcre2_code_free>>;
using MatchData = std::unique_ptr<pcre2_match_data, Freeing<pcre2_match_data_free>>;

inline PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string ErrorText(int code);

enum class Callouts : std::uint8_t {
  kAsWritten,
  // So that the time between two is that of one pass over the text, and of the match limit's steps.
  kBeforeScans,
  kEverywhere,
};

// Throws SyntaxError.
Code CompileCode(std::string_view pattern, const RegexOptions& options, std::uint32_t flags = 0,
                 Callouts callouts = Callouts::kAsWritten);

// What PCRE2 takes `item` for, which stands for one character: [a-f], \d or \p{Greek}.
CharSet SetOfItem(std::string_view item, const RegexOptions& options);

}  // namespace shunt::regex
