#include "base/text/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <cwctype>

#include "base/text/scan.h"

namespace shunt {
namespace {

constexpr std::array<std::string_view, 12> kClassNames = {"alnum", "alpha", "blank", "cntrl",
                                                          "digit", "graph", "lower", "print",
                                                          "punct", "space", "upper", "xdigit"};

// The C library's own tables, so that classes and widths are exactly those of the GNU tools.
locale_t Utf8Locale() {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return kLocale;
}

// Loading that locale reads files, which ASCII can do without.
locale_t LocaleFor(char32_t code) {
  static const locale_t kAscii = newlocale(LC_CTYPE_MASK, "C", nullptr);
  return code < 0x80 || Utf8Locale() == nullptr ? kAscii : Utf8Locale();
}

int IsUnicodeWord(wint_t code, locale_t locale) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  const bool is_mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
  const bool joins = category == UTF8PROC_CATEGORY_PC || code == 0x200C || code == 0x200D;
  return is_mark || joins ? 1 : iswalnum_l(code, locale);
}

// The C library leaves out those that break no line.
int IsUnicodeSpace(wint_t code, locale_t locale) {
  const bool is_left_out = code == 0x85 || code == 0xA0 || code == 0x2007 || code == 0x202F;
  return is_left_out ? 1 : iswspace_l(code, locale);
}

// A machine that checks UTF-8. Each state is a multiple of 6, and a byte's entry has at that bit
// the state that follows. 0 is the one that it never leaves.
constexpr std::uint64_t kBetweenCharacters = 6;
constexpr std::array<std::uint64_t, 256> kUtf8Steps = [] {
  constexpr std::uint64_t kOneMore = 12;
  constexpr std::uint64_t kTwoMore = 18;
  constexpr std::uint64_t kThreeMore = 24;
  std::array<std::uint64_t, 256> steps{};
  const auto allow = [&](std::uint64_t from, unsigned first, unsigned last, std::uint64_t to) {
    for (unsigned byte = first; byte <= last; ++byte) steps[byte] |= to << from;
  };
  allow(kBetweenCharacters, 0, 0x7F, kBetweenCharacters);
  allow(kBetweenCharacters, 0xC2, 0xDF, kOneMore);
  allow(kBetweenCharacters, 0xE1, 0xEC, kTwoMore);
  allow(kBetweenCharacters, 0xEE, 0xEF, kTwoMore);
  allow(kBetweenCharacters, 0xF1, 0xF3, kThreeMore);
  for (const std::uint64_t state : {kOneMore, kTwoMore, kThreeMore})
    allow(state, 0x80, 0xBF, state - 6);
  // These would otherwise begin what is overlong, a surrogate or too large.
  std::uint64_t state = kThreeMore;
  for (const auto& [lead, first, last] : {std::array<unsigned, 3>{0xE0, 0xA0, 0xBF},
                                          {0xED, 0x80, 0x9F},
                                          {0xF0, 0x90, 0xBF},
                                          {0xF4, 0x80, 0x8F}}) {
    allow(kBetweenCharacters, lead, lead, state += 6);
    allow(state, first, last, lead < 0xF0 ? kOneMore : kTwoMore);
  }
  return steps;
}();

// Calls `visit` with each character and its bytes.
template <typename Visit>
void ForEachRune(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Rune rune = DecodeRune(text);
    visit(rune, text.substr(0, rune.size));
    text.remove_prefix(rune.size);
  }
}

template <char32_t (*kMap)(char32_t), char kFirstLetter>
std::string MapRunes(std::string_view text) {
  std::string mapped(text);
  for (char& c : mapped) c ^= c >= kFirstLetter && c < kFirstLetter + 26 ? 0x20 : 0;
  std::string whole;  // It takes over where a character beyond ASCII changes.
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const Rune rune = DecodeRune(text.substr(at));
    if (const char32_t code = rune.valid ? kMap(rune.code) : rune.code; code != rune.code) {
      AppendRune(whole.append(mapped, done, at - done), code);
      done = at + rune.size;
    }
    at += rune.size;
  }
  if (done == 0) return mapped;
  whole.append(mapped, done);
  return whole;
}

}  // namespace

detail::Decoded detail::DecodeMultibyte(std::string_view text) {
  // Two bytes, and three that can be neither overlong nor a surrogate, are nearly all there is.
  const auto first = static_cast<unsigned char>(text.front());
  const auto tail = [&](std::size_t at) {
    return at < text.size() ? (text[at] & 0xFFU) ^ 0x80U : 0xFFU;
  };
  if (first >= 0xC2 && first < 0xE0 && tail(1) < 0x40) return {(first & 0x1FU) << 6 | tail(1), 2};
  if (first > 0xE0 && first < 0xED && (tail(1) | tail(2)) < 0x40)
    return {(first & 0xFU) << 12 | tail(1) << 6 | tail(2), 3};
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (size <= 0) return {static_cast<unsigned char>(text.front()), 1};
  return {static_cast<char32_t>(code), static_cast<unsigned>(size)};
}

