#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

struct evp_md_ctx_st;

namespace shunt {

// A message digest, computed by OpenSSL. The library is loaded on first use.
class Digest {
 public:
  // `algorithm` is OpenSSL's name for it, such as "SHA256".
  static Result<Digest> Start(const char* algorithm);

  void Add(std::string_view bytes);
  // The digest in lower-case hexadecimal. Nothing may be added afterwards.
  std::string Finish();

 private:
  Digest();

  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

// The 32 bytes of the code.
Result<std::string> HmacSha256(std::string_view key, std::string_view message);

}  // namespace shunt
