#include "commands/bytes/hexdump_format.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

using Kind = HexdumpField::Kind;

bool Take(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  if (found) text.remove_prefix(1);
  return found;
}

char TakeAny(std::string_view& text) {
  const char c = text.empty() ? '\0' : text.front();
  Take(text, c);
  return c;
}

std::optional<std::size_t> TakeNumber(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (digits.empty()) return std::nullopt;
  text.remove_prefix(digits.size());
  const std::optional<std::size_t> number = ParseInteger<std::size_t>(digits);
  if (!number || *number > kLargestHexdumpBlock) Die("number too large in format: {}", digits);
  return number;
}

std::string Unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool escaped = text.size() > 1 && Take(text, '\\');
    const char c = TakeAny(text);
    const std::size_t control =
        escaped ? std::string_view("abtnvfr").find(c) : std::string_view::npos;
    plain += control == std::string_view::npos ? c : static_cast<char>('\a' + control);
  }
  return plain;
}

// The conversions that start with an underscore.
Kind TakeSpecialKind(std::string_view& text, Conversion& conversion) {
  const char letter = TakeAny(text);
  if (letter == 'c') return Kind::kEscaped;
  if (letter == 'p') return Kind::kPrintable;
  if (letter == 'u') return Kind::kNamed;
  if (letter != 'a' && letter != 'A') Die("bad conversion character %_{}", letter);
  conversion.letter = TakeAny(text);
  if (!std::string_view("dox").contains(conversion.letter)) {
    Die("bad conversion character %_{}{}", letter, conversion.letter);
  }
  return letter == 'a' ? Kind::kOffset : Kind::kFinalOffset;
}

Kind TakeKind(std::string_view& text, Conversion& conversion) {
  const char letter = conversion.letter = TakeAny(text);
  if (letter == '_') return TakeSpecialKind(text, conversion);
  if (letter == 'c') return Kind::kByte;
  if (letter == 's') return Kind::kString;
  if (std::string_view("diouxX").contains(letter)) return Kind::kInteger;
  if (std::string_view("eEfgG").contains(letter)) return Kind::kFloat;
  Die("bad conversion character %{}", letter);
}

// `given` is the unit's byte count, or 0.
std::size_t SizeOf(const HexdumpField& field, std::size_t given, std::string_view spelling) {
  const auto one_of = [&](std::initializer_list<std::size_t> sizes) {
    if (given == 0) return *sizes.begin();
    if (std::ranges::find(sizes, given) != sizes.end()) return given;
    Die("bad byte count for conversion character {}", spelling);
  };
  switch (field.kind) {
    case Kind::kOffset:
    case Kind::kFinalOffset: return 0;
    case Kind::kInteger: return one_of({4, 1, 2, 8});
    case Kind::kFloat: return one_of({8, 4});
    case Kind::kString:
      if (given == 0 && !field.conversion.precision) Die("%s requires a precision or a byte count");
      return given != 0 ? given : *field.conversion.precision;
    default: return one_of({1});
  }
}

void ParseFields(std::string_view text, HexdumpUnit& unit) {
  const std::size_t given = unit.size;
  std::size_t taken = 0;
  while (!text.empty()) {
    HexdumpField& field = unit.fields.emplace_back();
    field.text = text.substr(0, text.find('%'));
    text.remove_prefix(field.text.size());
    if (!Take(text, '%')) break;
    while (!text.empty() && field.conversion.AddFlag(text.front())) text.remove_prefix(1);
    field.conversion.width = TakeNumber(text).value_or(0);
    if (Take(text, '.')) field.conversion.precision = TakeNumber(text).value_or(0);
    const std::string_view before = text;
    field.kind = TakeKind(text, field.conversion);
    field.size = SizeOf(field, given, before.substr(0, before.size() - text.size()));
    if (given != 0 && taken != 0 && field.size != 0)
      Die("byte count with multiple conversion characters");
    taken = std::min(taken + field.size, kLargestHexdumpBlock + 1);
    if (field.kind == Kind::kFinalOffset) unit.is_final = true;
  }
  if (given == 0) unit.size = taken;
}

}  // namespace

HexdumpFormat ParseHexdumpFormat(std::string_view text) {
  HexdumpFormat format;
  // A conversion takes at least two characters.
  RequireMemory(text.size() * sizeof(HexdumpField));
  for (std::string_view rest = TrimSpace(text); !rest.empty(); rest = TrimSpace(rest)) {
    HexdumpUnit& unit = format.emplace_back();
    const std::optional<std::size_t> count = TakeNumber(rest);
    unit.count = count.value_or(1);
    unit.count_given = count.has_value();
    rest = TrimSpace(rest);
    Take(rest, '/');
    rest = TrimSpace(rest);
    unit.size = TakeNumber(rest).value_or(0);
    rest = TrimSpace(rest);
    if (!Take(rest, '"') || !rest.contains('"')) Die("bad format {{{}}}", text);
    const std::string_view quoted = rest.substr(0, rest.find('"'));
    ParseFields(Unescaped(quoted), unit);
    rest.remove_prefix(quoted.size() + 1);
  }
  return format;
}

std::size_t BytesShown(const HexdumpFormat& format) {
  std::size_t total = 0;
  for (const HexdumpUnit& unit : format) {
    total += unit.count * unit.size;
    if (total > kLargestHexdumpBlock)
      Die("a format may show at most {} bytes", kLargestHexdumpBlock);
  }
  return total;
}

}  // namespace shunt::commands
