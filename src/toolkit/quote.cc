#include "toolkit/quote.h"

#include <fmt/core.h>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt {
namespace {

// Quoted text is copied on into a message, and from there to stderr.
constexpr std::size_t kCopies = 3;

// The size of the first character if it is printable, else 0.
std::size_t PrintableSize(std::string_view text) {
  const Rune rune = DecodeRune(text);
  return rune.valid && IsInClass(rune.code, CharClass::kPrint) ? rune.size : 0;
}

bool IsPrintable(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = PrintableSize(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string Escape(char byte) {
  constexpr std::string_view kLetters = "abtnvfr";
  if (byte >= '\a' && byte <= '\r') return {'\\', kLetters[byte - '\a']};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string QuoteName(std::string_view name) {
  SetMemoryAside(kCopies * name.size());
  if (name.contains('\'') && name.find_first_of("!\"$&()*;<=>?[\\^`|") == std::string_view::npos &&
      IsPrintable(name)) {
    return fmt::format("\"{}\"", name);
  }
  std::string quoted = "'";
  bool escaping = false;
  while (!name.empty()) {
    const std::size_t size = PrintableSize(name);
    if (size == 0) {
      if (!escaping) quoted += "'$'";
      quoted += Escape(name.front());
    } else if (name.front() == '\'') {
      quoted += "'\\''";
    } else {
      if (escaping) quoted += "''";
      quoted += name.substr(0, size);
    }
    escaping = size == 0;
    name.remove_prefix(escaping ? 1 : size);
  }
  return quoted + "'";
}

std::string QuoteForShell(std::string_view name) {
  const bool plain =
      !name.empty() && name != "{" && name != "}" && name.front() != '#' && name.front() != '~' &&
      name.find_first_of(" !\"$&'()*;<=>?[\\^`|") == std::string_view::npos && IsPrintable(name);
  return plain ? std::string(name) : QuoteName(name);
}

std::string QuoteIfNeeded(std::string_view name) {
  return name.contains(':') ? QuoteName(name) : QuoteForShell(name);
}

std::string QuoteValue(std::string_view value) {
  SetMemoryAside(kCopies * value.size());
  std::string quoted = "‘";
  while (!value.empty()) {
    const std::size_t size = PrintableSize(value);
    if (value.front() == '\\') quoted += '\\';
    quoted += size == 0 ? Escape(value.front()) : std::string(value.substr(0, size));
    value.remove_prefix(size == 0 ? 1 : size);
  }
  return quoted + "’";
}

}  // namespace shunt
