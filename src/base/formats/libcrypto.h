#pragma once

// OpenSSL's libcrypto, loaded on first use.

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <string>
#include <string_view>

#include "base/shared_library.h"

namespace shunt {

#define SHUNT_CRYPTO(function) SHUNT_IMPORT(::shunt::kLibraries, function)

// As bytes. The library must be loaded.
inline std::string HmacSha256(std::string_view key, std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  SHUNT_CRYPTO(HMAC)(SHUNT_CRYPTO(EVP_sha256)(), key.data(), static_cast<int>(key.size()),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                     digest.data(), &size);
  return {digest.begin(), digest.begin() + size};
}

}  // namespace shunt
