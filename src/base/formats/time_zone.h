#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace shunt {

// A zone as a session's TZ names it. The host's own zone and locale play no part. Immutable and
// cheap to copy. Times are seconds since the Unix epoch.
class TimeZone {
 public:
  // UTC.
  TimeZone() = default;
  // `tz` is a name in the zone database or a POSIX rule such as "EST5EDT,M3.2.0,M11.1.0". As in
  // the C library, anything else means UTC.
  explicit TimeZone(std::optional<std::string_view> tz);

  // Nothing if the year does not fit. `tm_zone` is valid as long as this zone.
  std::optional<std::tm> ToLocal(std::int64_t time) const;
  // Fields out of range carry over. A skipped or repeated time has the offset before the change.
  std::int64_t FromLocal(std::tm local) const;
  // As strftime(3). A time whose year does not fit is given as a number.
  std::string Format(std::string_view format, std::int64_t time) const;

 private:
  struct Rules;
  struct Offset {
    long seconds;  // East of Greenwich.
    bool is_summer;
    const char* abbreviation;
  };

  Offset OffsetAt(std::int64_t time) const;

  std::shared_ptr<const Rules> rules_;
};

}  // namespace shunt
