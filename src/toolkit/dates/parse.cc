#include "toolkit/dates/parse.h"

#include <algorithm>
#include <tuple>

#include "base/text/text.h"
#include "toolkit/dates/items.h"

namespace shunt {
namespace {

using dates::Items;

// Three numbers of this size add up without overflow in the fields of a std::tm.
bool AreModest(std::initializer_list<std::int64_t> values) {
  constexpr std::int64_t kLargest = 100'000'000;
  return std::ranges::all_of(
      values, [](std::int64_t value) { return value >= -kLargest && value <= kLargest; });
}

// Applies the items to a wall clock, one kind after the other.
class Resolver {
 public:
  Resolver(const Items& items, FileTime now, const TimeZone& zone)
      : items_(items), now_(now), zone_(zone) {}

  std::optional<FileTime> Resolve() {
    const std::optional<std::tm> today = zone_.ToLocal(now_.seconds);
    if (!today) return std::nullopt;
    clock_ = *today;
    const bool keeps_time = items_.shift && !items_.day && !items_.weekday && !items_.time;
    if (keeps_time) offset_ = today->tm_gmtoff;
    if (items_.zone) offset_ = items_.zone->offset;
    const Items::Time time =
        keeps_time ? Items::Time{clock_.tm_hour, clock_.tm_min, clock_.tm_sec, now_.nanoseconds}
                   : items_.time.value_or(Items::Time());
    const Items::Shift shift = items_.shift.value_or(Items::Shift());
    if (!SetClock(time) || !ApplyWeekday() || !AreModest({shift.months, shift.days}))
      return std::nullopt;
    clock_.tm_mon += static_cast<int>(shift.months);
    clock_.tm_mday += static_cast<int>(shift.days);
    return AddSeconds(shift.seconds, time.nanoseconds + shift.nanoseconds);
  }

 private:
  std::int64_t Instant() const {
    return offset_ ? TimeZone().FromLocal(clock_) - *offset_ : zone_.FromLocal(clock_);
  }

  // False if there is no such day, or the clocks skip that time.
  bool SetClock(const Items::Time& time) {
    Items::Day day = items_.day.value_or(Items::Day{{}, clock_.tm_mon + 1, clock_.tm_mday});
    if (!day.year) day.year = clock_.tm_year + 1900L;
    if (!AreModest({*day.year, day.month, day.day, time.hour, time.minute, time.second}))
      return false;
    const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
    clock_ = {narrow(time.second), narrow(time.minute),   narrow(time.hour),
              narrow(day.day),     narrow(day.month - 1), narrow(*day.year - 1900)};
    const bool is_foreign = items_.zone && !items_.zone->is_local;
    const std::optional<std::tm> real =
        is_foreign ? TimeZone().ToLocal(Instant() + *offset_) : zone_.ToLocal(Instant());
    const auto fields = [](const std::tm& tm) {
      return std::tie(tm.tm_year, tm.tm_mon, tm.tm_mday, tm.tm_hour, tm.tm_min, tm.tm_sec);
    };
    if (!real || fields(*real) != fields(clock_)) return false;
    clock_.tm_wday = real->tm_wday;
    return true;
  }

  // Beside a date, the name of a day is ignored.
  bool ApplyWeekday() {
    if (!items_.weekday || items_.day) return true;
    const auto [number, ordinal] = *items_.weekday;
    if (!AreModest({ordinal})) return false;
    const std::int64_t ahead = (number - clock_.tm_wday + 7) % 7;
    clock_.tm_mday +=
        static_cast<int>(ahead + 7 * (ordinal > 0 && ahead > 0 ? ordinal - 1 : ordinal));
    return true;
  }

  std::optional<FileTime> AddSeconds(std::int64_t seconds, std::int64_t nanoseconds) const {
    constexpr std::int64_t kBillion = 1'000'000'000;
    const std::int64_t rest = (nanoseconds % kBillion + kBillion) % kBillion;
    if (__builtin_add_overflow(seconds, Instant() + (nanoseconds - rest) / kBillion, &seconds))
      return std::nullopt;
    return FileTime{seconds, static_cast<std::int32_t>(rest)};
  }

  const Items& items_;
  const FileTime now_;
  const TimeZone& zone_;
  std::tm clock_{};
  std::optional<std::int64_t> offset_;  // Of the clock, if it does not follow the zone's rules.
};

// A leading TZ="NAME" gives the zone of the rest.
TimeZone TakeZone(std::string_view& text, const TimeZone& usual) {
  constexpr std::string_view kStart = "TZ=\"";
  text = TrimSpace(text);
  const std::size_t close = text.find('"', kStart.size());
  if (!text.starts_with(kStart) || close == std::string_view::npos) return usual;
  const std::string_view name = text.substr(kStart.size(), close - kStart.size());
  text.remove_prefix(close + 1);
  return TimeZone(name);
}

}  // namespace

std::optional<FileTime> ParseDate(std::string_view text, FileTime now, const TimeZone& zone) {
  const TimeZone own_zone = TakeZone(text, zone);
  const std::optional<Items> items =
      dates::ParseItems(dates::Tokenize(text, own_zone, now.seconds));
  if (!items) return std::nullopt;
  return items->instant ? items->instant : Resolver(*items, now, own_zone).Resolve();
}

}  // namespace shunt
