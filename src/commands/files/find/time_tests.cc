#include <array>
#include <cmath>

#include "commands/files/describe.h"
#include "commands/files/find/primaries.h"
#include "toolkit/dates/parse.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"

namespace shunt::commands::find {
namespace {

constexpr int kMinute = 60;
constexpr int kDay = 24 * 60 * kMinute;
constexpr std::string_view kNewer = "-newer";

TimeField FieldOf(char letter) {
  if (letter == 'B') Die("The birth time of a file is not available");
  if (letter == 'a') return TimeField::kAccessed;
  return letter == 'c' ? TimeField::kChanged : TimeField::kModified;
}

long double SecondsOf(FileTime time) { return time.seconds + (time.nanoseconds / 1e9L); }

// A numeric argument, which may have a fraction, in seconds.
struct Span {
  Span(const Term& term, int unit_seconds) : unit(unit_seconds) {
    std::string_view text = term.argument();
    comparison = Comparison::Take(text);
    const std::optional<long double> count = ParseFloat(text);
    if (!count || !std::isfinite(*count)) DieOfArgument(term);
    seconds = *count * unit;
  }

  // To be exactly this, an age lies in the unit that ends here.
  bool Fits(long double age) const {
    if (comparison.sign == '=') return age < seconds && age >= seconds - unit;
    return comparison.sign == '+' ? age > seconds : age < seconds;
  }

  int unit;
  Comparison comparison;
  long double seconds;
};

template <int Unit>
Predicate Age(Search& search, const Term& term) {
  Span span(term, Unit);
  // Days are counted down to whole ones, and minutes up.
  if (Unit == kDay && span.comparison.sign != '-') span.seconds += kDay;
  const long double now = search.midnight ? *search.midnight : SecondsOf(search.started);
  return OnInfo(search, [=, field = FieldOf(term.name[1])](const FileInfo& info) {
    return span.Fits(now - SecondsOf(TimeOf(info, field)));
  });
}

Predicate Used(Search& search, const Term& term) {
  return OnInfo(search, [span = Span(term, kDay)](const FileInfo& info) {
    return info.accessed >= info.changed &&
           span.Fits(SecondsOf(info.accessed) - SecondsOf(info.changed));
  });
}

FileTime ReferenceTime(Search& search, const Term& term, char letter) {
  if (letter != 't') return TimeOf(ReferenceInfo(search, term), FieldOf(letter));
  const std::optional<FileTime> time = ParseDate(term.argument(), search.started, search.zone);
  if (!time) {
    Die("I cannot figure out how to interpret {} as a date or time", QuoteValue(term.argument()));
  }
  return *time;
}

// For -newer, -anewer, -cnewer and -newerXY.
Predicate Newer(Search& search, const Term& term) {
  const bool spelled_out = IsTimeComparison(term.name);
  const TimeField field = FieldOf(term.name[spelled_out ? kNewer.size() : 1]);
  const FileTime limit = ReferenceTime(search, term, spelled_out ? term.name.back() : 'm');
  return OnInfo(search, [=](const FileInfo& info) { return TimeOf(info, field) > limit; });
}

}  // namespace

bool IsTimeComparison(std::string_view name) {
  return name.size() == kNewer.size() + 2 && name.starts_with(kNewer) &&
         std::string_view("aBcm").contains(name[kNewer.size()]) &&
         std::string_view("aBcmt").contains(name.back());
}

std::span<const Primary> TimeTests() {
  using enum Primary::Takes;
  static constexpr auto kTests = std::to_array<Primary>({
      {"-amin", kText, Age<kMinute>},
      {"-anewer", kFileToRead, Newer},
      {"-atime", kText, Age<kDay>},
      {"-cmin", kText, Age<kMinute>},
      {"-cnewer", kFileToRead, Newer},
      {"-ctime", kText, Age<kDay>},
      {"-mmin", kText, Age<kMinute>},
      {"-mtime", kText, Age<kDay>},
      {"-newer", kFileToRead, Newer},
      {"-used", kText, Used},
  });
  return kTests;
}

}  // namespace shunt::commands::find
