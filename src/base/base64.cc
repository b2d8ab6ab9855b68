#include "base/base64.h"

#include "base/base_encoding.h"

namespace shunt {

std::string EncodeBase64(std::string_view bytes) {
  std::string text;
  kBase64.Encode(bytes, text);
  return text;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!kBase64.Decode(text, bytes)) return std::nullopt;
  return bytes;
}

}  // namespace shunt
