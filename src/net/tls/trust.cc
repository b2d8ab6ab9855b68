#include "net/tls/trust.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/http/libcurl.h"
#include "base/tasks/per_process.h"
#include "base/text/text.h"
#include "net/tls/authority.h"
#include "net/tls/openssl.h"

namespace shunt::net {
namespace {

struct LatestTrust {
  std::mutex mutex;
  std::string version;
  std::shared_ptr<Trust> trust;
};

// Only certificates: programs get to read this, and such a file may hold a key too.
void AddCertificates(const std::filesystem::path& path, std::set<std::string>& certificates) {
  constexpr std::string_view kBegin = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view kEnd = "-----END CERTIFICATE-----";
  const std::string text = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  for (std::size_t begin = 0, end = 0; (begin = text.find(kBegin, end)) != std::string::npos &&
                                       (end = text.find(kEnd, begin)) != std::string::npos;)
    certificates.insert(text.substr(begin, end + kEnd.size() - begin) + '\n');
}

std::string ReadSources(const std::vector<std::string>& sources) {
  std::set<std::string> certificates;
  for (const std::string& source : sources) {
    std::error_code is_no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(source, is_no_folder)) {
      // OpenSSL reads only the names that are hashes.
      if (ParseInteger(entry.path().stem().native(), 16))
        AddCertificates(entry.path(), certificates);
    }
    if (is_no_folder) AddCertificates(source, certificates);
  }
  std::string pem;
  for (const std::string& certificate : certificates) pem += certificate;
  return pem;
}

}  // namespace

std::vector<std::string> Trust::FindSources() {
  std::vector<std::string> sources;
  const auto add = [&](const char* variable) {
    const char* const value = std::getenv(variable);
    for (const std::string_view path : Split(value != nullptr ? value : "", ':')) {
      if (!path.empty()) sources.push_back(std::filesystem::absolute(path));
    }
  };
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"})
    add(variable);
  if (std::string bundle = http::SystemCertificateBundle(); sources.empty() && !bundle.empty())
    sources.push_back(std::move(bundle));
  for (const char* variable : {"SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}) add(variable);
  return sources;
}

std::shared_ptr<Trust> Trust::Of(const std::vector<std::string>& sources) {
  std::string version;
  for (const std::string& source : sources) {
    struct stat status{};
    stat(source.c_str(), &status);
    version += fmt::format("{} {}.{}\n", source, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  auto& latest = PerProcess<LatestTrust>();
  const std::lock_guard lock(latest.mutex);
  if (latest.trust == nullptr || latest.version != version) {
    latest.trust = std::make_shared<Trust>(ReadSources(sources));
    latest.version = version;
  }
  return latest.trust;
}

Trust::~Trust() {
  if (context_ != nullptr) SHUNT_SSL(SSL_CTX_free)(context_);
}

std::string Trust::Bundle() const {
  const Expected<Authority*> authority = Authority::OfProcess();
  return authority ? pem_ + (*authority)->pem() : pem_;
}

Expected<SSL_CTX*> Trust::Context() {
  const std::lock_guard lock(mutex_);
  if (context_ != nullptr) return context_;
  SHUNT_TRY(kLibraries.Check());
  context_ = SHUNT_SSL(SSL_CTX_new)(SHUNT_SSL(TLS_client_method)());
  if (context_ == nullptr) return Fail(EIO, "cannot start OpenSSL");
  SHUNT_SSL(SSL_CTX_ctrl)(context_, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, nullptr);
  SHUNT_SSL(SSL_CTX_set_verify)(context_, SSL_VERIFY_PEER, nullptr);
  X509_STORE* const store = SHUNT_SSL(SSL_CTX_get_cert_store)(context_);
  SHUNT_SSL(X509_STORE_set_flags)(store, X509_V_FLAG_PARTIAL_CHAIN);
  const Owned<BIO> text(SHUNT_SSL(BIO_new_mem_buf)(pem_.data(), static_cast<int>(pem_.size())),
                        SHUNT_SSL(BIO_vfree));
  while (X509* const certificate =
             SHUNT_SSL(PEM_read_bio_X509)(text.get(), nullptr, nullptr, nullptr)) {
    SHUNT_SSL(X509_STORE_add_cert)(store, certificate);
    SHUNT_SSL(X509_free)(certificate);
  }
  SHUNT_SSL(ERR_clear_error)();
  return context_;
}

Expected<SSL*> Trust::NewSession(const Host& host) {
  SSL_CTX* const context = SHUNT_TRY(Context());
  Owned<SSL> session(SHUNT_SSL(SSL_new)(context), SHUNT_SSL(SSL_free));
  std::string name = host.name;
  if (!session || SHUNT_SSL(SSL_set1_host)(session.get(), name.c_str()) != 1)
    return Fail(EIO, "cannot start TLS with " + name);
  if (!host.address)
    SHUNT_SSL(SSL_ctrl)(session.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                        name.data());
  SHUNT_SSL(SSL_set_connect_state)(session.get());
  return session.release();
}

Expected<void> Trust::ShareWith(SSL_CTX* context) {
  SSL_CTX* const own = SHUNT_TRY(Context());
  SHUNT_SSL(SSL_CTX_ctrl)(context, SSL_CTRL_SET_VERIFY_CERT_STORE, 1,
                          SHUNT_SSL(SSL_CTX_get_cert_store)(own));
  return {};
}

Expected<void> TrustOnlyShunt(SSL_CTX* context) {
  const Authority* const authority = SHUNT_TRY(Authority::OfProcess());
  static auto* const kTrust = new Trust(authority->pem());
  return kTrust->ShareWith(context);
}

}  // namespace shunt::net
