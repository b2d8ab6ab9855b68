#include "commands/web/transfer.h"

#include <cmath>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::commands::web {
namespace {

constexpr double kUsualConnectSeconds = 300;
constexpr long kMostKeptConnections = 3;

const net::Network& NetworkOf(const Context& ctx) {
  if (ctx.services.network == nullptr) Die("there is no network here");
  return *ctx.services.network;
}

std::unique_ptr<http::CurlHandle> MakeHandle() {
  Expected<std::unique_ptr<http::CurlHandle>> made = http::CurlHandle::Make();
  if (!made) Die("{}", made.error().Message());
  return *std::move(made);
}

curl_off_t SizeOf(Stream& stream) {
  const FileInfo info = stream.Info();
  const Expected<std::uint64_t> position = stream.Seek(0, Stream::Whence::kCurrent);
  return info.is_regular() && position == 0U ? static_cast<curl_off_t>(info.size) : -1;
}

}  // namespace

// No exception may pass through libcurl.
template <typename Answer>
Answer Transfer::Guarded(Answer failure, const auto& work) {
  if (thrown_) return failure;
  try {
    return work();
  } catch (...) {
    thrown_ = std::current_exception();
    return failure;
  }
}

Transfer::Transfer(Context& ctx) : ctx_(ctx), connector_(NetworkOf(ctx)), curl_(MakeHandle()) {
  // With an address for every host, libcurl has nothing to look up.
  no_lookup_.Add("::127.0.0.1:");
  curl_->Set(CURLOPT_CONNECT_TO, no_lookup_.get());
  curl_->Set(CURLOPT_PROXY, "");
  curl_->Set(CURLOPT_PROTOCOLS_STR, "http,https");
  curl_->Set(CURLOPT_TCP_NODELAY, 0L);  // The real socket has it.
  curl_->Set(CURLOPT_ERRORBUFFER, error_text_.data());
  curl_->KeepAtMost(kMostKeptConnections);
  SetCallbacks();
}

Transfer::~Transfer() {
  thrown_ = std::make_exception_ptr(Stop());  // No callback may run any more.
  curl_.reset();
  if (meter_ != nullptr) std::fclose(meter_);
}

void Transfer::SetCallbacks() {
  for (const CURLoption data : {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_SSL_CTX_DATA,
                                CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_DEBUGDATA})
    curl_->Set(data, this);
  curl_->Set(
      CURLOPT_OPENSOCKETFUNCTION, +[](Transfer* self, curlsocktype, curl_sockaddr* address) {
        return self->Guarded(CURL_SOCKET_BAD, [&] {
          const Expected<int> opened = self->OpenSocket(*address);
          if (!opened) self->cause_ = opened.error();
          return opened.value_or(CURL_SOCKET_BAD);
        });
      });
  curl_->Set(
      CURLOPT_PREREQFUNCTION, +[](Transfer* self, char*, char*, int, int) {
        return self->handover_.Complete() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
      });
  curl_->Set(
      CURLOPT_SSL_CTX_FUNCTION, +[](CURL*, void* context, Transfer* self) {
        return self->Guarded(CURLE_SSL_CACERT_BADFILE, [&] {
          return self->handover_.Complete() && self->SetUpTrust(context) ? CURLE_OK
                                                                         : CURLE_SSL_CACERT_BADFILE;
        });
      });
  curl_->Set(
      CURLOPT_HEADERFUNCTION, +[](char* bytes, size_t, size_t size, Transfer* self) {
        return self->Guarded(false, [&] { return self->TakeHeader({bytes, size}); }) ? size : 0;
      });
  curl_->Set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, Transfer* self) {
        return self->Guarded(false,
                             [&] {
                               CheckBudget();
                               return self->on_body({bytes, size});
                             })
                   ? size
                   : 0;
      });
  curl_->Set(
      CURLOPT_DEBUGFUNCTION,
      +[](CURL*, curl_infotype kind, char* bytes, size_t size, Transfer* self) {
        return self->Guarded(0, [&] {
          if (self->on_trace) self->on_trace(kind, {bytes, size});
          return 0;
        });
      });
  // Or libcurl would read the host's stdin.
  curl_->Set(CURLOPT_READFUNCTION, ReadSource);
  curl_->Set(CURLOPT_READDATA, static_cast<void*>(nullptr));
}

