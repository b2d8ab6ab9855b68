#include "commands/diff/patch/source.h"

#include <algorithm>

#include "base/text/text.h"
#include "commands/diff/patch/args.h"

namespace shunt::commands::patch {
namespace {

std::optional<std::int64_t> TakeNumber(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return ParseInteger<std::uint32_t>(digits);
}

}  // namespace

std::string_view Source::Peek(std::size_t ahead) const {
  if (next + ahead >= lines.size()) return {};
  std::string_view line = lines[next + ahead];
  TakeIndent(line, indent);
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (strips_cr && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view Source::Take() {
  CheckBudget();
  if (at_end()) Fatal("unexpected end of file in patch");
  const std::string_view line = Peek();
  ++next;
  return line;
}

void Source::DieMalformed() const {
  Fatal("malformed patch at line {}: {}", next, lines[next - 1]);
}

std::size_t TakeIndent(std::string_view& line, std::size_t most) {
  std::size_t columns = 0;
  for (; columns < most && !line.empty() && IsBlank(line.front()); line.remove_prefix(1)) {
    columns += line.front() == '\t' ? 8 - columns % 8 : 1;
  }
  return columns;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<NumberPair> TakeNumbers(std::string_view& text) {
  const std::optional<std::int64_t> first = TakeNumber(text);
  if (!first) return std::nullopt;
  if (!TakePrefix(text, ",")) return NumberPair{*first, std::nullopt};
  const std::optional<std::int64_t> second = TakeNumber(text);
  return second ? std::optional(NumberPair{*first, second}) : std::nullopt;
}

std::optional<NormalCommand> ParseNormalCommand(std::string_view line) {
  const std::optional<NumberPair> before = TakeNumbers(line);
  if (!before || line.find_first_of("acd") != 0) return std::nullopt;
  const char letter = line.front();
  line.remove_prefix(1);
  const std::optional<NumberPair> after = TakeNumbers(line);
  if (!after || !TrimSpace(line).empty()) return std::nullopt;
  return NormalCommand{*before, letter, *after};
}

}  // namespace shunt::commands::patch
