// wget: each URL in turn, through its redirects and tries.
#include <algorithm>
#include <cmath>

#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/web/transfer.h"
#include "commands/web/wget/log.h"

namespace shunt::commands::web {
namespace {

// Of several, the lowest above 1 is the result.
enum class Status : std::uint8_t {
  kOk = 0,
  kOther = 1,
  kFile = 3,
  kNetwork = 4,
  kCertificate = 5,
  kLogin = 6,
  kServer = 8
};

constexpr long kPartialContent = 206;
constexpr long kNotModified = 304;
constexpr long kUnauthorized = 401;
constexpr long kNothingLeft = 416;

class Downloader {
 public:
  Downloader(Context& ctx, const WgetArgs& args) : ctx_(ctx), args_(args), log_(ctx, args) {
    const http::CurlHandle& curl = transfer_.curl();
    curl.Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    curl.Set(CURLOPT_USERAGENT, args.user_agent.c_str());
    curl.Set(CURLOPT_HTTPAUTH,
             args.awaits_challenge ? CURLAUTH_BASIC | CURLAUTH_DIGEST : CURLAUTH_BASIC);
    curl.Set(CURLOPT_SSL_VERIFYPEER, args.checks_certificates ? 1L : 0L);
    curl.Set(CURLOPT_SSL_VERIFYHOST, args.checks_certificates ? 2L : 0L);
    curl.Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.Set(CURLOPT_LOW_SPEED_TIME, std::lround(std::ceil(std::min(args.silence_seconds, 1e6))));
    curl.Set(CURLOPT_MAX_RECV_SPEED_LARGE, static_cast<curl_off_t>(args.rate));
    if (args.referer) curl.Set(CURLOPT_REFERER, args.referer->c_str());
    if (args.wants_compression) curl.Set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (args.authorities) transfer_.TrustOnly(Read(*args.authorities));
    transfer_.SetTimeouts(args.connect_seconds, 0);
    transfer_.LoadCookies(
        args.cookies_from && ctx.files.Stat(*args.cookies_from) ? Read(*args.cookies_from) : "");
    transfer_.on_connected = [this] { LogConnecting("connected.\n"); };
    transfer_.on_header = [this](std::string_view line) { return TakeHeader(line); };
    transfer_.on_body = [this](std::string_view bytes) { return TakeBody(bytes); };
  }

  int Run() {
    if (args_.document && !args_.is_spider &&
        !(args_.keeps_existing && ctx_.files.Stat(*args_.document))) {
      output_.emplace(ctx_, *args_.document == "-" ? "" : *args_.document,
                      args_.continues ? kOpenAppend : kOpenWrite);
      if (const Expected<void> opened = output_->Open(); !opened)
        return static_cast<int>(FailToWrite(opened.error(), Status::kOther));
    }
    for (const std::string& url : args_.urls) Note(Download(url));
    const std::string list = args_.url_file ? Read(*args_.url_file) : "";
    for (const std::string_view line : Split(list, '\n')) {
      if (!TrimSpace(line).empty()) Note(Download(std::string(TrimSpace(line))));
    }
    if (const Expected<void> closed = output_ ? output_->Close() : Expected<void>(); !closed)
      Note(FailToWrite(closed.error()));
    if (args_.cookies_to) SaveCookies();
    log_.Close();
    return static_cast<int>(status_);
  }

 private:
  struct Try {
    Status status = Status::kOk;
    bool may_pass = false;  // Another try might not fail.
  };

  void Note(Status status) {
    if (status != Status::kOk &&
        (status_ <= Status::kOther || (status > Status::kOther && status < status_)))
      status_ = status;
  }

  std::string Read(const std::string& path) {
    Expected<StreamPtr> stream = ctx_.OpenInput(path);
    if (!stream)
      throw CommandError{fmt::format("{}: {}", path, stream.error().Message()),
                         static_cast<int>(Status::kFile)};
    std::string text = Reader(*std::move(stream)).ReadAll();
    charge_.Add(8 * text.size());
    return text;
  }

  Status FailToWrite(const Error& error, Status status = Status::kFile) {
    log_.Either(
        fmt::format("{}: {}\n", output_->path().empty() ? "-" : output_->path(), error.Message()));
    return status;
  }

