#include "base/regex/pcre_code.h"

#include <array>
#include <map>

#include "base/regex/perl_words.h"
#include "base/regex/tree.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

// Apart from the other cases of k and s. In doubt, it is false.
bool HoldsOnlyAscii(std::string_view item, const RegexOptions& options) {
  if (!IsAscii(item) || item.contains('^') || (options.unicode_rules && item.contains("[:")))
    return false;
  const std::string_view narrow = options.unicode_rules ? "aefnrt" : "aefnrtdsw";
  for (std::size_t at = 0; (at = item.find('\\', at)) != std::string_view::npos; at += 2) {
    const char letter = item[at + 1];
    const bool is_low_code = letter == 'x' && item.substr(at + 2).find_first_of("01234567") == 0;
    if (IsAlnum(letter) && !narrow.contains(letter) && !is_low_code) return false;
  }
  return true;
}

// Whether PCRE2 may read far for this item within one step of its match limit. In doubt, it is
// true.
bool MayScan(std::string_view item) {
  if (item.ends_with("\\E")) item.remove_suffix(2);
  if (item.empty() || item.size() == DecodeRune(item).size) return false;
  if (item.front() == ')') return item != ")?" && item != ")*?" && item != ")+?";
  if (item.front() == '\\') return item.size() > 2 || IsDigit(item[1]) || item[1] == 'X';
  if (item.front() == '[') return item.back() != ']' || item.contains('#');
  return item.front() != '(' || item.starts_with("(?P=");
}

Code CompileSpelled(std::string_view pattern, std::uint32_t flags) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  Code code(pcre2_compile(Bytes(pattern), pattern.size(), flags, &error, &offset, nullptr));
  if (code == nullptr) throw SyntaxError{ErrorText(error)};
  return code;
}

std::string WithCalloutsBeforeScans(std::string pattern, std::uint32_t flags) {
  using Items =
      std::map<std::size_t, std::size_t, std::greater<>>;  // Their sizes, by their places.
  const auto note = [](pcre2_callout_enumerate_block* item, void* items) {
    static_cast<Items*>(items)->emplace(item->pattern_position, item->next_item_length);
    return 0;
  };
  Items items;
  pcre2_callout_enumerate(CompileSpelled(pattern, flags | PCRE2_AUTO_CALLOUT).get(), note, &items);
  for (const auto& [start, size] : items) {
    if (MayScan(std::string_view(pattern).substr(start, size))) pattern.insert(start, "(?C)");
  }
  return pattern;
}

}  // namespace

std::string ErrorText(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

Code CompileCode(std::string_view pattern, const RegexOptions& options, std::uint32_t flags,
                 Callouts callouts) {
  flags |= PCRE2_NEVER_BACKSLASH_C;
  if (!options.dollar_is_near_end()) flags |= PCRE2_DOLLAR_ENDONLY;
  if (options.ignore_case) flags |= PCRE2_CASELESS;
  if (options.newlines == RegexNewlines::kMultiline) flags |= PCRE2_MULTILINE;
  // A line follows the last newline.
  if (options.is_open_ended || options.is_ripgreps_own) flags |= PCRE2_ALT_CIRCUMFLEX;
  if (!options.bytes) flags |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
  if (!options.bytes && options.unicode_rules) flags |= PCRE2_UCP;
  std::string spelled = (flags & PCRE2_UCP) != 0 ? WithUnicodeWords(pattern) : std::string(pattern);
  // Nothing can be put into a quoted text.
  if (callouts == Callouts::kEverywhere ||
      (callouts != Callouts::kAsWritten && spelled.contains("\\Q"))) {
    flags |= PCRE2_AUTO_CALLOUT;
  } else if (callouts == Callouts::kBeforeScans) {
    spelled = WithCalloutsBeforeScans(std::move(spelled), flags);
  }
  return CompileSpelled(spelled, flags);
}

CharSet SetOfItem(std::string_view item, const RegexOptions& options) {
  const auto holds = [code = std::shared_ptr(CompileCode(item, options, PCRE2_ANCHORED))](
                         std::string_view character) {
    thread_local const MatchData data(pcre2_match_data_create(1, nullptr));
    return pcre2_match(code.get(), Bytes(character), character.size(), 0, 0, data.get(), nullptr) >=
           0;
  };
  CharSet set;
  for (unsigned byte = 0; byte < (options.bytes ? 0x100 : 0x80); ++byte) {
    if (holds(std::string{static_cast<char>(byte)})) set.AddBytes(byte, byte);
  }
  if (!options.bytes && !HoldsOnlyAscii(item, options)) {
    set.AddWhatPasses(holds);
  } else if (!options.bytes) {
    for (const std::string_view twin : {"\u017f", "\u212a"}) {
      if (holds(twin)) set.AddCharacters(DecodeRune(twin).code, DecodeRune(twin).code);
    }
  }
  set.Finish(/*negated=*/false, {.newlines = options.newlines, .bytes = options.bytes});
  return set;
}

}  // namespace shunt::regex
