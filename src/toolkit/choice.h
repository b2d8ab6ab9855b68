#pragma once

// An option's value that is one of a few words, which may be abbreviated.

#include <initializer_list>
#include <string_view>

namespace shunt {

// One word that an option accepts. Words with the same value stand next to each other.
struct Choice {
  template <typename T>
  Choice(std::string_view spelling, T meaning) : word(spelling), value(static_cast<int>(meaning)) {}

  std::string_view word;
  int value;
};

namespace detail {
int Choose(std::string_view option, std::string_view text, std::initializer_list<Choice> choices);
}

// The value of the word that `text` is or abbreviates. Otherwise dies with the list of valid words.
template <typename T>
T Choose(std::string_view option, std::string_view text, std::initializer_list<Choice> choices) {
  return static_cast<T>(detail::Choose(option, text, choices));
}

}  // namespace shunt
