#include <algorithm>

#include "base/text/base_encoding.h"
#include "base/text/json_string.h"
#include "base/text/unicode.h"
#include "commands/grep/rg/printer.h"

namespace shunt::commands::rg {
namespace {

// Text, or its bytes if it is not UTF-8.
std::string Data(std::string_view bytes) {
  RequireMemory(6 * bytes.size());
  if (!IsValidUtf8(bytes)) return fmt::format(R"({{"bytes":"{}"}})", EncodeBase64(bytes));
  return R"({"text":)" + JsonString(bytes) + '}';
}

std::string Duration(Clock::duration elapsed) {
  const std::int64_t nanos = std::chrono::nanoseconds(elapsed).count();
  return fmt::format(R"({{"secs":{},"nanos":{},"human":"{:.6f}s"}})", nanos / std::nano::den,
                     nanos % std::nano::den, std::chrono::duration<double>(elapsed).count());
}

std::string Json(const Stats& stats) {
  return fmt::format(R"({{"elapsed":{},"searches":{},"searches_with_match":{},"bytes_searched":{},)"
                     R"("bytes_printed":{},"matched_lines":{},"matches":{}}})",
                     Duration(Clock::now() - stats.start), stats.files, stats.matching_files,
                     stats.bytes, stats.printed, stats.lines, stats.matches);
}

class JsonPrinter final : public Printer {
 public:
  explicit JsonPrinter(Output& out) : out_(out) {}

  void StartFile(std::string_view name, bool /*shows_name*/) override {
    path_ = Data(name);
    file_ = {};
    printed_ = 0;
  }

  void Print(const Record& record) override {
    if (printed_ == 0) Emit("begin", "");
    const std::string text = std::string(record.text).append(record.ending);
    std::string matches;
    for (std::size_t index = 0; index < record.matches.size(); ++index) {
      const RegexSpan match = record.matches[index];
      const std::string replacement = record.replacements.empty()
                                          ? ""
                                          : R"(,"replacement":)" + Data(record.replacements[index]);
      matches += fmt::format(R"({}{{"match":{}{},"start":{},"end":{}}})", index == 0 ? "" : ",",
                             Data(match.In(text)), replacement, match.begin, match.end);
      RequireMemory(matches.size());
    }
    Emit(record.selected ? "match" : "context",
         fmt::format(R"(,"lines":{},"line_number":{},"absolute_offset":{},"submatches":[{}])",
                     Data(text), record.number, record.offset, matches));
  }

  void EndFile(const Tally& tally) override {
    if (printed_ == 0) return;
    file_.Add(tally, printed_);
    total_.Add(tally, printed_);
    Emit("end",
         fmt::format(R"(,"binary_offset":{},"stats":{})",
                     tally.first_nul ? std::to_string(*tally.first_nul) : "null", Json(file_)));
  }

  void Finish() override {
    out_.Print(R"({{"data":{{"elapsed_total":{},"stats":{}}},"type":"summary"}})"
               "\n",
               Duration(Clock::now() - total_.start), Json(total_));
  }

 private:
  void Emit(std::string_view type, std::string_view members) {
    const std::string line =
        fmt::format(R"({{"type":"{}","data":{{"path":{}{}}}}})", type, path_, members);
    out_.WriteLine(line);
    printed_ += line.size() + 1;
  }

  Output& out_;
  std::string path_;
  std::uint64_t printed_ = 0;
  Stats file_;
  Stats total_;
};

}  // namespace

std::unique_ptr<Printer> MakeJsonPrinter(Output& out) { return std::make_unique<JsonPrinter>(out); }

}  // namespace shunt::commands::rg
