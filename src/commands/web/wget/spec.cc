// wget's options, and what they tell a policy.
#include "toolkit/spec.h"

#include "base/http/connection.h"
#include "base/text/unicode.h"
#include "commands/web/wget/args.h"
#include "toolkit/numbers.h"

namespace shunt::commands {

std::string web::WgetArgs::PathFor(const Url& url) const {
  if (document) return *document;
  std::string written = url.FileName().empty() ? "index.html" : url.FileName();
  if (!url.query.empty()) written += '?' + url.query;
  // A server's text must not choose the folder.
  std::string name;
  for (const char c : http::PercentDecode(written))
    name += c == '/' || static_cast<unsigned char>(c) < ' ' ? http::PercentEncode({&c, 1})
                                                            : std::string(1, c);
  return InFolder(name == ".." ? "%2E%2E" : name);
}

namespace {

using Args = web::WgetArgs;
using Text = std::string_view;
using Verbosity = Args::Verbosity;

double Seconds(Text text) {
  const std::optional<long double> number =
      ParseFloat(text.ends_with('s') ? text.substr(0, text.size() - 1) : text);
  if (!number || !(*number >= 0)) Die("Invalid time period '{}'", text);
  return static_cast<double>(*number);
}

std::uint64_t Count(Text text) { return ParseCountOrDie(text, "Invalid number"); }

// Two of wget's short options have two letters.
void SpellOut(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word == "-nv") word = "--no-verbose";
    if (word == "-nc") word = "--no-clobber";
  }
}

void Inspect(const Args& args, Usage& usage) {
  for (const std::string& text : args.urls) {
    const std::optional<web::Url> url = web::Url::Parse(text);
    if (!url || !url->is_web()) continue;
    usage.requests.push_back({args.Method(), url->host, url->port, url->path, args.has_body()});
    if (!args.is_spider) usage.writes.push_back(args.PathFor(*url));
  }
}

}  // namespace

