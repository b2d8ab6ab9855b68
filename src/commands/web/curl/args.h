#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/web/transfer.h"

namespace shunt::commands::web {

struct CurlArgs {
  struct Data {
    enum class Kind : std::uint8_t { kText, kRaw, kBinary, kEncoded, kJson };
    Kind kind;
    std::string text;
  };
  struct FormPart {
    std::string text;
    bool is_literal = false;
  };
  enum class Failing : std::uint8_t { kNever, kWithoutBody, kWithBody };

  bool has_body() const {
    return (!data.empty() && !puts_data_in_query) || !form.empty() || !uploads.empty();
  }

  std::vector<std::string> urls;
  std::vector<std::optional<std::string>> outputs;  // One for each URL. None is its remote name.
  std::vector<std::string> uploads;                 // The same.
  std::vector<Data> data;
  std::vector<std::string> queries;
  std::vector<FormPart> form;
  std::vector<std::string> headers;
  std::vector<std::string> cookies;
  // What libcurl takes as it is.
  std::vector<std::pair<CURLoption, long>> numbers;
  std::vector<std::pair<CURLoption, std::string>> texts;

  std::optional<std::string> method;
  std::optional<std::string> user;
  std::optional<std::string> cookie_jar;
  std::optional<std::string> header_file;
  std::optional<std::string> write_out;
  std::optional<std::string> resume_at;
  std::optional<std::string> authorities;
  std::optional<std::string> certificate;
  std::optional<std::string> key;
  std::optional<std::string> protocols;
  std::optional<std::string> redirect_protocols;
  std::string output_folder;
  long kept_posts = 0;
  long retries = 0;
  double retry_delay = 0;
  double retry_seconds = 0;
  double connect_seconds = 0;
  double whole_seconds = 0;
  Failing failing = Failing::kNever;
  bool fails_early = false;
  bool retries_refused = false;
  bool retries_all = false;
  bool puts_data_in_query = false;
  bool is_head = false;
  bool includes_headers = false;
  bool names_all_remotely = false;
  bool takes_suggested_name = false;
  bool takes_remote_time = false;
  bool creates_folders = false;
  bool removes_on_error = false;
  bool globs = true;
  bool is_silent = false;
  bool shows_errors = false;
  bool is_verbose = false;
  bool has_meter = true;
  bool has_bar = false;
  bool wants_version = false;
};

// "Warning: TEXT", folded as curl does it.
void WarnAsCurl(Context& ctx, const CurlArgs& args, std::string_view text);

// curl.cc
int RunCurl(Context& ctx, const CurlArgs& args);

// request.cc: sets up what all the URLs share, and owns what libcurl does not copy.
class CurlRequest {
 public:
  CurlRequest(Context& ctx, const CurlArgs& args, Transfer& transfer);

  const std::string& query() const { return query_; }
  const std::string& write_out() const { return write_out_; }

 private:
  std::string Read(const std::string& path, std::string_view option);
  std::string Encode(const std::string& text, std::string_view option);
  void SetData();
  void SetHeaders();
  void SetCookies();
  void SetTls();

  Context& ctx_;
  const CurlArgs& args_;
  Transfer& transfer_;
  MemoryCharge charge_;
  std::string body_;
  std::string query_;
  std::string write_out_;
};

// form.cc
struct FormField {
  static std::optional<FormField> Parse(const CurlArgs::FormPart& part);

  enum class Kind : std::uint8_t { kText, kFile, kTextOfFile };
  std::string name;
  Kind kind = Kind::kText;
  std::string content;  // Or the path of the file.
  std::optional<std::string> type;
  std::optional<std::string> file_name;
};
using Form = std::unique_ptr<curl_mime, void (*)(curl_mime*)>;
Form SetForm(Context& ctx, const CurlArgs& args, Transfer& transfer);

// glob.cc: a URL with {a,b} and [1-3].
class UrlGlob {
 public:
  // It dies with curl's message.
  UrlGlob(const std::string& pattern, bool globs);

  std::string Url() const;
  // With "#1" replaced by the first set's current member, and so on.
  std::string Fill(std::string name) const;
  // False after the last.
  bool Advance();

 private:
  struct Part {
    std::string Text() const;

    std::vector<std::string> members;  // None for a range.
    bool is_set = false;
    bool is_letters = false;
    std::uint64_t first = 0;
    std::uint64_t step = 1;
    std::uint64_t count = 1;
    std::size_t width = 0;
    std::uint64_t at = 0;
  };

  static std::optional<Part> ReadRange(std::string_view text);

  std::vector<Part> parts_;
};

// write_out.cc
struct Finished {
  const Transfer& transfer;
  const Transfer::Outcome& outcome;
  std::string_view url;
  std::size_t number;
  std::string_view file;
};
void WriteOut(Context& ctx, std::string_view format, const Finished& finished);

}  // namespace shunt::commands::web
