#pragma once

#include <optional>
#include <string>
#include <string_view>

// The names of Linux's signals.

namespace shunt {

inline constexpr int kHighestSignal = 64;

// Without "SIG": "TERM", "RTMIN+1". Empty for 0, 32, 33 and what is no signal.
std::string SignalName(int number);
// As a shell reports a death by it: "Terminated".
std::string SignalDescription(int number);

// A name in any letter case, with or without "SIG", or a number from 0 to 64.
std::optional<int> ParseSignal(std::string_view text);

}  // namespace shunt