  void SaveCookies() {
    constexpr std::size_t kEndField = 4;
    std::string text = "# HTTP Cookie File\n\n";
    const std::string all = transfer_.ListCookies();
    for (const std::string_view line : Split(all, '\n')) {
      const std::vector<std::string_view> fields = Split(line, '\t');
      if (fields.size() > kEndField && (args_.keeps_session_cookies || fields[kEndField] != "0"))
        text.append(line).push_back('\n');
    }
    if (const Expected<void> saved = ctx_.files.WriteFile(*args_.cookies_to, text); !saved)
      log_.Either(fmt::format("Cannot open cookies file ‘{}’: {}\n", *args_.cookies_to,
                              saved.error().Message()));
  }

  void LogConnecting(std::string_view result) {
    const std::string& peer = transfer_.peer();
    const bool is_named = !peer.empty() && !url_.host.contains(peer);
    if (is_named) log_.Full(fmt::format("Resolving {0} ({0})... {1}\n", url_.host, peer));
    log_.Full(fmt::format("Connecting to {}:{}... {}",
                          is_named ? fmt::format("{0} ({0})|{1}|", url_.host, peer) : url_.host,
                          url_.port, result));
    has_logged_connection_ = true;
  }

  bool TakeHeader(std::string_view line) {
    line = TrimSpace(line);
    if (line.starts_with("HTTP/")) {
      if (!std::exchange(has_logged_connection_, false))
        log_.Full(fmt::format("Reusing existing connection to {}:{}.\n", url_.host, url_.port));
      answer_ = line.substr(line.find(' ') + 1);
      log_.Full(fmt::format("HTTP request sent, awaiting response... {}\n",
                            args_.shows_headers ? "" : answer_));
    }
    if (!line.empty()) {
      if (args_.shows_headers) log_.Always(fmt::format("  {}\n", line));
      return true;
    }
    const long code = transfer_.status();
    if (is_saving_ || (code / 100 != 2 && !(code >= 400 && args_.keeps_error_pages))) return true;
    return StartBody(code);
  }

  std::string FindFreeName(const std::string& path) const {
    std::string name = path;
    for (int copy = 1; ctx_.files.Stat(name, Follow::kNo); ++copy)
      name = fmt::format("{}.{}", path, copy);
    return name;
  }

  bool StartBody(long code) {
    // A server that cannot resume sends the start again.
    to_skip_ = code == kPartialContent ? 0 : had_;
    if (!args_.document && !args_.is_spider && !output_) {
      if (const std::string name = args_.takes_suggested_name ? transfer_.SuggestedName() : "";
          !name.empty() && had_ == 0)
        path_ = FindFreeName(args_.InFolder(name));
      if (!args_.folder.empty()) std::ignore = ctx_.files.MakeDirectories(args_.folder);
      output_.emplace(ctx_, path_, had_ > 0 ? kOpenAppend : kOpenWrite);
      if (const Expected<void> opened = output_->Open(); !opened) write_failure_ = opened.error();
    }
    const std::optional<std::int64_t> length = ParseInteger(transfer_.Header("content-length"));
    total_ = length ? *length + static_cast<std::int64_t>(had_ - to_skip_) : -1;
    if (!write_failure_)
      log_.StartBody(total_, had_, transfer_.Header("content-type"),
                     output_ ? output_->path() : "");
    is_saving_ = !args_.is_spider && !write_failure_;
    return !write_failure_;
  }

  bool TakeBody(std::string_view bytes) {
    if (!is_saving_) return true;
    const std::size_t skipped = std::min<std::uint64_t>(to_skip_, bytes.size());
    to_skip_ -= skipped;
    bytes.remove_prefix(skipped);
    if (const Expected<void> written = output_->Write(bytes); !written)
      write_failure_ = written.error();
    had_ += bytes.size();
    log_.Progress(bytes.size());
    return !write_failure_;
  }

