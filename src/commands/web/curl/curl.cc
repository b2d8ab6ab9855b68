// curl: each URL in turn, with its output and its retries.
#include <algorithm>

#include "base/http/connection.h"
#include "base/tasks/wait.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/web/curl/args.h"
#include "commands/web/destination.h"

namespace shunt::commands::web {
namespace {

using Outcome = Transfer::Outcome;

constexpr std::string_view kAdvice = "try 'curl --help' or 'curl --manual' for more information";
constexpr std::string_view kCertificateAdvice =
    "More details here: https://curl.se/docs/sslcerts.html\n";
constexpr std::string_view kJarHeading = "# Netscape HTTP Cookie File\n\n";

// Prints what -v shows.
class Trace {
 public:
  Trace(Context& ctx, const Transfer& transfer) : ctx_(ctx), transfer_(transfer) {}

  void operator()(curl_infotype kind, std::string_view text) {
    // Those are about the address that libcurl was given in place of the real one.
    constexpr std::array kMisleading{"Connecting to ", "  Trying ", "Connected to ",
                                     "Failed to connect", "Hostname 127."};
    if (kind == CURLINFO_TEXT && std::ranges::any_of(kMisleading, [&](const char* start) {
          return text.starts_with(start);
        }))
      return;
    const char mark = std::string_view("*<>{}{}").at(kind);
    if (kind > CURLINFO_HEADER_OUT) {
      if (!std::exchange(is_in_data_, true))
        ctx_.WriteError(fmt::format("{} [{} bytes data]\n", mark, text.size()));
      return;
    }
    is_in_data_ = false;
    constexpr std::string_view kNoHost = "(nil)";
    if (const std::size_t at = text.find(kNoHost);
        kind == CURLINFO_TEXT && at != std::string_view::npos)
      return ctx_.WriteError(fmt::format("* {}{}{}", text.substr(0, at),
                                         transfer_.connected_to().host,
                                         text.substr(at + kNoHost.size())));
    if (text.ends_with('\n')) text.remove_suffix(1);
    for (const std::string_view line : Split(text, '\n'))
      ctx_.WriteError(fmt::format("{} {}\n", mark, line));
  }

 private:
  Context& ctx_;
  const Transfer& transfer_;
  bool is_in_data_ = false;
};

class Job {
 public:
  Job(Context& ctx, const CurlArgs& args) : ctx_(ctx), args_(args) {
    transfer_.on_header = [this](std::string_view line) { return TakeHeader(line); };
    transfer_.on_body = [this](std::string_view bytes) { return Save(bytes); };
    if (args.header_file) {
      if (!headers_.emplace(ctx, *args.header_file == "-" ? "" : *args.header_file).Open()) {
        WarnAsCurl(ctx, args, "Failed to open " + *args.header_file);
        throw CommandError{"(23) Failed writing received data to disk/application",
                           CURLE_WRITE_ERROR};
      }
    }
    if (shows_progress() && !args.has_bar) transfer_.ShowProgress();
    if (!args.is_verbose) return;
    transfer_.curl().Set(CURLOPT_VERBOSE, 1L);
    transfer_.on_trace = Trace(ctx, transfer_);
    transfer_.on_connected = [this] {
      const Url& to = transfer_.connected_to();
      const std::string& peer = transfer_.peer().empty() ? to.host : transfer_.peer();
      ctx_.WriteError(
          fmt::format("*   Trying {0}:{2}...\n* Connected to {1} ({0}) port {2} (#{3})\n", peer,
                      to.host, to.port, connections_++));
    };
  }

  int Run() {
    CURLcode last = CURLE_OK;
    const auto goes_on = [&] { return last == CURLE_OK || !args_.fails_early; };
    for (std::size_t i = 0; i < args_.urls.size() && goes_on(); ++i) {
      UrlGlob glob(args_.urls[i], args_.globs);
      do {
        last = Fetch(i, glob);
      } while (goes_on() && glob.Advance());
    }
    if (headers_ && !headers_->Close()) last = CURLE_WRITE_ERROR;
    if (args_.cookie_jar) {
      Destination jar(ctx_, *args_.cookie_jar == "-" ? "" : *args_.cookie_jar);
      if (!jar.Write(std::string(kJarHeading) + transfer_.ListCookies()) || !jar.Close())
        WarnAsCurl(ctx_, args_, "failed to save cookies in " + *args_.cookie_jar);
    }
    return last;
  }

 private:
  bool shows_progress() const { return !args_.is_silent && args_.has_meter; }
  std::string InFolder(const std::string& name) const {
    return args_.output_folder.empty() ? name : args_.output_folder + '/' + name;
  }

  bool Save(std::string_view bytes) {
    const Expected<void> opened = output_->Open();
    if (!opened)
      WarnAsCurl(
          ctx_, args_,
          fmt::format("Failed to open the file {}: {}", output_->path(), opened.error().Message()));
    return opened && output_->Write(bytes);
  }

