// From curl's options to libcurl's.
#include <algorithm>

#include "base/http/connection.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/web/curl/args.h"

namespace shunt::commands::web {
namespace {

using Kind = CurlArgs::Data::Kind;

bool IsLineEnd(char c) { return c == '\r' || c == '\n'; }

// Which of HTTP and HTTPS a list such as "=https" or "-all,+http" leaves.
std::string ReadProtocols(std::string_view list) {
  std::vector<std::string> left{"http", "https"};
  for (std::string_view word : Split(list, ',')) {
    const char sign = !word.empty() && !IsAlpha(word.front()) ? word.front() : '+';
    if (word.starts_with(sign)) word.remove_prefix(1);
    if (sign == '=') left.clear();
    for (const char* name : {"http", "https"}) {
      if (word != "all" && ToLower(word) != name) continue;
      std::erase(left, name);
      if (sign != '-') left.emplace_back(name);
    }
  }
  if (left.empty()) Die("'{}' leaves neither http nor https", list);
  return Join(left, ",");
}

}  // namespace

CurlRequest::CurlRequest(Context& ctx, const CurlArgs& args, Transfer& transfer)
    : ctx_(ctx), args_(args), transfer_(transfer) {
  constexpr long kMostRedirects = 50;
  constexpr long kUsualSpeedSeconds = 30;
  const http::CurlHandle& curl = transfer.curl();
  curl.Set(CURLOPT_USERAGENT,
           fmt::format("curl/{}", SHUNT_CURL(curl_version_info)(CURLVERSION_NOW)->version).c_str());
  curl.Set(CURLOPT_MAXREDIRS, kMostRedirects);
  for (const auto& [option, number] : args.numbers) {
    // Either of these two starts the watch on speed.
    if (option == CURLOPT_LOW_SPEED_LIMIT) curl.Set(CURLOPT_LOW_SPEED_TIME, kUsualSpeedSeconds);
    if (option == CURLOPT_LOW_SPEED_TIME) curl.Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  }
  for (const auto& [option, number] : args.numbers) curl.Set(option, number);
  for (const auto& [option, text] : args.texts) curl.Set(option, text.c_str());
  curl.Set(CURLOPT_POSTREDIR, args.kept_posts);
  curl.Set(CURLOPT_FAILONERROR, args.failing == CurlArgs::Failing::kWithoutBody ? 1L : 0L);
  curl.Set(CURLOPT_FILETIME, args.takes_remote_time ? 1L : 0L);
  if (args.user) curl.Set(CURLOPT_USERPWD, args.user->c_str());
  if (args.method) curl.Set(CURLOPT_CUSTOMREQUEST, args.method->c_str());
  if (args.protocols) curl.Set(CURLOPT_PROTOCOLS_STR, ReadProtocols(*args.protocols).c_str());
  if (args.redirect_protocols)
    curl.Set(CURLOPT_REDIR_PROTOCOLS_STR, ReadProtocols(*args.redirect_protocols).c_str());
  transfer.SetTimeouts(args.connect_seconds, args.whole_seconds);
  SetData();
  if (args.is_head) curl.Set(CURLOPT_NOBODY, 1L);
  SetHeaders();
  SetCookies();
  SetTls();
  write_out_ = args.write_out.value_or("");
  if (!write_out_.starts_with('@')) return;
  write_out_ = Read(write_out_.substr(1), "-w");
  std::erase_if(write_out_, IsLineEnd);
}

// curl itself would go on with an empty body, and succeed.
std::string CurlRequest::Read(const std::string& path, std::string_view option) {
  Expected<StreamPtr> stream = ctx_.OpenInput(path);
  if (!stream)
    throw CommandError{
        fmt::format("option {}: cannot read {}: {}", option, path, stream.error().Message()),
        CURLE_READ_ERROR};
  std::string text = Reader(*std::move(stream)).ReadAll();
  charge_.Add(2 * text.size());
  return text;
}

std::string CurlRequest::Encode(const std::string& text, std::string_view option) {
  const std::size_t joint = text.contains('=') ? text.find('=') : text.find('@');
  const bool has_joint = joint != std::string::npos;
  const std::string rest = has_joint ? text.substr(joint + 1) : text;
  const std::string content = has_joint && text[joint] == '@' ? Read(rest, option) : rest;
  charge_.Add(6 * content.size());
  std::string encoded = http::PercentEncode(content, " ");
  std::ranges::replace(encoded, ' ', '+');
  return has_joint && joint > 0 ? text.substr(0, joint) + '=' + encoded : encoded;
}

void CurlRequest::SetData() {
  for (const auto& [kind, text] : args_.data) {
    const bool is_file = kind != Kind::kRaw && text.starts_with('@');
    std::string piece = kind == Kind::kEncoded ? Encode(text, "--data-urlencode")
                        : is_file              ? Read(text.substr(1), "-d")
                                               : text;
    if (is_file && kind == Kind::kText) std::erase_if(piece, IsLineEnd);
    if (&text != &args_.data.front().text && kind != Kind::kJson) body_ += '&';
    body_ += piece;
  }
  if (args_.puts_data_in_query) {
    query_ = std::move(body_);
  } else if (!args_.data.empty()) {
    transfer_.curl().Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body_.size()));
    transfer_.curl().Set(CURLOPT_POSTFIELDS, body_.c_str());
  }
  for (const std::string& text : args_.queries)
    query_.append(query_.empty() ? "" : "&")
        .append(text.starts_with('+') ? text.substr(1) : Encode(text, "--url-query"));
  // As curl writes a query's escapes.
  for (std::size_t at = 0; (at = query_.find('%', at)) != std::string::npos; ++at) {
    if (const std::string digits = query_.substr(at + 1, 2); ParseInteger<std::uint8_t>(digits, 16))
      query_.replace(at + 1, 2, ToLower(digits));
  }
}