Command Wget() {
  return Spec<Args>("wget", "[OPTION]... URL...", "Download files from web servers.")
      .TakesNoAbbreviations()  // Or --wait, which it lacks, would pass for --waitretry.
      .Value('i', "input-file", "FILE", &Args::url_file, "also get the URLs in FILE")
      .As(Role::kRead)
      .Value('O', "output-document", "FILE", &Args::document, "write all to FILE; - is stdout")
      .Value('P', "directory-prefix", "DIR", &Args::folder, "save in DIR")
      .Flag('c', "continue", &Args::continues, "resume a file that is partly there")
      .Flag(kNoLetter, "no-clobber", &Args::keeps_existing, "leave a file that is there; also -nc")
      .Flag('N', "timestamping", &Args::wants_only_newer,
            "get a file only if the server's is newer")
      .Flag(kNoLetter, "content-disposition", &Args::takes_suggested_name,
            "take the name that the server suggests")
      .Flag(kNoLetter, "content-on-error", &Args::keeps_error_pages,
            "save the body of an HTTP error too")
      .Flag(kNoLetter, "spider", &Args::is_spider, "only check that it exists")
      .Flag('q', "quiet", &Args::verbosity, Verbosity::kQuiet, "log nothing")
      .Flag(kNoLetter, "no-verbose", &Args::verbosity, Verbosity::kBrief,
            "log one line for each URL; also -nv")
      .Flag('v', "verbose", &Args::verbosity, Verbosity::kFull, "log each step")
      .Flag('S', "server-response", &Args::shows_headers, "log the server's headers")
      .Flag(kNoLetter, "show-progress", &Args::shows_progress, "show progress even so")
      .Value(
          kNoLetter, "progress", "TYPE", [](Args&, Text) {}, "progress is always shown as dots")
      .Value('o', "output-file", "FILE", &Args::log_file, "log to FILE")
      .As(Role::kWrite)
      .Value(kNoLetter, "header", "HEADER", &Args::headers, "send HEADER")
      .Value('U', "user-agent", "NAME", &Args::user_agent, "send this User-Agent")
      .Flag(
          kNoLetter, "no-cache",
          [](Args& a) {
            a.headers.insert(a.headers.end(), {"Cache-Control: no-cache", "Pragma: no-cache"});
          },
          "ask for a fresh answer")
      .Value(kNoLetter, "referer", "URL", &Args::referer, "send this Referer")
      .Value(
          kNoLetter, "method", "METHOD", [](Args& a, Text t) { a.method = ToUpper(t); },
          "use METHOD")
      .Value(kNoLetter, "post-data", "DATA", &Args::body, "send DATA")
      .Also("body-data")
      .Value(kNoLetter, "post-file", "FILE", &Args::body_file, "send FILE")
      .Also("body-file")
      .As(Role::kRead)
      .Value(kNoLetter, "user", "USER", &Args::user, "log in as USER")
      .Also("http-user")
      .Value(kNoLetter, "password", "PASSWORD", &Args::password, "with PASSWORD")
      .Also("http-password")
      .Flag(kNoLetter, "auth-no-challenge", &Args::awaits_challenge, false,
            "before the server asks")
      .Value(kNoLetter, "load-cookies", "FILE", &Args::cookies_from, "send the cookies in FILE")
      .As(Role::kRead)
      .Value(kNoLetter, "save-cookies", "FILE", &Args::cookies_to, "save the cookies in FILE")
      .As(Role::kWrite)
      .Flag(kNoLetter, "keep-session-cookies", &Args::keeps_session_cookies,
            "also those with no end date")
      .Value(
          kNoLetter, "compression", "TYPE",
          [](Args& a, Text t) { a.wants_compression = t != "none"; },
          "ask for gzip, unless TYPE is none")
      .Value(
          kNoLetter, "max-redirect", "N", [](Args& a, Text t) { a.most_redirects = Count(t); },
          "follow at most N redirects, not 20")
      .Value(
          't', "tries", "N", [](Args& a, Text t) { a.tries = t == "inf" ? 0 : Count(t); },
          "try N times, not 20; 0 has no end")
      .Flag(kNoLetter, "retry-connrefused", &Args::retries_refused, "also when nothing listens")
      .Value(
          kNoLetter, "waitretry", "SECONDS", [](Args& a, Text t) { a.longest_pause = Seconds(t); },
          "wait at most this long between tries")
      .Value(
          'T', "timeout", "SECONDS",
          [](Args& a, Text t) { a.connect_seconds = a.silence_seconds = Seconds(t); },
          "set both of the next")
      .Value(
          kNoLetter, "connect-timeout", "SECONDS",
          [](Args& a, Text t) { a.connect_seconds = Seconds(t); }, "limit the time to connect")
      .Value(
          kNoLetter, "read-timeout", "SECONDS",
          [](Args& a, Text t) { a.silence_seconds = Seconds(t); }, "limit the server's silence")
      .Value(
          kNoLetter, "limit-rate", "BYTES",
          [](Args& a, Text t) { a.rate = ParseCountOrDie(t, "Invalid byte value", "kKmM"); },
          "get at most this much a second")
      .Flag(kNoLetter, "no-check-certificate", &Args::checks_certificates, false,
            "accept any certificate")
      .Value(kNoLetter, "ca-certificate", "FILE", &Args::authorities,
             "trust only the authorities in FILE")
      .As(Role::kRead)
      .Implied('4', "inet4-only", "try a host's IPv4 addresses, as always")
      .Implied(kNoLetter, "no-proxy", "use none of the session's proxy variables, as always")
      .Implied(kNoLetter, "no-hsts", "keep no HSTS file, as always")
      .Operands(&Args::urls, Role::kText)
      .Details(
          "It speaks HTTP and HTTPS, to the hosts that the workspace allows. It does not follow "
          "the links of a page.")
      .Rewrite(SpellOut)
      .Inspect(Inspect)
      .Connects()
      .FailsWith(2)
      .Runs(web::RunWget);
}

}  // namespace shunt::commands
