#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace shunt::runtime::quickjs {

// The bytecode of prelude/NAME.js, a function of (module, require, host). Empty if there is none.
// compile_prelude.cc writes the definition.
std::span<const std::uint8_t> FindPrelude(std::string_view name);

}  // namespace shunt::runtime::quickjs
