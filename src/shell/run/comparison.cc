// `[ A -lt B ]` and its like, which are half the work of many a loop. They need no arguments built.
#include "base/text/text.h"
#include "shell/builtins/builtin.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

// So short that it cannot overflow.
std::optional<int64_t> ReadShortNumber(std::string_view digits) {
  constexpr size_t kMostDigits = 18;
  if (digits.empty() || digits.size() > kMostDigits) return std::nullopt;
  int64_t number = 0;
  for (const char digit : digits) {
    if (!IsDigit(digit)) return std::nullopt;
    number = number * 10 + (digit - '0');
  }
  return number;
}

std::optional<bool> Compare(std::string_view left, std::string_view op, std::string_view right) {
  if (op == "=" || op == "==") return left == right;
  if (op == "!=") return left != right;
  const std::optional<int64_t> first = ReadShortNumber(left);
  const std::optional<int64_t> second = ReadShortNumber(right);
  if (!first || !second || op.size() != 3 || op[0] != '-') return std::nullopt;
  switch (op[1] << 8 | op[2]) {
    case 'e' << 8 | 'q': return *first == *second;
    case 'n' << 8 | 'e': return *first != *second;
    case 'l' << 8 | 't': return *first < *second;
    case 'l' << 8 | 'e': return *first <= *second;
    case 'g' << 8 | 't': return *first > *second;
    case 'g' << 8 | 'e': return *first >= *second;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<int> TryComparison(Shell& shell, const syntax::SimpleCommand& command) {
  const syntax::Nodes<syntax::Word> words = command.words;
  if (words.size() != 5 || words[0].text != "[" || words[4].text != "]" || !words[2].is_plain ||
      !command.assignments.empty() || !command.redirections.empty() || shell.options.xtrace ||
      shell.services->judges_commands || shell.functions->contains("[") ||
      FindBuiltin(shell, "[") == nullptr)
    return std::nullopt;
  const std::optional<std::string_view> left = PeekField(shell, words[1]);
  const std::optional<std::string_view> right = left ? PeekField(shell, words[3]) : std::nullopt;
  const std::optional<bool> holds = right ? Compare(*left, words[2].value, *right) : std::nullopt;
  if (!holds) return std::nullopt;
  shell.last_argument.assign(1, ']');
  return *holds ? 0 : 1;
}

}  // namespace shunt::shell