  // Credentials stay with the host that they were given for.
  void Prepare(bool is_first_host, bool keeps_method) {
    const http::CurlHandle& curl = transfer_.curl();
    const bool has_body = keeps_method && args_.has_body();
    std::vector<std::string> lines;
    const auto name_of = [](const std::string& line) {
      return ToLower(line.substr(0, line.find(':')));
    };
    for (const std::string& line : args_.headers) {
      if (const std::string name = name_of(line);
          is_first_host || (name != "authorization" && name != "cookie" && name != "host"))
        lines.push_back(line);
    }
    const auto add = [&](bool is_wanted, const std::string& line) {
      if (is_wanted && std::ranges::count(lines, name_of(line), name_of) == 0)
        lines.push_back(line);
    };
    add(!args_.wants_compression, "Accept-Encoding: identity");
    add(true, "Connection: Keep-Alive");
    add(has_body, "Content-Type: application/x-www-form-urlencoded");
    add(has_body, "Expect:");
    add(had_ > 0, fmt::format("Range: bytes={}-", had_));
    add(local_time_.has_value(),
        "If-Modified-Since: " +
            TimeZone().Format("%a, %d %b %Y %H:%M:%S GMT", local_time_.value_or(0)));
    transfer_.SetHeaders(lines);
    const bool logs_in = args_.user && is_first_host;
    curl.Set(CURLOPT_USERNAME, logs_in ? args_.user->c_str() : nullptr);
    curl.Set(CURLOPT_PASSWORD, logs_in ? args_.password.c_str() : nullptr);
    curl.Set(CURLOPT_HTTPGET, 1L);
    const std::string method = keeps_method || args_.is_spider ? args_.Method() : "GET";
    curl.Set(CURLOPT_CUSTOMREQUEST, method.c_str());
    if (method == "HEAD") curl.Set(CURLOPT_NOBODY, 1L);
    if (has_body && args_.body) {
      curl.Set(CURLOPT_POSTFIELDS, args_.body->c_str());
    } else if (has_body) {
      Expected<StreamPtr> stream = ctx_.files.Open(*args_.body_file);
      if (!stream)
        throw CommandError{fmt::format("BODY data file ‘{}’ missing: {}", *args_.body_file,
                                       stream.error().Message()),
                           static_cast<int>(Status::kFile)};
      transfer_.SetUpload(*std::move(stream));
    }
  }

  Try DescribeFailure(const Transfer::Outcome& outcome) {
    if (write_failure_) return {FailToWrite(*write_failure_)};
    const int cause = outcome.cause ? outcome.cause->code : 0;
    if (outcome.code == CURLE_COULDNT_RESOLVE_HOST) {
      log_.Full(
          fmt::format("Resolving {0} ({0})... failed: Name or service not known.\n", url_.host));
      log_.Either(fmt::format("wget: unable to resolve host address ‘{}’\n", url_.host));
      return {Status::kNetwork};
    }
    if (outcome.code == CURLE_PEER_FAILED_VERIFICATION) {
      log_.Either(fmt::format("ERROR: The certificate of ‘{}’ is not trusted: {}\n", url_.host,
                              outcome.message));
      return {Status::kCertificate};
    }
    if (outcome.cause) {
      if (!has_logged_connection_)
        log_.Full(fmt::format("Connecting to {}:{}... ", url_.host, url_.port));
      log_.Either(fmt::format("failed: {}.\n", outcome.cause->Message()));
      return {Status::kNetwork,
              cause == ETIMEDOUT || (cause == ECONNREFUSED && args_.retries_refused)};
    }
    if (is_saving_) log_.EndBody();
    log_.Either(fmt::format("{} {}.\n", log_.Now(), outcome.message));
    return {Status::kNetwork,
            outcome.code != CURLE_SSL_CONNECT_ERROR && outcome.code != CURLE_URL_MALFORMAT};
  }

  Status DescribeAnswer(std::uint64_t try_number) {
    const long code = transfer_.status();
    if (is_saving_) {
      const std::string rate = log_.EndBody();
      const std::string size =
          total_ >= 0 ? fmt::format("[{}/{}]", had_, total_) : fmt::format("[{}]", had_);
      const std::string& path = output_->path();
      if (code < 400) {
        log_.Full(fmt::format("{} {} - {} {}\n\n", log_.Now(), rate,
                              path.empty() ? "written to stdout" : fmt::format("‘{}’ saved", path),
                              size));
        log_.Brief(fmt::format("{} URL:{} {} -> \"{}\" [{}]\n", log_.Now(), url_.whole, size,
                               path.empty() ? "-" : path, try_number));
      }
    } else if (code == kNotModified && local_time_) {
      log_.Full(fmt::format("File ‘{}’ not modified on server. Omitting download.\n\n", path_));
      return Status::kOk;
    } else if (code == kNothingLeft && had_ > 0) {
      log_.Full("\n    The file is already fully retrieved; nothing to do.\n\n");
      return Status::kOk;
    } else if (args_.is_spider && code / 100 == 2) {
      log_.Full("Remote file exists.\n\n");
      log_.Brief(fmt::format("{} URL: {} {}\n", log_.Now(), url_.whole, answer_));
    }
    if (code / 100 == 2) return Status::kOk;
    if (code == kUnauthorized) {
      log_.Either("\nUsername/Password Authentication Failed.\n");
      return Status::kLogin;
    }
    log_.Brief(url_.whole + ":\n");
    log_.Either(args_.is_spider
                    ? "Remote file does not exist -- broken link!!!\n"
                    : fmt::format("{} ERROR {}:{}.\n", log_.Now(), code,
                                  answer_.substr(std::min(answer_.find(' '), answer_.size()))));
    if (!args_.is_spider) log_.Full("\n");
    return Status::kServer;
  }

