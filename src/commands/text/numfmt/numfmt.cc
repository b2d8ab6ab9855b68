#include <algorithm>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/text/numfmt/convert.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using numfmt::Rounding;
using numfmt::Units;

constexpr int kInvalidStatus = 2;

enum class OnInvalid { kAbort, kFail, kWarn, kIgnore };

struct Args {
  numfmt::Notation notation;
  std::optional<char> separator;  // Without one, a field is blanks and then other bytes.
  std::vector<CountRange> fields;
  std::int64_t padding = 0;  // Negative to align to the left.
  std::string before;
  std::string after;
  std::uint64_t header = 0;
  OnInvalid on_invalid = OnInvalid::kAbort;
  char delimiter = '\n';
  std::vector<std::string> numbers;
};

bool IsChosen(const Args& args, std::uint64_t field) {
  const auto holds = [&](CountRange range) { return field >= range.least && field <= range.most; };
  return args.fields.empty() ? field == 1 : std::ranges::any_of(args.fields, holds);
}

// Returns whether the field is valid.
bool PrintField(Context& ctx, const Args& args, std::string_view text, bool first) {
  const auto converted = Convert(text, args.notation);
  if (!converted) {
    if (args.on_invalid == OnInvalid::kAbort)
      throw CommandError{converted.error().message, kInvalidStatus};
    if (args.on_invalid != OnInvalid::kIgnore) ctx.Warn("{}", converted.error().message);
    ctx.out.Write(text);
    return false;
  }
  const bool keeps_width = args.padding == 0 && !args.separator && (!first || IsBlank(text[0]));
  const std::size_t width = keeps_width ? text.size() : std::abs(args.padding);
  const std::size_t blanks = width - std::min(width, DisplayWidth(*converted));
  ctx.out.Write(args.before);
  if (args.padding >= 0) ctx.out.Repeat(' ', blanks);
  ctx.out.Write(*converted);
  if (args.padding < 0) ctx.out.Repeat(' ', blanks);
  ctx.out.Write(args.after);
  return true;
}

bool PrintLine(Context& ctx, const Args& args, std::string_view line) {
  constexpr std::string_view kBlanks = " \t\n";
  bool valid = true;
  for (std::uint64_t field = 1;; ++field) {
    CheckBudget();
    const std::size_t end = args.separator
                                ? line.find(*args.separator)
                                : line.find_first_of(kBlanks, line.find_first_not_of(kBlanks));
    if (!IsChosen(args, field)) {
      ctx.out.Write(line.substr(0, end));
    } else if (!PrintField(ctx, args, line.substr(0, end), field == 1)) {
      valid = false;
    }
    if (end == std::string_view::npos) return valid;
    ctx.out.Put(args.separator.value_or(' '));
    line.remove_prefix(end + 1);
  }
}

int Run(Context& ctx, const Args& args) {
  bool valid = true;
  for (const std::string& number : args.numbers) {
    valid = PrintLine(ctx, args, number) && valid;
    ctx.out.Put(args.delimiter);
  }
  for (std::uint64_t index = 0; args.numbers.empty(); ++index) {
    const auto line = ctx.in.NextLine(args.delimiter);
    if (!line) break;
    if (index < args.header) {
      ctx.out.Write(*line);
    } else {
      valid = PrintLine(ctx, args, *line) && valid;
    }
    if (!ctx.in.missing_delimiter()) ctx.out.Put(args.delimiter);
  }
  return !valid && args.on_invalid == OnInvalid::kFail ? kInvalidStatus : 0;
}

// Removes the text up to the next directive from `rest`, and returns it.
std::string TakeLiteral(std::string_view& rest) {
  std::string literal;
  while (!rest.empty() && (rest[0] != '%' || rest.starts_with("%%"))) {
    literal += rest[0];
    rest.remove_prefix(rest[0] == '%' ? 2 : 1);
  }
  return literal;
}

void SetFormat(Args& args, std::string_view format) {
  std::string_view rest = format;
  const auto take = [&](std::string_view bytes) {
    const std::size_t size = std::min(rest.find_first_not_of(bytes), rest.size());
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  };
  const auto take_number = [&] {
    const std::string_view digits = take("0123456789");
    const auto number = digits.empty() ? 0 : ParseInteger<std::int32_t>(digits);
    if (!number) Die("invalid format {} (width overflow)", QuoteValue(format));
    return *number;
  };
  args.before = TakeLiteral(rest);
  if (rest.empty()) Die("format {} has no % directive", QuoteValue(format));
  rest.remove_prefix(1);
  const bool zeros = take(" '0").contains('0');
  const bool left = !take("-").empty();
  if (const std::int64_t width = take_number(); zeros && !left) {
    args.notation.zero_padding = width;
  } else if (width != 0) {
    args.padding = left ? -width : width;
  }
  if (rest.empty()) Die("format {} ends in %", QuoteValue(format));
  if (!take(".").empty()) args.notation.precision = take_number();
  if (!rest.starts_with('f')) {
    Die("invalid format {}, directive must be %[0]['][-][N][.][N]f", QuoteValue(format));
  }
  rest.remove_prefix(1);
  args.after = TakeLiteral(rest);
  if (!rest.empty()) Die("format {} has too many % directives", QuoteValue(format));
}