Expected<int> Transfer::OpenSocket(curl_sockaddr& address) {
  std::optional<Url> url = Url::Parse(curl_->Get<char*>(CURLINFO_EFFECTIVE_URL));
  if (!url || !url->is_web()) return Fail(EPROTONOSUPPORT);
  connected_to_ = *std::move(url);
  const Expected<net::Host> host =
      net::Host::Parse(connected_to_.host == kHostName ? "localhost" : connected_to_.host);
  if (!host) return Fail(net::kUnknownHost, "Could not resolve host: " + connected_to_.host);
  double seconds = connect_seconds_ > 0 ? connect_seconds_ : kUsualConnectSeconds;
  if (whole_seconds_ > 0) seconds = std::min(seconds, whole_seconds_);
  net::Connector::Link link = SHUNT_TRY(connector_.Connect(
      {std::string(ctx_.name), ctx_.process.cwd, {*host, connected_to_.port}},
      {connected_to_.scheme == "https" ? net::Scheme::kHttps : net::Scheme::kHttp,
       connected_to_.host == first_host_ ? std::string_view(host_header_) : "",
       std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds))}));
  time_to_admit_ += link.time_to_admit;
  SetTimers();
  peer_ = link.peer ? link.peer->Text() : "";
  is_relayed_ = link.is_relayed;
  if (on_connected) on_connected();
  const int socket = SHUNT_TRY(handover_.Begin(std::move(link.socket), address));
  // One that is kept but never used could hold up a server that serves one at a time.
  const bool is_usable_again =
      connected_to_.scheme == "https" ? link.is_direct : handover_.has_address();
  curl_->Set(CURLOPT_FORBID_REUSE, is_usable_again ? 0L : 1L);
  return socket;
}

Expected<void> Transfer::SetUpTrust(void* context) const {
  auto* const tls = static_cast<ssl_ctx_st*>(context);
  if (is_relayed_) return net::TrustOnlyShunt(tls);
  const auto& settings = connector_.network().uplink.settings;
  return authorities_.empty() && settings ? settings->trust().ShareWith(tls) : Expected<void>();
}

void Transfer::SetHeaders(const std::vector<std::string>& lines) {
  http::CurlList list;
  host_header_.clear();
  for (const std::string& line : lines) {
    list.Add(line);
    if (host_header_.empty() && ToLower(line.substr(0, 5)) == "host:")
      host_header_ = TrimSpace(std::string_view(line).substr(5));
  }
  curl_->Set(CURLOPT_HTTPHEADER, list.get());
  header_list_ = std::move(list);
}

void Transfer::SetTimeouts(double connecting, double whole) {
  constexpr double kLongest = 1e6;
  connect_seconds_ = std::min(connecting, kLongest);
  whole_seconds_ = std::min(whole, kLongest);
}

void Transfer::SetTimers() const {
  const auto milliseconds = [&](double seconds) {
    return std::lround(std::ceil(seconds * 1000) + time_to_admit_.count() * 1000);
  };
  curl_->Set(CURLOPT_CONNECTTIMEOUT_MS,
             milliseconds(connect_seconds_ > 0 ? connect_seconds_ : kUsualConnectSeconds));
  curl_->Set(CURLOPT_TIMEOUT_MS, whole_seconds_ > 0 ? milliseconds(whole_seconds_) : 0);
}

void Transfer::TrustOnly(std::string pem) {
  authorities_ = std::move(pem) + '\n';
  curl_blob blob{authorities_.data(), authorities_.size(), CURL_BLOB_NOCOPY};
  curl_->Set(CURLOPT_CAINFO_BLOB, &blob);
}

std::size_t Transfer::ReadSource(char* into, std::size_t size, std::size_t count, void* source) {
  if (source == nullptr) return 0;
  const Source& from = *static_cast<Source*>(source);
  return from.transfer.Guarded<std::size_t>(CURL_READFUNC_ABORT, [&] {
    CheckBudget();
    return from.stream->Read(size * count, Stream::kNoDelimiter).bytes.copy(into, size * count);
  });
}

int Transfer::SeekSource(void* source, curl_off_t offset, int /*origin*/) {
  const Source& from = *static_cast<Source*>(source);
  return from.transfer.Guarded(CURL_SEEKFUNC_FAIL, [&] {
    return from.stream->Seek(offset, Stream::Whence::kStart) ? CURL_SEEKFUNC_OK
                                                             : CURL_SEEKFUNC_CANTSEEK;
  });
}

void Transfer::SetUpload(StreamPtr stream) {
  curl_->Set(CURLOPT_UPLOAD, 1L);
  curl_->Set(CURLOPT_INFILESIZE_LARGE, SizeOf(*stream));
  Source& source = sources_.emplace_back(Source{*this, std::move(stream)});
  curl_->Set(CURLOPT_READDATA, &source);
  curl_->Set(CURLOPT_SEEKDATA, &source);
  curl_->Set(CURLOPT_SEEKFUNCTION, SeekSource);
}

void Transfer::SetData(curl_mimepart* part, StreamPtr stream) {
  const curl_off_t size = SizeOf(*stream);
  SHUNT_CURL(curl_mime_data_cb)(part, size, ReadSource, SeekSource, nullptr,
                                &sources_.emplace_back(Source{*this, std::move(stream)}));
}

