#include <algorithm>

#include "base/text/text.h"
#include "toolkit/dates/format.h"
#include "toolkit/dates/parse.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::string> date;
  std::optional<std::string> file;
  std::optional<std::string> reference;
  bool shows_resolution = false;
  bool in_utc = false;
  std::optional<std::string> format;
  std::vector<std::string> operands;
};

struct Precision {
  std::string_view name;
  std::string_view iso_8601;
  std::string_view rfc_3339;
};

constexpr Precision kPrecisions[] = {
    {"hours", "%Y-%m-%dT%H%:z"},
    {"minutes", "%Y-%m-%dT%H:%M%:z"},
    {"date", "%Y-%m-%d", "%Y-%m-%d"},
    {"seconds", "%Y-%m-%dT%H:%M:%S%:z", "%Y-%m-%d %H:%M:%S%:z"},
    {"ns", "%Y-%m-%dT%H:%M:%S,%N%:z", "%Y-%m-%d %H:%M:%S.%N%:z"},
};

void SetFormat(Args& args, std::string_view format) {
  if (args.format) Die("multiple output formats specified");
  args.format = format;
}

void SetPrecision(Args& args, std::string_view word, std::string_view option,
                  std::string_view Precision::* format) {
  std::string valid;
  for (const Precision& precision : kPrecisions) {
    if ((precision.*format).empty()) continue;
    if (!word.empty() && precision.name.starts_with(word))
      return SetFormat(args, precision.*format);
    valid += "\n  - " + QuoteValue(precision.name);
  }
  DieWithUsage("invalid argument {} for {}\nValid arguments are:{}", QuoteValue(word),
               QuoteValue(option), valid);
}

[[noreturn]] void RefuseToSet() { Die("cannot set date: Operation not permitted"); }

std::string_view ChooseFormat(const Args& args) {
  if (args.operands.size() > 1) DieWithUsage("extra operand {}", QuoteValue(args.operands[1]));
  if (args.operands.empty()) {
    if (args.format) return *args.format;
    return args.shows_resolution ? "%s.%N" : "%a %b %e %H:%M:%S %Z %Y";
  }
  const std::string_view operand = args.operands.front();
  if (operand.starts_with('+')) {
    if (args.format) Die("multiple output formats specified");
    return operand.substr(1);
  }
  if (args.date || args.file || args.reference) {
    DieWithUsage(
        "the argument {} lacks a leading '+';\nwhen using an option to specify date(s), any "
        "non-option\n"
        "argument must be a format string beginning with '+'",
        QuoteValue(operand));
  }
  if (operand.size() >= 8 && ParseInteger(operand.substr(0, 8))) RefuseToSet();
  Die("invalid date {}", QuoteValue(operand));
}

struct Printer {
  bool Print(FileTime time) const {
    const std::optional<std::string> text = FormatDate(format, time, zone);
    text ? ctx.out.WriteLine(*text) : ctx.Warn("time ‘{}’ is out of range", time.seconds);
    return text.has_value();
  }

  bool ParseAndPrint(std::string_view text) const {
    const std::optional<FileTime> time = ParseDate(text, FileTime::Now(), zone);
    if (!time) ctx.Warn("invalid date {}", QuoteValue(text));
    return time && Print(*time);
  }

  bool PrintEachLine(const std::string& path) const {
    bool success = true;
    const int status = ForEachInput(ctx, {&path, 1}, [&](Reader& in, std::string_view) {
      while (const std::optional<std::string_view> line = in.NextLine())
        success &= ParseAndPrint(*line);
    });
    return success && status == 0;
  }

  Context& ctx;
  std::string_view format;
  TimeZone zone;
};

int Run(Context& ctx, const Args& args) {
  const std::array sources{args.date.has_value(), args.file.has_value(), args.reference.has_value(),
                           args.shows_resolution};
  if (std::ranges::count(sources, true) > 1) {
    DieWithUsage("the options to specify dates for printing are mutually exclusive");
  }
  const Printer printer{ctx, ChooseFormat(args),
                        args.in_utc ? TimeZone() : TimeZone(ctx.env.Get("TZ"))};
  if (args.date) return printer.ParseAndPrint(*args.date) ? 0 : 1;
  if (args.file) return printer.PrintEachLine(*args.file) ? 0 : 1;
  FileTime time = args.shows_resolution ? FileTime{0, 1} : FileTime::Now();
  if (args.reference) {
    const Expected<FileInfo> info = ctx.files.Stat(*args.reference);
    if (!info) Die("{}: {}", QuoteIfNeeded(*args.reference), info.error().Message());
    time = info->modified;
  }
  return printer.Print(time) ? 0 : 1;
}

void SetIso8601(Args& args, std::optional<std::string_view> word) {
  SetPrecision(args, word.value_or("date"), "--iso-8601", &Precision::iso_8601);
}

void SetRfc3339(Args& args, std::string_view word) {
  SetPrecision(args, word, "--rfc-3339", &Precision::rfc_3339);
}

}  // namespace

Command Date() {
  return Spec<Args>("date", "[OPTION]... [+FORMAT]",
                    "Print the time, in the zone that TZ names or else in UTC.")
      .Value('d', "date", "TEXT", &Args::date, "print the time that TEXT describes")
      .Value('f', "file", "FILE", &Args::file, "as --date, for each line of FILE")
      .As(Role::kRead)
      .Value('r', "reference", "FILE", &Args::reference, "print when FILE was last modified")
      .As(Role::kRead)
      .Flag(kNoLetter, "resolution", &Args::shows_resolution, "print the resolution of timestamps")
      .OptionalValue('I', "iso-8601", "UNIT", SetIso8601,
                     "ISO 8601, to the date, hours, minutes, seconds or ns")
      .Value(kNoLetter, "rfc-3339", "UNIT", SetRfc3339, "RFC 3339, to the date, seconds or ns")
      .Flag(
          'R', "rfc-email", [](Args& args) { SetFormat(args, "%a, %d %b %Y %H:%M:%S %z"); },
          "as in the header of an email")
      .Also("rfc-822")
      .Also("rfc-2822")
      .Flag('u', "utc", &Args::in_utc, "use UTC")
      .Also("universal")
      .Value(
          's', "set", "TEXT", [](Args&, std::string_view) { RefuseToSet(); },
          "fails: a session cannot set the clock")
      .Operands(&Args::operands, Role::kText)
      .Details(R"(
FORMAT has the conversions of strftime(3), and %N (nanoseconds), %q (quarter) and %:z (+hh:mm).
After the %, these flags may follow: - (no padding), _ (blanks), 0 (zeros), ^ (upper case).

TEXT may combine a date (2024-03-01, 3/1/2024, 1 Mar 2024), a time (14:30, 2:30pm), a zone (UTC,
+0530), a day (last friday) and shifts (yesterday, +2 weeks, 3 hours ago). @N is N seconds since 1970.)")
      .Runs(Run);
}

}  // namespace shunt::commands
