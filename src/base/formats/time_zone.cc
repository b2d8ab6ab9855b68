#include "base/formats/time_zone.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <clocale>

#include "base/io/unique_fd.h"
#include "base/processes/worker_path.h"
#include "base/tasks/budget.h"
#include "base/tasks/exhaustion.h"
#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt {
namespace {

constexpr long kHour = 3600;
constexpr long kDay = 24 * kHour;
constexpr cctz::civil_second kEpoch(1970, 1, 1);
// Beyond this, the year does not fit in an int.
constexpr std::int64_t kFarthest = std::int64_t{INT_MAX - 2000} * 365 * kDay;

// TZ is untrusted, so it may name nothing but an existing entry of the database.
std::optional<cctz::time_zone> LoadZone(std::string_view name) {
  constexpr std::string_view kUsualFolder = "/usr/share/zoneinfo/";
  if (name.starts_with(kUsualFolder)) name.remove_prefix(kUsualFolder.size());
  const auto is_plain = [](char c) { return IsAlnum(c) || std::string_view("/_+-").contains(c); };
  if (!std::ranges::all_of(name, is_plain) || name.starts_with('/') || name.contains("//") ||
      name.ends_with("localtime")) {
    return std::nullopt;
  }
  const std::string path = JoinPath(FindWorkerFile("", "zoneinfo"), name);
  cctz::time_zone zone;
  // cctz remembers a failure for good, so it is only asked for a file that can be opened.
  if (!UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {
    StopIfOutOfDescriptors(errno);
    return std::nullopt;
  }
  return cctz::load_time_zone(path, &zone) ? std::optional(zone) : std::nullopt;
}

bool TakeIf(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<int> TakeNumber(std::string_view& text) {
  std::uint16_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{}) return std::nullopt;
  text = {stop, text.end()};
  return value;
}

// [+-]hh[:mm[:ss]]
std::optional<long> TakeDuration(std::string_view& text) {
  const bool negative = TakeIf(text, '-');
  if (!negative) TakeIf(text, '+');
  const std::optional<int> hours = TakeNumber(text);
  if (!hours) return std::nullopt;
  long seconds = *hours * kHour;
  if (TakeIf(text, ':')) seconds += TakeNumber(text).value_or(0) * 60L;
  if (TakeIf(text, ':')) seconds += TakeNumber(text).value_or(0);
  return negative ? -seconds : seconds;
}

std::string TakeAbbreviation(std::string_view& text) {
  const std::size_t close = text.starts_with('<') ? text.find('>') : std::string_view::npos;
  const bool bracketed = close != std::string_view::npos;
  const std::string_view name =
      bracketed ? text.substr(1, close - 1)
                : std::string_view(text.begin(), std::ranges::find_if_not(text, IsAlpha));
  if (name.size() < 3) return {};
  text.remove_prefix(name.size() + (bracketed ? 2 : 0));
  return std::string(name);
}

std::string FormatFields(const std::string& format, const std::tm& local) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  // The mark tells an empty result from a buffer that is too small.
  const std::string marked = '.' + format;
  for (std::string text(128, '\0');; text.resize(text.size() * 2)) {
    const std::size_t size = strftime_l(text.data(), text.size(), marked.c_str(), &local, kPlain);
    if (size > 0) return text.substr(1, size - 1);
    CheckBudget();
    RequireMemory(text.size() * 3);
  }
}

}  // namespace

struct TimeZone::Rules {
  // When summer time starts or ends: Mmonth.week.day, Jday or day, then /time.
  struct Change {
    void Take(std::string_view& text) {
      if (!TakeIf(text, ',')) return;
      skips_leap_day = TakeIf(text, 'J');
      month = TakeIf(text, 'M') ? TakeNumber(text).value_or(1) : 0;
      if (TakeIf(text, '.')) week = TakeNumber(text).value_or(1);
      TakeIf(text, '.');
      day = TakeNumber(text).value_or(0);
      if (TakeIf(text, '/')) time = TakeDuration(text).value_or(time);
    }

    cctz::civil_day DayIn(cctz::year_t year) const {
      if (month == 0 && !skips_leap_day) return cctz::civil_day(year, 1, 1 + day);
      if (month == 0)
        return day < 60 ? cctz::civil_day(year, 1, day) : cctz::civil_day(year, 3, day - 59);
      const auto weekday = static_cast<cctz::weekday>((day + 6) % 7);
      if (week >= 5) return cctz::prev_weekday(cctz::civil_day(year, month + 1, 1), weekday);
      return cctz::next_weekday(cctz::civil_day(year, month, 7 * (week - 1)), weekday);
    }