void Transfer::ShowProgress() {
  const auto write = [](void* transfer, const char* bytes, std::size_t size) {
    auto& self = *static_cast<Transfer*>(transfer);
    return self.Guarded<ssize_t>(0, [&] {
      self.ctx_.WriteError({bytes, size});
      return static_cast<ssize_t>(size);
    });
  };
  meter_ = fopencookie(this, "w", {.write = write});
  if (meter_ == nullptr) throw std::bad_alloc();
  std::setvbuf(meter_, nullptr, _IOLBF, 0);
  curl_->Set(CURLOPT_STDERR, meter_);
  curl_->Set(CURLOPT_NOPROGRESS, 0L);
}

void Transfer::LoadCookies(std::string_view text) {
  curl_->Set(CURLOPT_COOKIEFILE, "");  // It only starts the engine.
  for (const std::string_view line : Split(text, '\n')) {
    CheckBudget();
    // Any other line would be a command to libcurl.
    if (line.contains('\t') || ToLower(line).starts_with("set-cookie:"))
      curl_->Set(CURLOPT_COOKIELIST, std::string(line).c_str());
  }
}

std::string Transfer::ListCookies() const {
  auto* const list = curl_->Get<curl_slist*>(CURLINFO_COOKIELIST);
  std::string text;
  for (const curl_slist* cookie = list; cookie != nullptr; cookie = cookie->next)
    text.insert(0, std::string(cookie->data) + '\n');
  SHUNT_CURL(curl_slist_free_all)(list);
  return text;
}

bool Transfer::TakeHeader(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    headers_.clear();
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    headers_.emplace_back(ToLower(line.substr(0, colon)), TrimSpace(line.substr(colon + 1)));
  }
  // libcurl keeps them too, for all the responses of a transfer.
  headers_charge_.Add(2 * (line.size() + sizeof(headers_.front())));
  return !on_header || on_header(line);
}

std::string Transfer::Header(std::string_view name) const {
  const auto found =
      std::ranges::find_if(headers_, [&](const auto& header) { return header.first == name; });
  return found != headers_.end() ? found->second : "";
}

std::string Transfer::SuggestedName() const {
  constexpr std::string_view kKey = "filename=";
  const std::string header = Header("content-disposition");
  const std::size_t key = header.find(kKey);
  if (key == std::string::npos) return {};
  std::string_view name = std::string_view(header).substr(key + kKey.size());
  const char end = name.starts_with('"') || name.starts_with('\'') ? name.front() : ';';
  if (end != ';') name.remove_prefix(1);
  name = name.substr(0, name.find(end));
  return std::string(name.substr(name.find_last_of("/\\") + 1));
}

Transfer::Outcome Transfer::Explain(Error cause) const {
  const std::string start =
      fmt::format("Failed to connect to {} port {}", connected_to_.host, connected_to_.port);
  const auto after =
      fmt::format("{} after {} ms", start, curl_->Get<curl_off_t>(CURLINFO_TOTAL_TIME_T) / 1000);
  switch (cause.code) {
    case net::kUnknownHost: return {CURLE_COULDNT_RESOLVE_HOST, cause.message, cause};
    case net::kUntrusted: return {CURLE_PEER_FAILED_VERIFICATION, cause.message, cause};
    case net::kBadHandshake: return {CURLE_SSL_CONNECT_ERROR, cause.message, cause};
    case EPROTO: return {CURLE_RECV_ERROR, cause.message, cause};
    case ETIMEDOUT: return {CURLE_OPERATION_TIMEDOUT, after + ": Timeout was reached", cause};
    default: break;
  }
  if (cause.message.empty() || cause.message.ends_with(ErrorText(cause.code)))
    return {CURLE_COULDNT_CONNECT,
            after + ": Couldn't connect to server" +
                (cause.message.contains("proxy") ? " (" + cause.message + ")" : ""),
            cause};
  return {CURLE_COULDNT_CONNECT, start + ": " + cause.message, cause};
}

Transfer::Outcome Transfer::Perform(const std::string& url) {
  first_host_ = Url::Parse(url).value_or(Url()).host;
  error_text_.front() = '\0';
  headers_.clear();
  headers_charge_.Set(0);
  cause_.reset();
  time_to_admit_ = {};
  SetTimers();
  curl_->Set(CURLOPT_URL, url.c_str());
  curl_->Start();
  while (!curl_->result() && !thrown_) curl_->Step(kNever);
  curl_->Stop();
  handover_ = {};  // If it was not completed, libcurl has closed that number.
  if (thrown_) std::rethrow_exception(thrown_);
  for (Error& report : connector_.TakeReports()) {
    if (report.code == 0) {
      ctx_.WriteError(fmt::format("shunt: {}\n", report.message));
    } else if (!cause_) {
      cause_ = std::move(report);
    }
  }
  if (cause_) return Explain(*cause_);
  const CURLcode code = *curl_->result();
  if (code == CURLE_OK) return {};
  return {code,
          error_text_.front() != '\0' ? error_text_.data() : SHUNT_CURL(curl_easy_strerror)(code)};
}

}  // namespace shunt::commands::web
