#include "net/channel.h"

#include <sys/socket.h>

#include <cstring>

#include "base/tasks/wait.h"
#include "net/gate.h"
#include "net/tls/openssl.h"

namespace shunt::net {
namespace {

constexpr std::size_t kBufferSize = 128 << 10;
constexpr std::size_t kRecordsSize = 64 << 10;
constexpr std::size_t kTlsBytes = 3 * kRecordsSize;

}  // namespace

Channel::Channel(UniqueFd socket)
    : socket_(std::move(socket)),
      memory_(Resource::kOverhead, kBufferSize),
      buffer_(std::make_unique_for_overwrite<char[]>(kBufferSize)) {}

Channel::~Channel() {
  if (tls_ != nullptr) SHUNT_SSL(SSL_free)(tls_);
}

Expected<std::size_t> Channel::Receive(char* into, std::size_t room) const {
  const ssize_t count = TEMP_FAILURE_RETRY(recv(socket(), into, room, MSG_DONTWAIT));
  if (count < 0) return Fail(errno);
  return count;
}

// OpenSSL gets no socket: it would block where no limit reaches, and raise SIGPIPE.
Expected<std::size_t> Channel::ReceiveRecords() {
  std::array<char, kRecordsSize> records;
  const std::size_t count = SHUNT_TRY(Receive(records.data(), records.size()));
  SHUNT_SSL(BIO_write)(SHUNT_SSL(SSL_get_rbio)(tls_), records.data(), static_cast<int>(count));
  return count;
}

Expected<std::size_t> Channel::TryRead() {
  std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == kBufferSize) return Fail(EMSGSIZE);
  const std::size_t before = end_;
  if (tls_ == nullptr)
    return (end_ += SHUNT_TRY(Receive(&buffer_[end_], kBufferSize - end_))) - before;

  const std::lock_guard lock(tls_mutex_);
  while (end_ < kBufferSize) {
    SHUNT_SSL(ERR_clear_error)();
    const int count =
        SHUNT_SSL(SSL_read)(tls_, &buffer_[end_], static_cast<int>(kBufferSize - end_));
    if (count > 0) {
      end_ += count;
      continue;
    }
    const int cause = SHUNT_SSL(SSL_get_error)(tls_, count);
    if (end_ > before || cause == SSL_ERROR_ZERO_RETURN) break;
    if (cause != SSL_ERROR_WANT_READ) return std::unexpected(DescribeTlsFailure());
    if (SHUNT_TRY(ReceiveRecords()) == 0) break;
    CheckBudget();
  }
  return end_ - before;
}

Expected<bool> Channel::Fill(Deadline until) {
  while (true) {
    CheckBudget();
    const Expected<std::size_t> count = TryRead();
    if (count) return *count > 0;
    if (count.error().code != EAGAIN) return std::unexpected(count.error());
    std::array events{pollfd{socket(), POLLIN}, pollfd{reader_, 0}};
    if (!WaitForFds(events, until)) return Fail(ETIMEDOUT);
    if (events[1].revents != 0) return false;
  }
}

bool Channel::IsReady() {
  if (begin_ < end_) return true;
  const Expected<std::size_t> count = TryRead();
  return count || count.error().code != EAGAIN;
}

Expected<void> Channel::Send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(socket(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      WaitForFd(socket(), POLLOUT);
    } else if (errno != EINTR) {
      return Fail(errno);
    }
  }
  return {};
}

std::string Channel::TakeRecords() {
  BIO* const outgoing = SHUNT_SSL(SSL_get_wbio)(tls_);
  std::string records;
  records.resize_and_overwrite(
      SHUNT_SSL(BIO_ctrl_pending)(outgoing), [&](char* start, std::size_t size) {
        return std::max(SHUNT_SSL(BIO_read)(outgoing, start, static_cast<int>(size)), 0);
      });
  return records;
}

Expected<void> Channel::Write(std::string_view bytes) {
  if (tls_ == nullptr) return Send(bytes);
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kRecordsSize);
    std::unique_lock lock(tls_mutex_);
    SHUNT_SSL(ERR_clear_error)();
    if (SHUNT_SSL(SSL_write)(tls_, bytes.data(), static_cast<int>(size)) <= 0) return Fail(EPIPE);
    const std::string records = TakeRecords();
    lock.unlock();
    SHUNT_TRY(Send(records));
    bytes.remove_prefix(size);
  }
  return {};
}

void Channel::EndWriting() {
  if (tls_ != nullptr) {
    std::unique_lock lock(tls_mutex_);
    SHUNT_SSL(SSL_shutdown)(tls_);
    const std::string records = TakeRecords();
    lock.unlock();
    std::ignore = Send(records);
  }
  shutdown(socket(), SHUT_WR);
}

Expected<void> Channel::StartTls(SSL* session) {
  tls_ = session;
  memory_.Set(kBufferSize + kTlsBytes);
  BIO* const incoming = SHUNT_SSL(BIO_new)(SHUNT_SSL(BIO_s_mem)());
  SHUNT_SSL(SSL_set_bio)(tls_, incoming, SHUNT_SSL(BIO_new)(SHUNT_SSL(BIO_s_mem)()));
  SHUNT_SSL(SSL_set_options)(tls_, SSL_OP_NO_RENEGOTIATION);
  SHUNT_SSL(BIO_write)(incoming, buffered().data(), static_cast<int>(buffered().size()));
  begin_ = end_;
  while (true) {
    SHUNT_SSL(ERR_clear_error)();
    const int result = SHUNT_SSL(SSL_do_handshake)(tls_);
    if (result != 1 && SHUNT_SSL(SSL_get_error)(tls_, result) != SSL_ERROR_WANT_READ) {
      const Error failure = DescribeTlsFailure();
      std::ignore = Send(TakeRecords());
      return std::unexpected(failure);
    }
    SHUNT_TRY(Send(TakeRecords()));
    if (result == 1) return {};
    WaitForFd(socket(), POLLIN);
    if (ReceiveRecords().value_or(0) == 0)
      return Fail(kBadHandshake, "the connection was closed during the TLS handshake");
  }
}

Error Channel::DescribeTlsFailure() const {
  if (const long verdict = SHUNT_SSL(SSL_get_verify_result)(tls_); verdict != X509_V_OK)
    return {fmt::format("SSL certificate problem: {}",
                        SHUNT_SSL(X509_verify_cert_error_string)(verdict)),
            kUntrusted};
  const char* const reason = SHUNT_SSL(ERR_reason_error_string)(SHUNT_SSL(ERR_peek_last_error)());
  return {fmt::format("TLS failed: {}", reason != nullptr ? reason : "the connection broke"),
          kBadHandshake};
}

}  // namespace shunt::net