    std::int64_t TimeIn(cctz::year_t year, long offset) const {
      return cctz::civil_second(DayIn(year)) - kEpoch + time - offset;
    }

    int month;  // 0 if `day` counts from the start of the year.
    int week;
    int day = 0;
    bool skips_leap_day = false;
    long time = 2 * kHour;
  };

  explicit Rules(std::string_view tz) : database(LoadZone(tz)) {
    if (database) return;
    name = TakeAbbreviation(tz);
    const std::optional<long> west = name.empty() ? std::nullopt : TakeDuration(tz);
    if (!west) return;
    offset = -std::clamp(*west, -kDay, kDay);
    summer_name = TakeAbbreviation(tz);
    summer_offset = -std::clamp(TakeDuration(tz).value_or(*west - kHour), -kDay, kDay);
    start.Take(tz);
    end.Take(tz);
  }

  std::optional<cctz::time_zone> database;
  std::string name;
  long offset = 0;
  std::string summer_name;  // Empty without summer time.
  long summer_offset = 0;
  Change start{3, 2};
  Change end{11, 1};
};

TimeZone::TimeZone(std::optional<std::string_view> tz) {
  if (!tz) return;
  TakeIf(*tz, ':');
  if (!tz->empty() && *tz != "UTC") rules_ = std::make_shared<const Rules>(*tz);
}

TimeZone::Offset TimeZone::OffsetAt(std::int64_t time) const {
  if (rules_ == nullptr) return {0, false, "UTC"};
  const Rules& rules = *rules_;
  if (rules.database) {
    const auto found = rules.database->lookup(cctz::time_point<cctz::seconds>(cctz::seconds(time)));
    return {found.offset, found.is_dst, found.abbr};
  }
  if (!rules.summer_name.empty()) {
    const cctz::year_t year = (kEpoch + time).year();
    const std::int64_t start = rules.start.TimeIn(year, rules.offset);
    const std::int64_t end = rules.end.TimeIn(year, rules.summer_offset);
    if (start <= end ? time >= start && time < end : time >= start || time < end) {
      return {rules.summer_offset, true, rules.summer_name.c_str()};
    }
  }
  // Given an empty name, strftime would ask the host.
  return {rules.offset, false, rules.name.empty() ? "UTC" : rules.name.c_str()};
}

std::optional<std::tm> TimeZone::ToLocal(std::int64_t time) const {
  if (time > kFarthest || time < -kFarthest) return std::nullopt;
  const Offset offset = OffsetAt(time);
  const cctz::civil_second local = kEpoch + (time + offset.seconds);
  const cctz::civil_day day(local);
  return std::tm{.tm_sec = local.second(),
                 .tm_min = local.minute(),
                 .tm_hour = local.hour(),
                 .tm_mday = local.day(),
                 .tm_mon = local.month() - 1,
                 .tm_year = static_cast<int>(local.year() - 1900),
                 .tm_wday = (static_cast<int>(cctz::get_weekday(day)) + 1) % 7,
                 .tm_yday = cctz::get_yearday(day) - 1,
                 .tm_isdst = offset.is_summer ? 1 : 0,
                 .tm_gmtoff = offset.seconds,
                 .tm_zone = offset.abbreviation};
}

std::int64_t TimeZone::FromLocal(std::tm local) const {
  const std::int64_t as_utc =
      cctz::civil_second(local.tm_year + 1900L, local.tm_mon + 1L, local.tm_mday, local.tm_hour,
                         local.tm_min, local.tm_sec) -
      kEpoch;
  const long before = OffsetAt(as_utc - kDay).seconds;
  const long after = OffsetAt(as_utc + kDay).seconds;
  const auto fits = [&](long offset) { return OffsetAt(as_utc - offset).seconds == offset; };
  return as_utc - (!fits(before) && fits(after) ? after : before);
}

std::string TimeZone::Format(std::string_view format, std::int64_t time) const {
  const std::optional<std::tm> local = ToLocal(time);
  if (!local) return std::to_string(time);
  // strftime would work out %s in the host's zone.
  std::string rewritten;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    const std::size_t letter = format.find_first_not_of("_-^#0123456789EO", percent + 1);
    if (letter == std::string_view::npos) break;
    rewritten += format.substr(0, format[letter] == 's' ? percent : letter + 1);
    if (format[letter] == 's') rewritten += std::to_string(time);
    format.remove_prefix(letter + 1);
  }
  return FormatFields(rewritten.append(format), *local);
}

}  // namespace shunt
