#include "server/http/exchange.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

#include "server/json.h"
#include "store/database.h"

namespace shunt::server::http {
namespace {

// No response may run a script that is not the console's own, or be framed by another page.
constexpr std::string_view kCommonHeaders =
    "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n";

std::string UnescapeForm(std::string text) {
  std::ranges::replace(text, '+', ' ');
  return Unescape(text);
}

}  // namespace

void Exchange::ReadTarget() {
  if (const std::optional<Failure>& failure = wire_->head().failure) throw Failure(*failure);
  std::string_view target = wire_->head().target;
  host_ = Header("host").value_or("");
  // A whole URL, as a proxy sends, stands in for the Host header.
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (strncasecmp(wire_->head().target.c_str(), scheme.data(), scheme.size()) != 0) continue;
    target.remove_prefix(scheme.size());
    host_ = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(host_.size());
  }
  target_ = target;
  const std::size_t mark = std::min(target.find('?'), target.size());
  path_ = mark > 0 ? target.substr(0, mark) : "/";
  for (target.remove_prefix(mark); target.size() > 1;) {
    const std::string pair(target.substr(1, target.find('&', 1) - 1));
    target.remove_prefix(1 + pair.size());
    const std::size_t sign = pair.find('=');
    if (pair.empty()) continue;
    query_.emplace(UnescapeForm(pair.substr(0, sign)),
                   sign == std::string::npos ? "" : UnescapeForm(pair.substr(sign + 1)));
  }
}

void Exchange::ReadBody(std::size_t most, std::shared_ptr<Claim> claim, std::size_t copies) {
  // A full server must still take a cancellation, or the answer to an ask.
  constexpr std::size_t kAlwaysTaken = 4096;
  bytes_ = std::move(claim);
  wire_->Keep(bytes_);
  const auto make_room = [&](std::uint64_t size) {
    if (size > most)
      throw Failure{413, fmt::format("the body is over the limit of {} bytes (--max-body)", most)};
    if (size > kAlwaysTaken && size * copies > bytes_->amount()) bytes_->Set(size * copies);
  };
  make_room(wire_->head().length.value_or(0));
  body_.reserve(wire_->head().length.value_or(0));
  for (bool goes_on = true; goes_on; make_room(body_.size())) {
    const std::expected<bool, Failure> more = wire_->ReadBody(body_);
    if (!more) throw Failure(more.error());
    goes_on = *more;
  }
}

void Exchange::StreamBody(const std::function<void(std::string_view)>& take) {
  for (bool goes_on = true; goes_on; take(TakeBody())) {
    const std::expected<bool, Failure> more = wire_->ReadBody(body_);
    if (!more) throw Failure(more.error());
    goes_on = *more;
  }
}

std::optional<std::string> Exchange::Query(const std::string& name) const {
  if (query_.count(name) > 1) throw Failure{400, fmt::format("'{}' is given twice", name)};
  const auto found = query_.find(name);
  return found == query_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Exchange::Header(const std::string& name) const {
  const std::map<std::string, std::string>& headers = wire_->head().headers;
  const auto found = headers.find(name);
  return found == headers.end() ? std::nullopt : std::optional(found->second);
}

void Exchange::AddHeader(std::string_view name, std::string_view value) {
  added_headers_ += fmt::format("{}: {}\r\n", name, value);
}

void Exchange::Start(int status, std::optional<std::string> body) {
  status_ = status;
  wire_->Respond(status, std::string(kCommonHeaders) + added_headers_, std::move(body));
}

void Exchange::BeforeReply(std::function<void(const Response&)> commit, bool wants_parts) {
  commit_ = std::move(commit);
  if (wants_parts) parts_.emplace();
}

bool Exchange::Commit(const Response& response) {
  try {
    if (commit_) std::exchange(commit_, nullptr)(response);
    return true;
  } catch (...) {
    added_headers_.clear();
    Fail(CurrentFailure());
    return false;
  }
}

void Exchange::Finish() { Commit({}); }

void Exchange::Reply(int status, std::string_view type, std::string body) {
  if (!type.empty()) AddHeader("Content-Type", type);
  Reply({status, {}, std::move(body)});
}

void Exchange::Reply(Response response) {
  response.headers = added_headers_ += response.headers;
  if (!Commit(response)) return;
  if (bytes_ != nullptr) bytes_->Force(response.body.size());
  Start(response.status, std::move(response.body));
}

void Exchange::Fail(const Failure& failure) {
  if (has_replied()) {
    is_broken_ = true;
    return wire_->Break();
  }
  added_headers_ += failure.headers;
  Reply(failure.status, "application/json", Dump({{"detail", failure.detail}}));
}

bool Exchange::SendPart(std::string_view type, std::string part) {
  if (!has_replied()) {
    AddHeader("Content-Type", type);
    Start(200, std::nullopt);
  }
  if (parts_ && parts_->size() <= kLargestKeptResponse) *parts_ += part;
  return !is_broken_ && wire_->SendPart(std::move(part));
}

void Exchange::SendLastPart(std::string_view type, std::string part) {
  if (!has_replied()) SendPart(type, "");
  if (Commit({status_, added_headers_, parts_ ? *parts_ + part : ""}))
    SendPart(type, std::move(part));
}

void Exchange::EndParts() {
  if (!is_broken_) wire_->EndParts();
}

Failure CurrentFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const store::StoreError& error) {
    return error.may_pass() ? Unavailable(error.what()) : Failure{500, error.what()};
  } catch (const std::exception& error) {
    return {500, fmt::format("internal error: {}", error.what())};
  }
}

std::string Unescape(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        throw Failure{400, "the address has a % without two hexadecimal digits"};
      }
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace shunt::server::http