void SetFields(Args& args, std::string_view list) {
  if (!args.fields.empty()) Die("multiple field specifications");
  const auto bound = [](std::string_view text) {
    const auto number = ParseInteger<std::uint64_t>(text);
    if (!number && !text.empty()) DieWithUsage("invalid field value {}", QuoteValue(text));
    if (number.value_or(0) == 0) DieWithUsage("fields are numbered from 1");
    return *number;
  };
  for (const std::string_view item : Split(list, ',')) {
    const std::size_t dash = item.find('-');
    CountRange& range = args.fields.emplace_back();
    if (dash != 0) range.least = bound(item.substr(0, dash));
    if (!item.ends_with('-')) range.most = bound(item.substr(dash + 1));
    if (range.most < range.least) DieWithUsage("invalid decreasing range");
  }
}

std::uint64_t ParseUnitSize(std::string_view text) {
  // Here K is 1000 and Ki is 1024.
  const bool plain = text.empty() || IsDigit(text.back());
  const auto size = ParseCount(std::string(text) + (plain ? "" : "B"), "KMGTPEZY");
  if (size.value_or(0) == 0) Die("invalid unit size: {}", QuoteValue(text));
  return *size;
}

void SetFromSize(Args& args, std::string_view text) {
  args.notation.from_size = ParseUnitSize(text);
}
void SetToSize(Args& args, std::string_view text) { args.notation.to_size = ParseUnitSize(text); }
void SetSuffix(Args& args, std::string_view text) { args.notation.suffix = text; }

void SetFrom(Args& args, std::string_view text) {
  using enum Units;
  args.notation.from = Choose<Units>(
      "--from", text,
      {{"none", kNone}, {"auto", kAuto}, {"si", kSi}, {"iec", kIec}, {"iec-i", kIecWithI}});
}

void SetTo(Args& args, std::string_view text) {
  using enum Units;
  args.notation.to = Choose<Units>(
      "--to", text, {{"none", kNone}, {"si", kSi}, {"iec", kIec}, {"iec-i", kIecWithI}});
}

void SetRounding(Args& args, std::string_view text) {
  using enum Rounding;
  args.notation.rounding = Choose<Rounding>("--round", text,
                                            {{"up", kUp},
                                             {"down", kDown},
                                             {"from-zero", kFromZero},
                                             {"towards-zero", kTowardsZero},
                                             {"nearest", kNearest}});
}

void SetOnInvalid(Args& args, std::string_view text) {
  using enum OnInvalid;
  args.on_invalid =
      Choose<OnInvalid>("--invalid", text,
                        {{"abort", kAbort}, {"fail", kFail}, {"warn", kWarn}, {"ignore", kIgnore}});
}

void SetPadding(Args& args, std::string_view text) {
  args.padding = ParseInteger<std::int32_t>(text).value_or(0);
  if (args.padding == 0) Die("invalid padding value {}", QuoteValue(text));
}

void SetSeparator(Args& args, std::string_view text) {
  if (text.size() > 1) Die("the delimiter must be a single character");
  args.separator = text.empty() ? '\0' : text[0];
}

void SetHeader(Args& args, std::optional<std::string_view> text) {
  args.header = ParseCount(text.value_or("1")).value_or(0);
  if (args.header == 0) Die("invalid header value {}", QuoteValue(*text));
}

}  // namespace

Command Numfmt() {
  return Spec<Args>(
             "numfmt", "[OPTION]... [NUMBER]...",
             "Convert each NUMBER, or a field of standard input, to or from units like 2.5K.")
      .Value('d', "delimiter", "CHAR", SetSeparator, "CHAR separates fields, not blanks")
      .Value(kNoLetter, "field", "LIST", SetFields, "convert these fields, not the first")
      .Value(kNoLetter, "format", "FORMAT", SetFormat, "print with printf's %f")
      .Value(kNoLetter, "from", "UNITS", SetFrom, "read none, auto, si, iec or iec-i")
      .Value(kNoLetter, "from-unit", "SIZE", SetFromSize, "the input counts units of SIZE")
      .Implied(kNoLetter, "grouping", "group digits as the locale does, which is not at all")
      .OptionalValue(kNoLetter, "header", "NUM", SetHeader, "leave the first NUM lines alone")
      .Value(kNoLetter, "invalid", "MODE", SetOnInvalid, "abort, fail, warn or ignore")
      .Value(kNoLetter, "padding", "WIDTH", SetPadding, "pad to WIDTH; if negative, on the right")
      .Value(kNoLetter, "round", "METHOD", SetRounding,
             "up, down, from-zero, towards-zero, nearest")
      .Value(kNoLetter, "suffix", "SUFFIX", SetSuffix, "accept SUFFIX, and print it")
      .Value(kNoLetter, "to", "UNITS", SetTo, "print none, si, iec or iec-i")
      .Value(kNoLetter, "to-unit", "SIZE", SetToSize, "the output counts units of SIZE")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::numbers, Role::kText)
      .Details("With si, 1K is 1000. With iec it is 1024, which iec-i and auto write as 1Ki.")
      .Runs(Run);
}

}  // namespace shunt::commands
