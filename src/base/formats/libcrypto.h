#pragma once

// OpenSSL's libcrypto, loaded on first use.

#include <openssl/evp.h>

#include "base/shared_library.h"

namespace shunt {

#define SHUNT_CRYPTO(function) SHUNT_IMPORT(::shunt::kLibraries, function)

}  // namespace shunt