void AppendRune(std::string& text, char32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

bool IsAscii(std::string_view text) {
  const auto load = [&]<typename Word>(Word word, std::size_t at) {
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  };
  // The last load overlaps those before it.
  const auto join_all = [&]<typename Word>(Word seen) {
    for (std::size_t at = 0; at + sizeof seen < text.size(); at += sizeof seen)
      seen |= load(seen, at);
    return seen | load(seen, text.size() - sizeof seen);
  };
  using Wide [[gnu::vector_size(16)]] = std::uint64_t;
  std::uint64_t seen = 0;
  if (text.size() >= sizeof(Wide)) {
    const Wide wide = join_all(Wide{});
    seen = wide[0] | wide[1];
  } else if (text.size() >= sizeof(std::uint64_t)) {
    seen = join_all(std::uint64_t{});
  } else if (text.size() >= sizeof(std::uint32_t)) {
    seen = join_all(std::uint32_t{});
  } else if (!text.empty()) {
    seen = static_cast<unsigned char>(text.front() | text[text.size() / 2] | text.back());
  }
  return (seen & 0x8080808080808080) == 0;
}

bool IsValidUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  std::uint64_t state = kBetweenCharacters;
  for (const char byte : text) state = kUtf8Steps[static_cast<unsigned char>(byte)] >> (state & 63);
  return (state & 63) == kBetweenCharacters;
}

std::string ToValidUtf8(std::string_view text) {
  if (IsAscii(text)) return std::string(text);
  std::string valid;
  ForEachRune(text, [&](const Rune& rune, std::string_view bytes) {
    valid += rune.valid ? bytes : "\uFFFD";
  });
  return valid;
}

std::size_t CountRunes(std::string_view text) {
  if (IsAscii(text)) return text.size();
  if (IsValidUtf8(text)) return text.size() - CountByte(text, '\xBF', '\x3F');
  std::size_t count = 0;
  ForEachRune(text, [&](const Rune&, std::string_view) { ++count; });
  return count;
}

std::size_t RuneOffset(std::string_view text, std::size_t index) {
  if (IsAscii(text.substr(0, index))) return std::min(index, text.size());
  std::size_t offset = 0;
  for (; index > 0 && offset < text.size(); --index) offset += DecodeRune(text.substr(offset)).size;
  return offset;
}

int RuneWidth(char32_t code) {
  if (code >= 0x20 && code < 0x7F) return 1;
  const locale_t before = uselocale(LocaleFor(code));
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return width;
}

std::size_t DisplayWidth(std::string_view text) {
  std::size_t width = 0;
  ForEachRune(text, [&](const Rune& rune, std::string_view) {
    width += rune.valid ? std::max(RuneWidth(rune.code), 0) : 1;
  });
  return width;
}

char32_t ToUpper(char32_t code) {
  if (code < 0x80) return code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code;
  return towupper_l(code, LocaleFor(code));
}

char32_t ToLower(char32_t code) {
  if (code < 0x80) return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
  return towlower_l(code, LocaleFor(code));
}

std::string ToUpper(std::string_view text) { return MapRunes<ToUpper, 'a'>(text); }

std::string ToLower(std::string_view text) { return MapRunes<ToLower, 'A'>(text); }

std::optional<CharClass> FindCharClass(std::string_view name) {
  const auto* const found = std::ranges::find(kClassNames, name);
  if (found == kClassNames.end()) return std::nullopt;
  return static_cast<CharClass>(found - kClassNames.begin());
}

bool IsInClass(char32_t code, CharClass char_class) {
  static constexpr std::array<int (*)(wint_t, locale_t), 14> kTests = {
      iswalnum_l, iswalpha_l, iswblank_l, iswcntrl_l, iswdigit_l,  iswgraph_l,    iswlower_l,
      iswprint_l, iswpunct_l, iswspace_l, iswupper_l, iswxdigit_l, IsUnicodeWord, IsUnicodeSpace};
  const auto index = static_cast<std::size_t>(char_class);
  // For each character, a bit for each class, and one that says that those are known.
  static constinit std::array<std::atomic<std::uint16_t>, 0x10000> known{};
  if (code < 0x80 || code >= known.size()) return kTests[index](code, LocaleFor(code)) != 0;
  unsigned bits = known[code].load(std::memory_order_relaxed);
  if (bits == 0) {
    for (std::size_t i = 0; i < kTests.size(); ++i)
      bits |= kTests[i](code, LocaleFor(code)) != 0 ? 1U << i : 0;
    known[code].store(bits | 1U << kTests.size(), std::memory_order_relaxed);
  }
  return (bits >> index & 1) != 0;
}

}  // namespace shunt
