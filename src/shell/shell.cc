#include "shell/shell.h"

#include <utility>

namespace shunt::shell {

MemoryCharge ChargeFor(std::span<const std::string> words) {
  size_t bytes = 0;
  for (const std::string& word : words) bytes += sizeof(word) + word.size();
  return bytes > kNegligibleBytes ? MemoryCharge(bytes) : MemoryCharge();
}

Positionals::Positionals(std::vector<std::string> values, size_t skip) : skip_(skip) {
  MemoryCharge charge = ChargeFor(values);
  data_ = std::make_shared<Data>(std::move(values), std::move(charge));
}

}  // namespace shunt::shell
