// curl's options, and what they tell a policy.
#include "toolkit/spec.h"

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/web/curl/args.h"
#include "toolkit/numbers.h"

namespace shunt::commands {
namespace {

using Args = web::CurlArgs;
using Text = std::string_view;
using enum Args::Data::Kind;

double Seconds(Text text) {
  const std::optional<long double> number = ParseFloat(text);
  if (!number || !(*number >= 0)) DieWithUsage("'{}': expected a proper numerical parameter", text);
  return static_cast<double>(*number);
}

long Number(Text text) {
  const std::optional<long> number = ParseInteger<long>(text);
  if (!number || *number < -1) DieWithUsage("'{}': expected a proper numerical parameter", text);
  return *number;
}

template <CURLoption kOption, long kValue = 1>
void Sets(Args& args) {
  args.numbers.emplace_back(kOption, kValue);
}
template <CURLoption kOption>
void SetsNumber(Args& args, Text text) {
  args.numbers.emplace_back(kOption, Number(text));
}
template <CURLoption kOption>
void SetsSize(Args& args, Text text) {
  args.numbers.emplace_back(kOption,
                            ParseCountOrDie(text, "invalid size", "kKmMgG", {.most = INT64_MAX}));
}
template <CURLoption kOption>
void SetsText(Args& args, Text text) {
  args.texts.emplace_back(kOption, text);
}
template <double Args::* kMember>
void SetsSeconds(Args& args, Text text) {
  args.*kMember = Seconds(text);
}
template <Args::Data::Kind kKind>
void AddsData(Args& args, Text text) {
  args.data.push_back({kKind, std::string(text)});
}
template <long kRedirect>
void KeepsPost(Args& args) {
  args.kept_posts |= kRedirect;
}

void SetReferer(Args& args, Text text) {
  constexpr Text kAuto = ";auto";
  if (text.ends_with(kAuto)) {
    text.remove_suffix(kAuto.size());
    Sets<CURLOPT_AUTOREFERER>(args);
  }
  if (!text.empty()) SetsText<CURLOPT_REFERER>(args, text);
}

void RefuseRouting(Args& /*args*/, Text /*value*/) {
  Die("the workspace's network decides where a connection goes, so --proxy, --resolve, "
      "--connect-to, --interface and --unix-socket are not supported");
}

void AddFiles(const Args& args, Usage& usage) {
  const auto add_after = [&](const std::string& text, std::size_t at) {
    if (at < text.size() && text[at] == '@') usage.reads.push_back(text.substr(at + 1));
  };
  for (const auto& [kind, text] : args.data) {
    if (kind != kRaw) add_after(text, kind == kEncoded && !text.contains('=') ? text.find('@') : 0);
  }
  for (const std::string& query : args.queries)
    add_after(query, query.contains('=') ? query.size() : query.find('@'));
  for (const std::string& header : args.headers) add_after(header, 0);
  add_after(args.write_out.value_or(""), 0);
  for (const std::string& cookie : args.cookies) {
    if (!cookie.empty() && !cookie.contains('=')) usage.reads.push_back(cookie);
  }
  for (const Args::FormPart& part : args.form) {
    const auto field = web::FormField::Parse(part);
    if (field && field->kind != web::FormField::Kind::kText) usage.reads.push_back(field->content);
  }
}

void Inspect(const Args& args, Usage& usage) {
  AddFiles(args, usage);
  const std::string method = args.method.value_or(args.is_head            ? "HEAD"
                                                  : !args.uploads.empty() ? "PUT"
                                                  : args.has_body()       ? "POST"
                                                                          : "GET");
  const auto add = [&](std::size_t i, const web::UrlGlob& glob) {
    const std::optional<web::Url> url = web::Url::Parse(glob.Url());
    if (!url) return;
    if (url->is_web())
      usage.requests.push_back({method, url->host, url->port, url->path, args.has_body()});
    if (url->scheme == "file") usage.reads.push_back(url->path);
    if (i >= args.outputs.size() && !args.names_all_remotely) return;
    const std::string name =
        i < args.outputs.size() && args.outputs[i] ? glob.Fill(*args.outputs[i]) : url->FileName();
    usage.writes.push_back(
        args.output_folder.empty() || name == "-" ? name : JoinPath(args.output_folder, name));
  };
  for (std::size_t i = 0; i < args.urls.size(); ++i) {
    constexpr int kMostForeseen = 100;
    web::UrlGlob glob(args.urls[i], args.globs);
    for (int count = 0; count == 0 || (count < kMostForeseen && glob.Advance()); ++count)
      add(i, glob);
  }
}

void AddRequestOptions(Spec<Args>& spec) {
  spec.Value(kNoLetter, "url", "URL", &Args::urls, "a URL, as an operand would give it")
      .Flag('g', "globoff", &Args::globs, false, "take {} and [] in a URL as they are")
      .Flag(kNoLetter, "path-as-is", Sets<CURLOPT_PATH_AS_IS>, "keep . and .. in a path")
      .Value('X', "request", "METHOD", &Args::method, "use METHOD")
      .Flag('I', "head", &Args::is_head, "get and show only the headers")
      .Value('H', "header", "HEADER", &Args::headers, "send HEADER, or those of @FILE")
      .Value('A', "user-agent", "NAME", SetsText<CURLOPT_USERAGENT>, "send this User-Agent")
      .Value('e', "referer", "URL", SetReferer, "send this Referer")
      .Value('r', "range", "RANGE", SetsText<CURLOPT_RANGE>, "ask for these bytes")
      .Flag(
          kNoLetter, "compressed", [](Args& a) { SetsText<CURLOPT_ACCEPT_ENCODING>(a, ""); },
          "ask for a compressed answer, and unpack it")
      .Value('d', "data", "DATA", AddsData<kText>, "post DATA, or @FILE without its line ends")
      .Also("data-ascii")
      .Value(kNoLetter, "data-raw", "DATA", AddsData<kRaw>, "post DATA, even if it starts with @")
      .Value(kNoLetter, "data-binary", "DATA", AddsData<kBinary>, "post DATA, or @FILE as it is")
      .Value(kNoLetter, "data-urlencode", "DATA", AddsData<kEncoded>,
             "post [NAME]=TEXT or [NAME]@FILE, encoded")
      .Value(kNoLetter, "json", "DATA", AddsData<kJson>, "post DATA or @FILE as JSON")
      .Value(kNoLetter, "url-query", "DATA", &Args::queries,
             "add to the query, as --data-urlencode reads it")
      .Flag('G', "get", &Args::puts_data_in_query, "put the data in the query")
      .Value(
          'F', "form", "NAME=CONTENT", [](Args& a, Text t) { a.form.push_back({std::string(t)}); },
          "post a part of a form: text, @FILE or <FILE")
      .Value(
          kNoLetter, "form-string", "NAME=TEXT",
          [](Args& a, Text t) { a.form.push_back({std::string(t), true}); },
          "post a part of a form as it is")
      .Value('T', "upload-file", "FILE", &Args::uploads, "put FILE")
      .As(Role::kRead)
      .Value('u', "user", "USER:PASSWORD", &Args::user, "log in")
      .Flag(kNoLetter, "basic", Sets<CURLOPT_HTTPAUTH, CURLAUTH_BASIC>, "by Basic authentication")
      .Flag(kNoLetter, "digest", Sets<CURLOPT_HTTPAUTH, CURLAUTH_DIGEST>,
            "by Digest authentication")
      .Flag(kNoLetter, "anyauth", Sets < CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST >,
            "by whichever the server asks for")
      .Value(
          kNoLetter, "oauth2-bearer", "TOKEN",
          [](Args& a, Text t) {
            SetsText<CURLOPT_XOAUTH2_BEARER>(a, t);
            Sets<CURLOPT_HTTPAUTH, CURLAUTH_BEARER>(a);
          },
          "send a bearer token")
      .Value(kNoLetter, "aws-sigv4", "PROVIDER", SetsText<CURLOPT_AWS_SIGV4>, "sign as AWS does")
      .Value('b', "cookie", "DATA|FILE", &Args::cookies, "send these cookies")
      .Value('c', "cookie-jar", "FILE", &Args::cookie_jar, "save the cookies in FILE")
      .As(Role::kWrite)
      .Flag('L', "location", Sets<CURLOPT_FOLLOWLOCATION>, "follow redirects")
      .Flag(
          kNoLetter, "location-trusted",
          [](Args& a) {
            Sets<CURLOPT_FOLLOWLOCATION>(a);
            Sets<CURLOPT_UNRESTRICTED_AUTH>(a);
          },
          "the same, with credentials for other hosts too")
      .Value(kNoLetter, "max-redirs", "N", SetsNumber<CURLOPT_MAXREDIRS>,
             "follow at most N, not 50")
      .Flag(kNoLetter, "post301", KeepsPost<CURL_REDIR_POST_301>, "post again after a 301")
      .Flag(kNoLetter, "post302", KeepsPost<CURL_REDIR_POST_302>, "post again after a 302")
      .Flag(kNoLetter, "post303", KeepsPost<CURL_REDIR_POST_303>, "post again after a 303");
}

void AddOutputOptions(Spec<Args>& spec) {
  spec.Value(
          'o', "output", "FILE", [](Args& a, Text t) { a.outputs.emplace_back(t); },
          "write to FILE")
      .Flag(
          'O', "remote-name", [](Args& a) { a.outputs.emplace_back(); },
          "write to a file named as in the URL")
      .Flag(kNoLetter, "remote-name-all", &Args::names_all_remotely, "the same for every URL")
      .Flag('J', "remote-header-name", &Args::takes_suggested_name,
            "with -O, take the name that the server suggests")
      .Flag('R', "remote-time", &Args::takes_remote_time, "give the file the server's time")
      .Value(kNoLetter, "output-dir", "DIR", &Args::output_folder, "put the files in DIR")
      .Flag(kNoLetter, "create-dirs", &Args::creates_folders, "make the directories that they need")
      .Flag(kNoLetter, "remove-on-error", &Args::removes_on_error,
            "remove a file whose transfer fails")
      .Value('C', "continue-at", "OFFSET", &Args::resume_at,
             "resume there; - is the size of the file")
      .Flag('i', "include", &Args::includes_headers, "show the headers too")
      .Value('D', "dump-header", "FILE", &Args::header_file, "write the headers to FILE")
      .As(Role::kWrite)
      .Value('w', "write-out", "FORMAT", &Args::write_out, "print FORMAT after each transfer")
      .Flag('f', "fail", &Args::failing, Args::Failing::kWithoutBody,
            "fail with 22 on an HTTP error, and drop its body")
      .Flag(kNoLetter, "fail-with-body", &Args::failing, Args::Failing::kWithBody,
            "the same, but keep the body")
      .Flag(kNoLetter, "fail-early", &Args::fails_early, "stop at the first URL that fails")
      .Flag('s', "silent", &Args::is_silent, "show no progress and no errors")
      .Flag('S', "show-error", &Args::shows_errors, "show errors even so")
      .Flag('v', "verbose", &Args::is_verbose, "show the connection and the headers on stderr")
      .Flag(kNoLetter, "no-progress-meter", &Args::has_meter, false, "show no progress")
      .Flag('#', "progress-bar", &Args::has_bar, "show a bar in place of the meter")
      .Implied('N', "no-buffer", "write at once, as always")
      .Implied('q', "disable", "read no .curlrc, as always")
      .Flag('V', "version", &Args::wants_version, "print the version");
}

void AddConnectionOptions(Spec<Args>& spec) {
  spec.Value('m', "max-time", "SECONDS", SetsSeconds<&Args::whole_seconds>, "limit each transfer")
      .Value(kNoLetter, "connect-timeout", "SECONDS", SetsSeconds<&Args::connect_seconds>,
             "limit the time to connect")
      .Value('Y', "speed-limit", "BYTES", SetsNumber<CURLOPT_LOW_SPEED_LIMIT>,
             "give up below this rate")
      .Value('y', "speed-time", "SECONDS", SetsNumber<CURLOPT_LOW_SPEED_TIME>,
             "if it lasts this long")
      .Value(
          kNoLetter, "limit-rate", "BYTES",
          [](Args& a, Text t) {
            SetsSize<CURLOPT_MAX_RECV_SPEED_LARGE>(a, t);
            SetsSize<CURLOPT_MAX_SEND_SPEED_LARGE>(a, t);
          },
          "move at most this much a second")
      .Value(kNoLetter, "max-filesize", "BYTES", SetsSize<CURLOPT_MAXFILESIZE_LARGE>,
             "refuse a larger answer")
      .Value(
          kNoLetter, "retry", "N", [](Args& a, Text t) { a.retries = Number(t); },
          "try N more times after a passing failure")
      .Value(kNoLetter, "retry-delay", "SECONDS", SetsSeconds<&Args::retry_delay>,
             "wait this long between tries")
      .Value(kNoLetter, "retry-max-time", "SECONDS", SetsSeconds<&Args::retry_seconds>,
             "start no try after this long")
      .Flag(kNoLetter, "retry-connrefused", &Args::retries_refused, "also when nothing listens")
      .Flag(kNoLetter, "retry-all-errors", &Args::retries_all, "also after any other failure")
      .Flag(
          'k', "insecure",
          [](Args& a) {
            Sets<CURLOPT_SSL_VERIFYPEER, 0>(a);
            Sets<CURLOPT_SSL_VERIFYHOST, 0>(a);
          },
          "accept any certificate")
      .Value(kNoLetter, "cacert", "FILE", &Args::authorities, "trust only the authorities in FILE")
      .As(Role::kRead)
      .Value('E', "cert", "FILE", &Args::certificate, "show this certificate")
      .As(Role::kRead)
      .Value(kNoLetter, "key", "FILE", &Args::key, "with this key")
      .As(Role::kRead)
      .Flag(kNoLetter, "tlsv1.2", Sets<CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2>,
            "use TLS 1.2 or later")
      .Flag(kNoLetter, "tlsv1.3", Sets<CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_3>,
            "use TLS 1.3 or later")
      .Flag('0', "http1.0", Sets<CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_0>, "use HTTP/1.0")
      .Flag(kNoLetter, "http1.1", Sets<CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1>, "use HTTP/1.1")
      .Flag(kNoLetter, "http2", Sets<CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2_0>, "try HTTP/2")
      .Value(kNoLetter, "proto", "PROTOCOLS", &Args::protocols, "allow only these, as in =https")
      .Value(kNoLetter, "proto-redir", "PROTOCOLS", &Args::redirect_protocols,
             "the same for redirects")
      .Implied('4', "ipv4", "try a host's IPv4 addresses, as always")
      .Value(
          kNoLetter, "noproxy", "HOSTS", [](Args&, Text) {},
          "use none of the session's proxy variables, as always")
      .Value('x', "proxy", "PROXY", RefuseRouting,
             "not supported: the workspace decides where a connection goes")
      .Also("resolve")
      .Also("connect-to")
      .Also("interface")
      .Also("unix-socket");
}

}  // namespace

Command Curl() {
  Spec<Args> spec("curl", "[OPTION]... URL...", "Transfer data from or to a web server.");
  AddRequestOptions(spec);
  AddOutputOptions(spec);
  AddConnectionOptions(spec);
  return spec.Operands(&Args::urls, Role::kText)
      .Details(
          "It speaks HTTP and HTTPS, to the hosts that the workspace allows. A file: URL is a file "
          "of the workspace.")
      .Inspect(Inspect)
      .Connects()
      .FailsWith(2)
      .Runs(web::RunCurl);
}

}  // namespace shunt::commands