void CurlRequest::SetHeaders() {
  std::vector<std::string> lines;
  for (const std::string& header : args_.headers) {
    if (!header.starts_with('@')) {
      lines.push_back(header);
      continue;
    }
    const std::string text = Read(header.substr(1), "-H");
    charge_.Add(std::ranges::count(text, '\n') * 4 * sizeof(std::string));
    for (const std::string_view line : Split(text, '\n')) {
      if (!TrimSpace(line).empty()) lines.emplace_back(line.substr(0, line.find('\r')));
    }
  }
  const bool is_json = std::ranges::count(args_.data, Kind::kJson, &CurlArgs::Data::kind) > 0;
  for (const std::string name : {"Content-Type", "Accept"}) {
    const auto is_given = [&](const std::string& line) {
      return ToLower(line.substr(0, line.find_first_of(":;"))) == ToLower(name);
    };
    if (is_json && std::ranges::none_of(lines, is_given))
      lines.push_back(name + ": application/json");
  }
  transfer_.SetHeaders(lines);
}

void CurlRequest::SetCookies() {
  std::vector<std::string> pairs;
  if (args_.cookie_jar) transfer_.LoadCookies({});
  for (const std::string& cookie : args_.cookies) {
    if (cookie.contains('=')) {
      pairs.push_back(cookie);
    } else {
      transfer_.LoadCookies(cookie == "-" || ctx_.files.Stat(cookie) ? Read(cookie, "-b") : "");
    }
  }
  if (!pairs.empty()) transfer_.curl().Set(CURLOPT_COOKIE, Join(pairs, ";").c_str());
}

void CurlRequest::SetTls() {
  std::optional<std::string> authorities = args_.authorities;
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const auto path = ctx_.env.Get(variable);
    if (!authorities && path && ctx_.files.Stat(*path)) authorities = *path;
  }
  if (authorities) {
    Expected<std::string> pem = ctx_.files.ReadFile(*authorities);
    if (!pem)
      throw CommandError{"(77) error setting certificate file: " + *authorities,
                         CURLE_SSL_CACERT_BADFILE};
    charge_.Add(8 * pem->size());
    transfer_.TrustOnly(*std::move(pem));
  }
  if (!args_.certificate) return;
  for (const auto& [option, path] :
       {std::pair{CURLOPT_SSLCERT_BLOB, *args_.certificate},
        {CURLOPT_SSLKEY_BLOB, args_.key.value_or(*args_.certificate)}}) {
    std::string pem = Read(path, "--cert");
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    transfer_.curl().Set(option, &blob);
  }
  transfer_.curl().Set(CURLOPT_KEYPASSWD, "");  // Or OpenSSL would ask at the host's terminal.
}

}  // namespace shunt::commands::web
