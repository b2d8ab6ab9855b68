#include "commands/files/quoting_style.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/unicode.h"
#include "toolkit/choice.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

// With C's escapes, and a backslash before each `special`.
std::string Escape(std::string_view name, char special) {
  constexpr std::size_t kMarkSize = std::string_view("‘").size();
  const std::string quoted = QuoteValue(name);
  std::string escaped;
  for (const char byte : quoted.substr(kMarkSize, quoted.size() - (2 * kMarkSize))) {
    if (byte == special) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

// `name` with a plain letter for each character that `drop` selects.
template <typename Predicate>
std::string Masked(std::string_view name, Predicate drop) {
  std::string masked(name);
  std::ranges::replace_if(masked, drop, 'x');
  return masked;
}

bool NeedsShellQuotes(std::string_view name, bool escapes) {
  const std::string masked = Masked(name, [&](unsigned char byte) {
    const bool unprintable =
        byte >= 0x7f || (byte < ' ' && !std::string_view("\t\n\r").contains(byte));
    return byte == ':' || (unprintable && !escapes);
  });
  return QuoteIfNeeded(masked) != masked;
}

std::string QuoteRaw(std::string_view name) {
  if (HideControls(name) == name) return QuoteName(name);
  std::string quoted = "'";
  for (const char byte : name) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + "'";
}

std::string ReplaceControls(std::string_view name, std::string (*replace)(std::string_view)) {
  std::string shown;
  while (!name.empty()) {
    const Rune rune = DecodeRune(name);
    const std::string_view bytes = name.substr(0, rune.size);
    shown += rune.valid && IsInClass(rune.code, CharClass::kPrint) ? bytes : replace(bytes);
    name.remove_prefix(rune.size);
  }
  return shown;
}

}  // namespace

QuotingStyle ParseQuotingStyle(std::string_view word) {
  using enum QuotingStyle;
  return Choose<QuotingStyle>("--quoting-style", word,
                              {{"literal", kLiteral},
                               {"shell", kShell},
                               {"shell-always", kShellAlways},
                               {"shell-escape", kShellEscape},
                               {"shell-escape-always", kShellEscapeAlways},
                               {"c", kC},
                               {"c-maybe", kCMaybe},
                               {"escape", kEscape},
                               {"locale", kLocale},
                               {"clocale", kLocale}});
}

std::string QuoteInStyle(std::string_view name, QuotingStyle style) {
  using enum QuotingStyle;
  switch (style) {
    case kLiteral: break;
    case kShell: return NeedsShellQuotes(name, false) ? QuoteRaw(name) : std::string(name);
    case kShellAlways: return QuoteRaw(name);
    case kShellEscape: return NeedsShellQuotes(name, true) ? QuoteName(name) : std::string(name);
    case kShellEscapeAlways: return QuoteName(name);
    case kCMaybe:
      if (!name.contains('"') && HideControls(name) == name) break;
      [[fallthrough]];
    case kC: return '"' + Escape(name, '"') + '"';
    case kEscape: return Escape(name, ' ');
    case kLocale: return QuoteValue(name);
  }
  return std::string(name);
}

std::string HideControls(std::string_view name) {
  return ReplaceControls(name, [](std::string_view /*bytes*/) { return std::string("?"); });
}

std::string EscapeControls(std::string_view name) {
  return ReplaceControls(name, [](std::string_view bytes) {
    std::string escapes;
    for (const unsigned char byte : bytes) escapes += fmt::format("\\{:03o}", byte);
    return escapes;
  });
}

}  // namespace shunt::commands
