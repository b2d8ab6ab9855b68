#include "commands/jq/engine/strings.h"

#include <fmt/core.h>

#include <bit>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/jq/engine/json.h"

namespace shunt::commands::jq {
namespace {

constexpr std::string_view kEscapeLetters = "n\"t\\rbf/";
constexpr std::string_view kEscapedBytes = "\n\"\t\\\r\b\f/";
constexpr std::uint64_t kOnes = 0x0101010101010101;
constexpr std::uint64_t kHighBits = kOnes * 0x80;

// The size of what precedes the first quote, backslash or control character. The bytes looked at,
// which may be a few more, are added to `seen`.
[[gnu::always_inline]] inline std::size_t PlainSize(std::string_view text, std::uint64_t& seen) {
  // Only the lowest bit of each result is exact.
  const auto below = [](std::uint64_t word, char limit) { return (word - kOnes * limit) & ~word; };
  const auto equal = [&](std::uint64_t word, char byte) { return below(word ^ (kOnes * byte), 1); };
  for (std::size_t at = 0;; at += sizeof seen) {
    std::uint64_t word = 0;
    if (text.size() - at >= sizeof word) [[likely]] {
      std::memcpy(&word, text.data() + at, sizeof word);
    } else {
      CopyShort(reinterpret_cast<char*>(&word), text.substr(at));
    }
    seen |= word;
    const std::uint64_t ends =
        (below(word, ' ') | equal(word, '"') | equal(word, '\\') | equal(word, '\x7f')) & kHighBits;
    if (ends != 0) return at + std::countr_zero(ends) / 8;
  }
}

[[gnu::always_inline]] inline std::string_view TakePlain(std::string_view& text) {
  std::uint64_t seen = 0;
  const std::string_view plain(text.data(), PlainSize(text.substr(0, Json::kMostSize), seen));
  Require(plain.size() < text.size() && ((seen & kHighBits) == 0 || IsValidUtf8(plain)));
  text.remove_prefix(plain.size());
  return plain;
}

char32_t TakeCodeUnit(std::string_view& text) {
  Require(text.size() >= 6 && text.starts_with("\\u"));
  const std::optional<std::uint16_t> unit = ParseInteger<std::uint16_t>(text.substr(2, 4), 16);
  Require(unit.has_value());
  text.remove_prefix(6);
  return *unit;
}

void TakeEscape(std::string_view& text, PoolText& out) {
  Require(text.size() >= 2 && text[0] == '\\');
  for (std::size_t known = 0; known < kEscapeLetters.size(); ++known) {
    if (kEscapeLetters[known] != text[1]) continue;
    text.remove_prefix(2);
    return out.Add(kEscapedBytes[known]);
  }
  char32_t code = TakeCodeUnit(text);
  if (code >= 0xD800 && code < 0xE000) {
    const char32_t low = TakeCodeUnit(text);
    Require(code < 0xDC00 && low >= 0xDC00 && low < 0xE000);
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  std::string bytes;
  AppendRune(bytes, code);
  out.Append(bytes);
}

[[gnu::noinline]] std::string_view TakeEscaped(Pool& pool, std::string_view start,
                                               std::string_view& text) {
  PoolText out(pool, start.size() + 32);
  for (out.Append(start); text[0] != '"' && !text.starts_with("\\("); out.Append(TakePlain(text)))
    TakeEscape(text, out);
  return out.view();
}

}  // namespace

std::string_view TakeStringContent(Pool& pool, std::string_view& text) {
  const std::string_view plain = TakePlain(text);
  return text[0] == '"' ? plain : TakeEscaped(pool, plain, text);
}

void WriteString(PoolText& out, std::string_view text) {
  out.Add('"');
  for (std::uint64_t seen = 0;;) {
    const std::size_t size = PlainSize(text, seen);
    out.Append(text.substr(0, size));
    if (size == text.size()) return out.Add('"');
    if (const std::size_t known = kEscapedBytes.find(text[size]); known != std::string_view::npos) {
      out.Add('\\');
      out.Add(kEscapeLetters[known]);
    } else {
      CheckBudget();
      out.Append(fmt::format("\\u{:04x}", text[size]));
    }
    text.remove_prefix(size + 1);
  }
}

}  // namespace shunt::commands::jq
