#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "commands/text/order_check.h"

namespace shunt::commands::join {

// One item of -o. Inputs and fields count from 0.
struct OutputField {
  static constexpr int kKey = -1;

  int input = kKey;
  std::size_t field = 0;
};

struct Args {
  std::array<std::optional<std::size_t>, 2> keys;
  std::array<bool, 2> prints_unpaired{};
  bool prints_pairs = true;
  std::optional<std::string> filler;
  std::vector<OutputField> format;
  bool auto_format = false;
  std::optional<char> separator;  // Without one, runs of blanks separate.
  bool ignore_case = false;
  bool header = false;
  OrderCheck::Mode check = OrderCheck::Mode::kOnceUnpaired;
  char delimiter = '\n';
  std::vector<std::string> files;
};

int Run(Context& ctx, const Args& args);

}  // namespace shunt::commands::join
