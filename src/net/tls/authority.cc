#include "net/tls/authority.h"

#include <openssl/x509v3.h>

#include "base/random_id.h"
#include "base/text/text.h"
#include "net/tls/openssl.h"

namespace shunt::net {
namespace {

constexpr long kDay = 86400;

// Requests are read one by one, which HTTP/2 would not allow.
int ChooseProtocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* size,
                   const unsigned char* offered, unsigned offered_size, void* /*context*/) {
  constexpr std::string_view kWanted = "\x08http/1.1";
  const std::size_t at =
      std::string_view(reinterpret_cast<const char*>(offered), offered_size).find(kWanted);
  if (at == std::string_view::npos) return SSL_TLSEXT_ERR_NOACK;
  *chosen = offered + at + 1;
  *size = kWanted.size() - 1;
  return SSL_TLSEXT_ERR_OK;
}

class KeyHolder final : public Authority {
 public:
  KeyHolder() {
    constexpr long kDays = 3650;
    if (!context_ || !own_key_ || !hosts_key_) return;
    root_ = Issue(own_key_.get(), "shunt " + RandomHex(8), kDays,
                  {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                   {NID_key_usage, "critical,keyCertSign,cRLSign"}});
    if (!root_) return;
    SHUNT_SSL(SSL_CTX_set_alpn_select_cb)(context_.get(), ChooseProtocol, nullptr);
    SHUNT_SSL(SSL_CTX_set_num_tickets)(context_.get(), 0);
    SHUNT_SSL(SSL_CTX_ctrl)(context_.get(), SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF,
                            nullptr);
    const Owned<BIO> text(SHUNT_SSL(BIO_new)(SHUNT_SSL(BIO_s_mem)()), SHUNT_SSL(BIO_vfree));
    SHUNT_SSL(PEM_write_bio_X509)(text.get(), root_.get());
    char* start = nullptr;
    const long size = SHUNT_SSL(BIO_ctrl)(text.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&start));
    pem_.assign(start, size);
  }

  const std::string& pem() const override { return pem_; }

  Expected<SSL*> NewSession(const Host& host) override {
    constexpr long kDays = 7;
    constexpr std::size_t kLongestSubject = 64;
    const std::string names = (host.address ? "IP:" : "DNS:") + host.name;
    const Owned<X509> certificate =
        Issue(hosts_key_.get(), host.name.substr(0, kLongestSubject), kDays,
              {{NID_subject_alt_name, names.c_str()},
               {NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth"},
               {NID_authority_key_identifier, "keyid"}});
    Owned<SSL> session(SHUNT_SSL(SSL_new)(context_.get()), SHUNT_SSL(SSL_free));
    if (!certificate || !session ||
        SHUNT_SSL(SSL_use_certificate)(session.get(), certificate.get()) != 1 ||
        SHUNT_SSL(SSL_use_PrivateKey)(session.get(), hosts_key_.get()) != 1)
      return Fail(kFailed, "cannot make a certificate for " + host.name);
    SHUNT_SSL(SSL_set_accept_state)(session.get());
    return session.release();
  }

 private:
  using Extensions = std::vector<std::pair<int, const char*>>;
  static constexpr int kFailed = EIO;

  static Owned<EVP_PKEY> NewKey() {
    return {SHUNT_SSL(EVP_PKEY_Q_keygen)(nullptr, nullptr, "EC", "P-256"),
            SHUNT_SSL(EVP_PKEY_free)};
  }

  // Null on failure. The first that is issued is the root.
  Owned<X509> Issue(EVP_PKEY* key, const std::string& subject, long days,
                    Extensions extensions) const {
    Owned<X509> owned(SHUNT_SSL(X509_new)(), SHUNT_SSL(X509_free));
    X509* const made = owned.get();
    if (made == nullptr) return owned;
    X509* const issuer = root_ ? root_.get() : made;
    SHUNT_SSL(X509_set_version)(made, X509_VERSION_3);
    SHUNT_SSL(ASN1_INTEGER_set_int64)(SHUNT_SSL(X509_get_serialNumber)(made),
                                      *ParseInteger('1' + RandomHex(7), 16));
    SHUNT_SSL(X509_gmtime_adj)(SHUNT_SSL(X509_getm_notBefore)(made), -kDay);
    SHUNT_SSL(X509_gmtime_adj)(SHUNT_SSL(X509_getm_notAfter)(made), days * kDay);
    SHUNT_SSL(X509_set_pubkey)(made, key);
    SHUNT_SSL(X509_NAME_add_entry_by_txt)(
        SHUNT_SSL(X509_get_subject_name)(made), "CN", MBSTRING_ASC,
        reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
    SHUNT_SSL(X509_set_issuer_name)(made, SHUNT_SSL(X509_get_subject_name)(issuer));
    X509V3_CTX context{};
    SHUNT_SSL(X509V3_set_ctx)(&context, issuer, made, nullptr, nullptr, 0);
    extensions.insert(extensions.begin(), {NID_subject_key_identifier, "hash"});
    for (const auto& [kind, text] : extensions) {
      const Owned<X509_EXTENSION> extension(
          SHUNT_SSL(X509V3_EXT_conf_nid)(nullptr, &context, kind, text),
          SHUNT_SSL(X509_EXTENSION_free));
      if (!extension || SHUNT_SSL(X509_add_ext)(made, extension.get(), -1) != 1)
        return {nullptr, nullptr};
    }
    if (SHUNT_SSL(X509_sign)(made, own_key_.get(), SHUNT_SSL(EVP_sha256)()) == 0) owned.reset();
    return owned;
  }

  const Owned<SSL_CTX> context_{SHUNT_SSL(SSL_CTX_new)(SHUNT_SSL(TLS_server_method)()),
                                SHUNT_SSL(SSL_CTX_free)};
  const Owned<EVP_PKEY> own_key_ = NewKey();
  const Owned<EVP_PKEY> hosts_key_ = NewKey();
  Owned<X509> root_{nullptr, nullptr};
  std::string pem_;
};

}  // namespace

Expected<Authority*> Authority::OfProcess() {
  SHUNT_TRY(kLibraries.Check());
  // Never destroyed, since connections may still be served while the host exits.
  static auto* const kAuthority = new KeyHolder;
  if (kAuthority->pem().empty()) return Fail(EIO, "cannot make a certificate authority");
  return kAuthority;
}

}  // namespace shunt::net
