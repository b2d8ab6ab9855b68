#include "shell/variables/listing.h"

#include <fmt/core.h>

#include "shell/quoting.h"

namespace shunt::shell {

std::string AttributeLetters(unsigned attributes) {
  std::string letters;
  for (size_t bit = 0; bit < kAttributeLetters.size(); ++bit) {
    if ((attributes & (1U << bit)) != 0) letters += kAttributeLetters[bit];
  }
  return letters;
}

std::string QuoteKey(std::string_view key) {
  const bool is_safe = key != "@" && !HasShellSyntax(key) && !NeedsAnsiQuotes(key);
  return is_safe ? std::string(key) : QuoteForDeclare(key);
}

std::string FormatArray(const Variable& variable) {
  std::string text = "(";
  const auto add = [&](std::string_view key, std::string_view value) {
    CheckBudget();
    RequireMemory(text.size() + key.size() + 2 * value.size());
    text += fmt::format("[{}]={} ", key, QuoteForDeclare(value));
  };
  if (variable.Has(kAssociative)) {
    for (const auto* element : variable.associative->Elements()) {
      add(QuoteKey(element->key), element->value);
    }
  } else if (variable.indexed->size() > 0) {
    for (const auto& element : variable.indexed->elements()) {
      add(std::to_string(element.index), element.value);
    }
    text.pop_back();
  }
  return text + ')';
}

std::string FormatDeclaration(const Variable& variable) {
  const std::string letters = AttributeLetters(variable.attributes);
  std::string text = fmt::format("declare -{} {}", letters.empty() ? "-" : letters, variable.name);
  if (!variable.is_set) return text;
  text += '=';
  text += variable.Has(kAnyArray) ? FormatArray(variable) : QuoteForDeclare(variable.text.view());
  return text;
}

std::string FormatAssignment(const Variable& variable) {
  return variable.name + '=' +
         (variable.Has(kAnyArray) ? FormatArray(variable) : QuoteForSet(variable.text.view()));
}

}  // namespace shunt::shell
