#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

struct evp_md_ctx_st;

namespace shunt {

// A message digest, computed by OpenSSL. The library is loaded on first use.
// One task uses it at a time.
class Digest {
 public:
  // `algorithm` is OpenSSL's name for it, such as "SHA256".
  static Expected<Digest> Start(const char* algorithm);

  void Add(std::string_view bytes);
  // The digest in lower-case hexadecimal. Nothing may be added afterwards.
  std::string Finish();

 private:
  Digest();

  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

}  // namespace shunt
