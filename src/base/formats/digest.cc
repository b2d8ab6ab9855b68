#include "base/formats/digest.h"

#include <array>
#include <span>

#include "base/formats/libcrypto.h"

namespace shunt {

Digest::Digest() : state_(SHUNT_CRYPTO(EVP_MD_CTX_new)(), SHUNT_CRYPTO(EVP_MD_CTX_free)) {}

Expected<Digest> Digest::Start(const char* algorithm) {
  SHUNT_TRY(kLibraries.Check());
  Digest digest;
  const EVP_MD* const method = SHUNT_CRYPTO(EVP_get_digestbyname)(algorithm);
  if (method == nullptr || !digest.state_ ||
      SHUNT_CRYPTO(EVP_DigestInit_ex)(digest.state_.get(), method, nullptr) != 1) {
    return Fail(ENOTSUP, std::string("OpenSSL does not offer ") + algorithm);
  }
  return digest;
}

void Digest::Add(std::string_view bytes) {
  SHUNT_CRYPTO(EVP_DigestUpdate)(state_.get(), bytes.data(), bytes.size());
}

std::string Digest::Finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  SHUNT_CRYPTO(EVP_DigestFinal_ex)(state_.get(), bytes.data(), &size);
  std::string text;
  for (const unsigned byte : std::span(bytes).first(size)) {
    for (const unsigned digit : {byte / 16, byte % 16}) text += "0123456789abcdef"[digit];
  }
  return text;
}

}  // namespace shunt
