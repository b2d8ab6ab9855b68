#include "server/http/sealer.h"

#include <unistd.h>

#include <memory>
#include <stdexcept>

#include "base/formats/libcrypto.h"
#include "base/text/base_encoding.h"

namespace shunt::server::http {
namespace {

constexpr int kKeySize = 32;
constexpr int kNonceSize = 12;
constexpr int kTagSize = 16;
constexpr const char* kOtherKey =
    "its secrets were sealed under another SHUNT_STATE_KEY or SHUNT_TOKEN";

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* Room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

// In place. Sealing fills `tag` in, and opening checks it.
bool Transform(bool seals, std::string_view key, std::string_view nonce, std::string_view label,
               std::string& text, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owned(
      SHUNT_CRYPTO(EVP_CIPHER_CTX_new)(), SHUNT_CRYPTO(EVP_CIPHER_CTX_free));
  EVP_CIPHER_CTX* const cipher = owned.get();
  int size = 0;
  return cipher != nullptr &&
         SHUNT_CRYPTO(EVP_CipherInit)(cipher, SHUNT_CRYPTO(EVP_aes_256_gcm)(), Bytes(key),
                                      Bytes(nonce), seals ? 1 : 0) == 1 &&
         SHUNT_CRYPTO(EVP_CipherUpdate)(cipher, nullptr, &size, Bytes(label),
                                        static_cast<int>(label.size())) == 1 &&
         SHUNT_CRYPTO(EVP_CipherUpdate)(cipher, Room(text), &size, Bytes(text),
                                        static_cast<int>(text.size())) == 1 &&
         (seals || SHUNT_CRYPTO(EVP_CIPHER_CTX_ctrl)(cipher, EVP_CTRL_GCM_SET_TAG, kTagSize,
                                                     tag.data()) == 1) &&
         SHUNT_CRYPTO(EVP_CipherFinal)(cipher, Room(text), &size) == 1 &&
         (!seals || SHUNT_CRYPTO(EVP_CIPHER_CTX_ctrl)(cipher, EVP_CTRL_GCM_GET_TAG, kTagSize,
                                                      tag.data()) == 1);
}

}  // namespace

const std::string& Sealer::key() const {
  constexpr std::string_view kSalt = "shunt workspace.json";
  constexpr int kRounds = 200000;
  if (const Expected<void> loaded = kLibraries.Check(); !loaded)
    throw std::runtime_error(loaded.error().message);
  std::call_once(key_is_made_, [&] {
    key_.resize(kKeySize);
    if (SHUNT_CRYPTO(PKCS5_PBKDF2_HMAC)(passphrase_.c_str(), -1, Bytes(kSalt), kSalt.size(),
                                        kRounds, SHUNT_CRYPTO(EVP_sha256)(), kKeySize,
                                        Room(key_)) != 1)
      throw std::runtime_error("cannot derive a key");
  });
  return key_;
}

std::string Sealer::Seal(std::string_view text, std::string_view label) const {
  std::string nonce(kNonceSize, '\0');
  std::string tag(kTagSize, '\0');
  std::string body(text);
  if (getentropy(nonce.data(), nonce.size()) != 0 ||
      !Transform(true, key(), nonce, label, body, tag))
    throw std::runtime_error("cannot encrypt the secrets");
  return EncodeBase64(nonce + tag + body);
}

std::string Sealer::Open(std::string_view sealed, std::string_view label) const {
  std::string bytes;
  if (!kBase64.Decode(sealed, bytes) || bytes.size() < kNonceSize + kTagSize)
    throw std::runtime_error("its sealed config is damaged");
  std::string tag = bytes.substr(kNonceSize, kTagSize);
  std::string body = bytes.substr(kNonceSize + kTagSize);
  if (!Transform(false, key(), bytes, label, body, tag)) throw std::runtime_error(kOtherKey);
  return body;
}

}  // namespace shunt::server::http
