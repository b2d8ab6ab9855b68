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

// The summary has its members in the order of their names.
enum class Order : bool { kAsDeclared, kByName };

std::string Object(std::vector<std::pair<std::string_view, std::string>> members, Order order) {
  if (order == Order::kByName) std::ranges::sort(members);
  std::string text;
  for (const auto& [name, value] : members)
    text += fmt::format(R"({}"{}":{})", text.empty() ? '{' : ',', name, value);
  return text + '}';
}

std::string Duration(Clock::duration elapsed, Order order) {
  const std::int64_t nanos = std::chrono::nanoseconds(elapsed).count();
  return Object(
      {{"secs", std::to_string(nanos / std::nano::den)},
       {"nanos", std::to_string(nanos % std::nano::den)},
       {"human", fmt::format(R"("{:.6f}s")", std::chrono::duration<double>(elapsed).count())}},
      order);
}

std::string Json(const Stats& stats, Order order) {
  return Object({{"elapsed", Duration(Clock::now() - stats.start, order)},
                 {"searches", std::to_string(stats.files)},
                 {"searches_with_match", std::to_string(stats.matching_files)},
                 {"bytes_searched", std::to_string(stats.bytes)},
                 {"bytes_printed", std::to_string(stats.printed)},
                 {"matched_lines", std::to_string(stats.lines)},
                 {"matches", std::to_string(stats.matches)}},
                order);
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
    Emit("end", fmt::format(R"(,"binary_offset":{},"stats":{})",
                            tally.first_nul ? std::to_string(*tally.first_nul) : "null",
                            Json(file_, Order::kAsDeclared)));
  }

  void Finish() override {
    out_.Print(R"({{"data":{{"elapsed_total":{},"stats":{}}},"type":"summary"}})"
               "\n",
               Duration(Clock::now() - total_.start, Order::kByName), Json(total_, Order::kByName));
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
