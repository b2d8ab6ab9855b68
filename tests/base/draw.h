#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"

namespace shunt::regex {

// Up to `most` of the `choices`, one after another.
inline std::string Draw(std::mt19937& dice, std::string_view choices, std::size_t most,
                        char separator = ',') {
  const std::vector<std::string_view> parts = Split(choices, separator);
  std::string text;
  for (std::size_t count = dice() % (most + 1); count > 0; --count)
    text += parts[dice() % parts.size()];
  return text;
}

}  // namespace shunt::regex
