#include "toolkit/choice.h"

#include "toolkit/context.h"
#include "toolkit/quote.h"

namespace shunt::detail {

int Choose(std::string_view option, std::string_view text, std::initializer_list<Choice> choices) {
  const Choice* found = nullptr;
  bool ambiguous = false;
  for (const Choice& choice : choices) {
    if (choice.word == text) return choice.value;
    if (!choice.word.starts_with(text)) continue;
    ambiguous |= found != nullptr && found->value != choice.value;
    found = &choice;
  }
  if (found != nullptr && !ambiguous) return found->value;

  std::string message = fmt::format(
      "{} argument {} for {}\nValid arguments are:", ambiguous ? "ambiguous" : "invalid",
      QuoteValue(text), QuoteValue(option));
  const Choice* previous = nullptr;
  for (const Choice& choice : choices) {
    message += previous != nullptr && previous->value == choice.value ? ", " : "\n  - ";
    message += QuoteValue(choice.word);
    previous = &choice;
  }
  // GNU's tools exit 1 here even where their other usage errors exit 2.
  throw CommandError{std::move(message), 1, true};
}

}  // namespace shunt::detail