  bool TakeHeader(std::string_view line) {
    if (headers_ && !headers_->Write(line)) return false;
    if (const std::string name =
            may_rename_ && !output_->is_open() ? transfer_.SuggestedName() : "";
        !name.empty())
      output_.emplace(ctx_, InFolder(name), kOpenNew);
    return !(args_.includes_headers || args_.is_head) || Save(line);
  }

  Outcome ChooseOutput(std::size_t index, const UrlGlob& glob, const Url& url) {
    const bool is_given = index < args_.outputs.size() && args_.outputs[index];
    const bool is_remote = !is_given && (index < args_.outputs.size() || args_.names_all_remotely);
    std::string name = is_given    ? glob.Fill(*args_.outputs[index])
                       : is_remote ? url.FileName()
                                   : "-";
    may_rename_ = is_remote && args_.takes_suggested_name;
    name = name == "-" && !is_remote ? "" : InFolder(name);
    output_.emplace(ctx_, name);
    if (is_remote && url.FileName().empty() && !may_rename_) {
      if (!args_.is_silent) ctx_.Warn("Remote file name has no length!");
      return {CURLE_WRITE_ERROR, "Failed writing received data to disk/application"};
    }
    if (args_.creates_folders && !name.empty())
      std::ignore = ctx_.files.MakeDirectories(DirName(name));
    if (!args_.resume_at) return {};
    const std::optional<curl_off_t> offset =
        args_.resume_at == "-"
            ? static_cast<curl_off_t>(ctx_.files.Stat(name).value_or(FileInfo()).size)
            : ParseInteger<curl_off_t>(*args_.resume_at);
    if (!offset) DieWithUsage("option -C: expected a proper numerical parameter");
    transfer_.curl().Set(CURLOPT_RESUME_FROM_LARGE, *offset);
    if (*offset > 0) output_.emplace(ctx_, name, kOpenAppend);
    return {};
  }

  Outcome CopyFile(const Url& url) {
    Expected<StreamPtr> stream = ctx_.files.Open(http::PercentDecode(url.path));
    if (!stream) return {CURLE_FILE_COULDNT_READ_FILE, "Couldn't open file " + url.path};
    if (args_.has_body() || args_.is_head || args_.resume_at ||
        std::ranges::count(args_.texts, CURLOPT_RANGE, &decltype(args_.texts)::value_type::first) >
            0)
      return {CURLE_NOT_BUILT_IN, "a file: URL can only be read, and only whole"};
    for (Reader reader(*std::move(stream)); !reader.Peek().empty();) {
      if (!Save(reader.Take().bytes))
        return {CURLE_WRITE_ERROR, "Failure writing output to destination"};
    }
    return {};
  }

  Outcome TryOnce(std::size_t index, std::string text, const Url& url) {
    if (url.scheme == "file") return CopyFile(url);
    if (index < args_.uploads.size()) {
      const std::string& path = args_.uploads[index];
      Expected<StreamPtr> stream = ctx_.OpenInput(path == "." ? "-" : path);
      if (!stream) {
        ctx_.Warn("Can't open '{}'!\ncurl: {}", path, kAdvice);
        return {CURLE_READ_ERROR, "Failed to open/read local data from file/application"};
      }
      transfer_.SetUpload(*std::move(stream));
      if (path != "-" && path != "." && url.FileName().empty() && !url.whole.empty())
        text =
            std::string(url.whole).insert(std::min(url.whole.find_first_of("?#"), url.whole.size()),
                                          http::PercentEncode(BaseName(path)));
    } else if (!args_.uploads.empty()) {
      transfer_.curl().Set(CURLOPT_HTTPGET, 1L);
    }
    Outcome outcome =
        transfer_.Perform(request_.query().empty() ? text : AddToQuery(text, request_.query()));
    if (outcome.code == CURLE_OK && args_.failing == CurlArgs::Failing::kWithBody &&
        transfer_.status() >= 400)
      outcome = {CURLE_HTTP_RETURNED_ERROR,
                 fmt::format("The requested URL returned error: {}", transfer_.status())};
    return outcome;
  }

  // What curl calls the failure, if it is worth another try.
  const char* FindReasonToRetry(const Outcome& outcome) const {
    constexpr std::array kPassing{408L, 429L, 500L, 502L, 503L, 504L};
    const int cause = outcome.cause ? outcome.cause->code : 0;
    if (cause == net::kRefused) return nullptr;
    if (outcome.code == CURLE_OPERATION_TIMEDOUT || outcome.code == CURLE_COULDNT_RESOLVE_HOST)
      return ": timeout";
    if (args_.retries_refused && cause == ECONNREFUSED) return ": connection refused";
    if ((outcome.code == CURLE_OK || outcome.code == CURLE_HTTP_RETURNED_ERROR) &&
        std::ranges::count(kPassing, transfer_.status()) > 0)
      return ": HTTP error";
    return args_.retries_all && outcome.code != CURLE_OK ? "(retrying all errors)" : nullptr;
  }

