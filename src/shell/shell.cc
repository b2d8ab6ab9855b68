#include "shell/shell.h"

#include <utility>

namespace shunt::shell {

Positionals::Positionals(std::vector<std::string> values, size_t skip) : skip_(skip) {
  size_t bytes = 0;
  for (const std::string& value : values) bytes += sizeof(value) + value.size();
  // Calls with a few short arguments are bounded by the depth limit, and skip the shared counter.
  constexpr size_t kNegligible = 1024;
  data_ = std::make_shared<Data>(std::move(values),
                                 bytes > kNegligible ? MemoryCharge(bytes) : MemoryCharge());
}

}  // namespace shunt::shell
