#pragma once

// OpenSSL, loaded on first use, since linking it would slow the start of every program.

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>

#include "base/shared_library.h"

namespace shunt::net {

// Also for libcrypto's functions, which come with it.
#define SHUNT_SSL(function) SHUNT_IMPORT(::shunt::kLibraries, function)

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

}  // namespace shunt::net
