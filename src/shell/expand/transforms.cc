// ${x@letter}.
#include <fmt/core.h>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/expand/expand.h"
#include "shell/expand/operators.h"
#include "shell/quoting.h"
#include "shell/variables/listing.h"
#include "syntax/ansi_quotes.h"

namespace shunt::shell {
namespace {

std::string Transform(Shell& shell, char letter, std::string_view text) {
  switch (letter) {
    case 'E': return syntax::DecodeAnsiQuotes(text);
    case 'P': return ExpandPrompt(shell, text);
    case 'U': return ToUpper(text);
    case 'L': return ToLower(text);
    case 'u': {
      const size_t first = RuneOffset(text, 1);
      return ToUpper(text.substr(0, first)).append(text.substr(first));
    }
    default: return QuoteForReuse(text);
  }
}

// @k gives keys and values as items, and @K as one quoted string.
Value ListPairs(const Variable& array, char letter, char list) {
  std::vector<std::string> keys = array.Keys();
  std::vector<std::string> values = array.Values();
  std::vector<std::string> items;
  for (size_t position = 0; position < keys.size(); ++position) {
    CheckBudget();
    items.push_back(letter == 'k' ? std::move(keys[position]) : QuoteKey(keys[position]));
    items.push_back(letter == 'k' ? std::move(values[position])
                                  : QuoteForDeclare(values[position]));
  }
  if (letter == 'k' || items.empty()) return Value::ListOf(list, std::move(items));
  return Value::Of(Join(items, " ") + (array.Has(kAssociative) ? " " : ""));
}

// @A: the command that would make the variable again.
Value Recreate(const Variable& variable, const Value& value) {
  const std::string letters = AttributeLetters(variable.attributes);
  if (value.list != 0 && variable.Has(kAnyArray)) {
    const std::string assignment = variable.is_set ? FormatAssignment(variable) : variable.name;
    if (value.list == '*') return Value::Of(fmt::format("declare -{} {}", letters, assignment));
    return Value::ListOf('@', {"declare", '-' + letters, assignment});
  }
  if (letters.empty() && !value.is_set) return {};
  std::string text = letters.empty() ? "" : fmt::format("declare -{} ", letters);
  text += variable.name;
  if (value.is_set)
    text += '=' + QuoteForReuse(value.list != 0 ? value.items[0] : value.text.view());
  return Value::Of(text);
}

}  // namespace

void ApplyTransform(Shell& shell, char letter, const Variable* variable, Value& value) {
  const bool is_array = variable != nullptr && variable->Has(kAnyArray) && value.list != 0;
  if (letter == 'a') {
    const std::string letters = variable == nullptr ? "" : AttributeLetters(variable->attributes);
    if (variable != nullptr && !value.is_set && (value.list == 0 || !variable->is_set))
      value = Value::Of("");
    ChangeEach(value, [&](std::string_view) { return letters; });
  } else if (letter == 'A' && variable != nullptr) {
    value = Recreate(*variable, value);
  } else if (letter == 'A' && value.list == 0) {
    value = {};
  } else if (is_array && (letter == 'K' || letter == 'k')) {
    value = ListPairs(*variable, letter, value.list);
  } else {
    ChangeEach(value, [&](std::string_view text) { return Transform(shell, letter, text); });
    if (letter == 'A' && value.is_set) value.items.insert(value.items.begin(), {"set", "--"});
  }
}

}  // namespace shunt::shell
