#pragma once

// OpenSSL's libcrypto, loaded on first use.

#include <openssl/evp.h>

#include "base/shared_library.h"

namespace shunt {

inline const SharedLibrary& Libcrypto() {
  static const SharedLibrary kLibrary("libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION));
  return kLibrary;
}

#define SHUNT_CRYPTO(function) SHUNT_IMPORT(::shunt::Libcrypto(), function)

}  // namespace shunt
