// Listens, accepts, and keeps the connections' deadlines.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "server/http/transport/connection.h"

namespace shunt::server::http {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

class AsioTransport final : public Transport {
 public:
  explicit AsioTransport(const TransportOptions& options) : board_{options} {}
  ~AsioTransport() override {
    board_.io.stop();
    if (thread_.joinable()) thread_.join();
    ForEachConnection([](Connection& connection) { connection.Close(); });
  }

  Expected<std::string> Bind() override {
    const TransportOptions& options = board_.options;
    std::string step;
    try {
      if (!options.tls_certificate.empty()) LoadCertificate(step);
      step = fmt::format("listen on {} port {}", options.host, options.port);
      const auto found = tcp::resolver(board_.io).resolve(
          options.host, std::to_string(options.port), tcp::resolver::numeric_service);
      acceptor_ = tcp::acceptor(board_.io, found.begin()->endpoint());
    } catch (const boost::system::system_error& error) {
      return std::unexpected(Error{fmt::format("cannot {}: {}", step, error.code().message())});
    }
    const tcp::endpoint bound = acceptor_.local_endpoint();
    const std::string address = bound.address().to_string();
    return fmt::format("{}://{}:{}", board_.tls ? "https" : "http",
                       bound.address().is_v6() ? '[' + address + ']' : address, bound.port());
  }

  std::string key_pin() override {
    if (!board_.tls) return "";
    unsigned char* key = nullptr;
    const int size = i2d_PUBKEY(SSL_CTX_get0_privatekey(board_.tls->native_handle()), &key);
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(key, std::max(size, 0), digest.data());
    OPENSSL_free(key);
    std::array<unsigned char, 2 * digest.size()> text{};
    return {text.data(), text.data() + EVP_EncodeBlock(text.data(), digest.data(), digest.size())};
  }

  void Start() override {
    Accept();
    Tend();
    thread_ = std::thread([this] { board_.io.run(); });
  }

  void StopAccepting() override {
    asio::post(board_.io, [this] {
      // Those in the kernel's queue have connected, and would be reset.
      error_code error;
      acceptor_.non_blocking(true, error);
      for (tcp::socket socket = acceptor_.accept(error); !error; socket = acceptor_.accept(error))
        std::make_shared<Connection>(board_, std::move(socket))->Open();
      acceptor_.close();
    });
  }

  void CloseConnections() override {
    asio::post(board_.io,
               [this] { ForEachConnection([](Connection& connection) { connection.Close(); }); });
  }

  std::size_t connection_count() const override { return board_.count; }

 private:
  void LoadCertificate(std::string& step) {
    const TransportOptions& options = board_.options;
    step = "use the certificate in " + options.tls_certificate;
    asio::ssl::context& tls = board_.tls.emplace(asio::ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
    SSL_CTX_set_options(tls.native_handle(), SSL_OP_NO_RENEGOTIATION);
    // Without this, OpenSSL would ask the terminal for a key's passphrase.
    tls.set_password_callback([](std::size_t, auto) { return std::string(); });
    tls.use_certificate_chain_file(options.tls_certificate);
    step =
        "use the key in " + options.tls_key + ", which must be the certificate's and not encrypted";
    tls.use_private_key_file(options.tls_key, asio::ssl::context::pem);
    if (SSL_CTX_check_private_key(tls.native_handle()) != 1)
      throw boost::system::system_error(asio::error::invalid_argument);
  }

  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error && !acceptor_.is_open()) return;
      if (error || board_.strangers.size() >= board_.options.most_strangers) CloseOldestStranger();
      if (!error) {
        std::make_shared<Connection>(board_, std::move(socket))->Open();
        return Accept();
      }
      // The client stays in the kernel's queue until a descriptor is free.
      pause_.expires_after(std::chrono::milliseconds(10));
      pause_.async_wait([this](error_code) { Accept(); });
    });
  }

  void CloseOldestStranger() {
    const auto oldest = std::ranges::find_if_not(board_.strangers, &Connection::awaits_response);
    if (oldest != board_.strangers.end()) (*oldest)->Close();
  }

  // One timer for all, so that a request does not pay for setting its own.
  void Tend() {
    ForEachConnection([now = SteadyClock::now()](Connection& connection) { connection.Tend(now); });
    clock_.expires_after(std::chrono::milliseconds(500));
    clock_.async_wait([this](error_code) { Tend(); });
  }

  template <typename Visit>
  void ForEachConnection(Visit visit) {
    for (ConnectionList* list : {&board_.strangers, &board_.trusted}) {
      for (auto next = list->begin(); next != list->end();) visit(**next++);
    }
  }

  Switchboard board_;
  tcp::acceptor acceptor_{board_.io};
  asio::steady_timer pause_{board_.io};
  asio::steady_timer clock_{board_.io};
  std::thread thread_;
};

}  // namespace
}  // namespace shunt::server::http

shunt::server::http::Transport* ShuntMakeTransport(
    const shunt::server::http::TransportOptions& options) {
  return new shunt::server::http::AsioTransport(options);
}
