#pragma once

#include <optional>
#include <string>
#include <string_view>

// Whole values in the standard alphabet, with padding and no line breaks, as JSON carries bytes.

namespace shunt {

std::string EncodeBase64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace shunt