  Try TryOnce(const Url& first, std::uint64_t number) {
    url_ = first;
    bool keeps_method = true;
    for (std::uint64_t redirects = 0;; ++redirects) {
      if (args_.is_spider) log_.Full("Spider mode enabled. Check if remote file exists.\n");
      log_.Full(fmt::format("--{}--  {}{}\n", log_.Now(),
                            number > 1 ? fmt::format("(try:{:2})  ", number) : "", url_.whole));
      is_saving_ = has_logged_connection_ = false;
      Prepare(url_.host == first.host && url_.port == first.port, keeps_method);
      const Transfer::Outcome outcome = transfer_.Perform(url_.whole);
      if (outcome.code != CURLE_OK) return DescribeFailure(outcome);
      const char* const location = transfer_.curl().Get<char*>(CURLINFO_REDIRECT_URL);
      if (location == nullptr) return {DescribeAnswer(number)};
      log_.Full(fmt::format("Location: {} [following]\n", transfer_.Header("location")));
      const std::optional<Url> next = ReadUrl(location);
      if (!next) return {Status::kServer};
      if (redirects == args_.most_redirects) {
        log_.Either(fmt::format("{} redirections exceeded.\n", redirects));
        return {Status::kServer};
      }
      url_ = *next;
      const long code = transfer_.status();
      keeps_method &= code > 303 || (code != 303 && args_.Method() != "POST");
    }
  }

  std::optional<Url> ReadUrl(const std::string& text) {
    std::optional<Url> url = Url::Parse(text);
    if (url && url->is_web()) return url;
    log_.Either(fmt::format(
        "{}: {}.\n", text,
        url ? fmt::format("Unsupported scheme ‘{}’", url->scheme) : "Invalid host name"));
    return std::nullopt;
  }

  Status Download(const std::string& text) {
    const std::optional<Url> url = ReadUrl(text);
    if (!url) return Status::kOther;
    path_ = args_.PathFor(*url);
    const Expected<FileInfo> existing =
        args_.is_spider || path_ == "-" ? Fail(ENOENT) : ctx_.files.Stat(path_);
    if (existing && args_.keeps_existing && !output_) {
      log_.Full(fmt::format("File ‘{}’ already there; not retrieving.\n\n", path_));
      return args_.document ? Status::kOther : Status::kOk;
    }
    had_ = existing && args_.continues ? existing->size : 0;
    local_time_ = existing && args_.wants_only_newer && !args_.document
                      ? std::optional(existing->modified.seconds)
                      : std::nullopt;
    if (!args_.document && !args_.continues && !args_.wants_only_newer) path_ = FindFreeName(path_);
    write_failure_.reset();
    Try last;
    for (std::uint64_t number = 1; (last = TryOnce(*url, number)).may_pass; ++number) {
      log_.Full(number == args_.tries ? "Giving up.\n\n" : "Retrying.\n\n");
      if (number == args_.tries) break;
      SleepUntil(After(std::chrono::duration<double>(
          std::min(static_cast<double>(number), args_.longest_pause))));
    }
    if (args_.document || !output_) return last.status;
    if (const Expected<void> closed = output_->Close(); !closed)
      last.status = FailToWrite(closed.error());
    if (last.status == Status::kOk) output_->SetTime(transfer_.Header("last-modified"));
    output_.reset();
    return last.status;
  }

  Context& ctx_;
  const WgetArgs& args_;
  WgetLog log_;
  MemoryCharge charge_;
  Transfer transfer_{ctx_};
  Status status_ = Status::kOk;
  std::optional<Destination> output_;

  // Of the current URL.
  Url url_;
  std::string path_;
  std::string answer_;  // As "404 Not Found".
  std::optional<std::int64_t> local_time_;
  std::optional<Error> write_failure_;
  std::int64_t total_ = -1;
  std::uint64_t had_ = 0;
  std::uint64_t to_skip_ = 0;
  bool is_saving_ = false;
  bool has_logged_connection_ = false;
};

}  // namespace

int RunWget(Context& ctx, const WgetArgs& args) {
  if (args.urls.empty() && !args.url_file)
    throw CommandError{
        "missing URL\nUsage: wget [OPTION]... [URL]...\n\nTry `wget --help' for more options.", 1};
  ctx.in.Release();
  return Downloader(ctx, args).Run();
}

}  // namespace shunt::commands::web