  void Complain(const Outcome& outcome) {
    if (outcome.code == CURLE_OK || (args_.is_silent && !args_.shows_errors)) return;
    ctx_.Warn("({}) {}", static_cast<int>(outcome.code), outcome.message);
    if (outcome.code == CURLE_PEER_FAILED_VERIFICATION) ctx_.WriteError(kCertificateAdvice);
  }

  Outcome TryAndRetry(std::size_t index, const std::string& text, const Url& url) {
    constexpr double kLongestPause = 600;
    const Deadline last_start = args_.retry_seconds > 0
                                    ? After(std::chrono::duration<double>(args_.retry_seconds))
                                    : kNever;
    double backoff = 1;
    for (long left = args_.retries;; --left, backoff = std::min(2 * backoff, kLongestPause)) {
      Outcome outcome = TryOnce(index, text, url);
      Complain(outcome);
      const char* const reason =
          left > 0 && Clock::now() < last_start ? FindReasonToRetry(outcome) : nullptr;
      if (reason == nullptr) return outcome;
      const auto asked =
          static_cast<double>(transfer_.curl().Get<curl_off_t>(CURLINFO_RETRY_AFTER));
      const std::chrono::duration<double> pause(asked > 0               ? asked
                                                : args_.retry_delay > 0 ? args_.retry_delay
                                                                        : backoff);
      if (asked > 0 && After(pause) > last_start) return outcome;
      WarnAsCurl(ctx_, args_,
                 fmt::format("Problem {}. Will retry in {:.0f} seconds. {} retries left.", reason,
                             pause.count(), left));
      if (const std::uint64_t bytes = output_->Discard(); bytes > 0 && !args_.is_silent)
        ctx_.WriteError(fmt::format("Throwing away {} bytes\n", bytes));
      SleepUntil(After(pause));
    }
  }

  CURLcode Fetch(std::size_t index, const UrlGlob& glob) {
    CheckBudget();
    const std::string text = glob.Url();
    const Url url = Url::Parse(text).value_or(Url());
    Outcome outcome = ChooseOutput(index, glob, url);
    Complain(outcome);
    if (outcome.code == CURLE_OK) outcome = TryAndRetry(index, text, url);
    if (outcome.code == CURLE_OK && shows_progress() && args_.has_bar && !output_->path().empty())
      ctx_.WriteError(fmt::format("\r{:#<72} 100.0%\n", ""));
    const bool has_file = output_->is_open();
    // An empty answer makes a file too.
    const bool is_saved = (outcome.code != CURLE_OK || has_file || Save({})) && output_->Close();
    if (!is_saved && outcome.code == CURLE_OK)
      Complain(outcome = {CURLE_WRITE_ERROR, "Failure writing output to destination"});
    if (outcome.code != CURLE_OK && has_file && args_.removes_on_error)
      std::ignore = ctx_.files.RemoveFile(output_->path());
    if (outcome.code == CURLE_OK && args_.takes_remote_time)
      output_->SetTime(transfer_.Header("last-modified"));
    if (args_.write_out)
      WriteOut(ctx_, request_.write_out(), {transfer_, outcome, text, fetched_++, output_->path()});
    return outcome.code;
  }

  Context& ctx_;
  const CurlArgs& args_;
  Transfer transfer_{ctx_};
  const CurlRequest request_{ctx_, args_, transfer_};
  const Form form_ = SetForm(ctx_, args_, transfer_);
  std::optional<Destination> headers_;
  std::optional<Destination> output_;
  bool may_rename_ = false;
  std::size_t fetched_ = 0;
  int connections_ = 0;
};

}  // namespace

void WarnAsCurl(Context& ctx, const CurlArgs& args, std::string_view text) {
  constexpr std::size_t kWidth = 70;
  while (!args.is_silent && !text.empty()) {
    const std::size_t space = text.substr(0, kWidth).rfind(' ');
    const std::size_t size = text.size() < kWidth              ? text.size()
                             : space != std::string_view::npos ? space + 1
                                                               : kWidth;
    ctx.WriteError(fmt::format("Warning: {}\n", text.substr(0, size)));
    text.remove_prefix(size);
  }
}

int RunCurl(Context& ctx, const CurlArgs& args) {
  if (args.wants_version) {
    if (const Expected<void> loaded = kLibraries.Check(); !loaded)
      Die("{}", loaded.error().Message());
    const curl_version_info_data& version = *SHUNT_CURL(curl_version_info)(CURLVERSION_NOW);
    ctx.out.Print("curl {} (shunt) {}\nProtocols: file http https\n", version.version,
                  SHUNT_CURL(curl_version)());
    return 0;
  }
  if (args.urls.empty()) Die("{}", kAdvice);
  const bool posts_data = !args.data.empty() && !args.puts_data_in_query;
  if (int{posts_data} + int{!args.form.empty()} + int{!args.uploads.empty()} + int{args.is_head} >
      1)
    Die("You can only select one HTTP request method!");
  ctx.in.Release();
  return Job(ctx, args).Run();
}

}  // namespace shunt::commands::web
