#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace shunt::server::http {

// Encrypts what must not be stored in the clear, with AES-256-GCM under a key from a passphrase.
// Thread-safe. It throws std::runtime_error.
class Sealer {
 public:
  explicit Sealer(std::string passphrase) : passphrase_(std::move(passphrase)) {}

  // The result is base64. It opens only with the same `label`.
  std::string Seal(std::string_view text, std::string_view label) const;
  std::string Open(std::string_view sealed, std::string_view label) const;

 private:
  const std::string& key() const;

  const std::string passphrase_;
  mutable std::once_flag key_is_made_;
  mutable std::string key_;
};

}  // namespace shunt::server::http
