#include "toolkit/dates/items.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace shunt::dates {
namespace {

using enum Kind;

bool IsUnit(Kind kind) { return kind >= kMonthUnit && kind <= kSecondUnit; }

std::int64_t FullYear(std::int64_t value, std::size_t digits) {
  if (digits != 2) return value;
  return value + (value < 69 ? 2000 : 1900);
}

std::int64_t FullYear(const Token& token) { return FullYear(std::abs(token.value), token.digits); }

// Where two readings are possible, the longer one wins, as in GNU's grammar. So in "10:00 +1 day",
// +1 is a zone.
class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : rest_(tokens) {}

  std::optional<Items> Parse() {
    if (TakeIf(kAt)) {
      const Token seconds = Take();
      Require(rest_.empty() && seconds.digits > 0);
      items_.instant = {seconds.value, seconds.nanoseconds};
    }
    while (valid_ && !rest_.empty()) TakeItem();
    return valid_ ? std::optional(items_) : std::nullopt;
  }

 private:
  Kind Peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead].kind : kEnd; }
  void Require(bool condition) { valid_ &= condition; }

  Token Take() {
    if (rest_.empty()) return {};
    return std::exchange(rest_, rest_.subspan(1)).front();
  }
  Token Take(Kind kind) {
    Require(Peek() == kind);
    return Take();
  }
  bool TakeIf(Kind kind) { return Peek() == kind && Take().kind == kind; }

  template <typename T>
  void Set(std::optional<T>& item, std::type_identity_t<T> value) {
    Require(!item);
    item = value;
  }

  void TakeItem() {
    if (IsUnit(Peek())) return TakeShift({kUnsigned, 1});
    const Token first = Take();
    if (first.kind == kUnsigned) return AfterNumber(first);
    if (first.kind == kMonth) return AfterMonth(first.value);
    if (first.kind == kDayShift) return Accumulate(&Items::Shift::days, first.value, 1);
    if (first.kind == kWeekday) {
      TakeIf(kComma);
      return Set(items_.weekday, {first.value, 0});
    }
    if (first.kind == kOrdinal && Peek() == kWeekday)
      return Set(items_.weekday, {Take().value, first.value});
    if (first.kind == kOrdinal || first.kind == kSigned || first.kind == kDecimal)
      return TakeShift(first);
    AfterZone(first);
  }

  void AfterNumber(const Token& number) {
    if (IsUnit(Peek())) return TakeShift(number);
    if (Peek() == kColon || Peek() == kMeridian) return TakeTime(number);
    if (Peek() == kWeekday) return Set(items_.weekday, {Take().value, number.value});
    if (TakeIf(kSlash)) return TakeSlashedDay(number);
    if (Peek() == kMonth) {
      Items::Day day{.month = Take().value, .day = number.value};
      if (Peek() == kSigned || Peek() == kUnsigned) day.year = FullYear(Take());
      return Set(items_.day, day);
    }
    if (Peek() != kSigned || IsUnit(Peek(1))) return UseBareNumber(number);
    if (Peek(1) != kSigned) return TakeTime(number);
    Set(items_.day, {FullYear(number), -Take().value, -Take().value});
    if (TakeIf(kLetterT)) {
      Require(Peek(1) == kColon || Peek(1) == kSigned);
      TakeTime(Take(kUnsigned));
    }
  }

  void AfterMonth(std::int64_t month) {
    if (Peek() == kSigned) {
      const std::int64_t day = -Take().value;
      return Set(items_.day, {FullYear(Take(kSigned)), month, day});
    }
    Items::Day day{.month = month, .day = Take(kUnsigned).value};
    if (TakeIf(kComma)) day.year = FullYear(Take(kUnsigned));
    Set(items_.day, day);
  }

  void TakeSlashedDay(const Token& first) {
    const std::int64_t second = Take(kUnsigned).value;
    if (!TakeIf(kSlash)) return Set(items_.day, {std::nullopt, first.value, second});
    const Token third = Take(kUnsigned);
    if (first.digits >= 4) return Set(items_.day, {first.value, second, third.value});
    Set(items_.day, {FullYear(third), first.value, second});
  }

  // A year, YYYYMMDD, HH or HHMM.
  void UseBareNumber(const Token& number) {
    const std::int64_t value = number.value;
    if (items_.day && !items_.day->year && !items_.shift && (items_.time || number.digits > 2)) {
      items_.day->year = FullYear(number);
    } else if (number.digits > 4) {
      Set(items_.day, {FullYear(value / 10000, number.digits - 4), value / 100 % 100, value % 100});
    } else {
      Set(items_.time,
          number.digits <= 2 ? Items::Time{value} : Items::Time{value / 100, value % 100});
    }
  }

  void TakeTime(const Token& hour) {
    Items::Time time{hour.value};
    if (TakeIf(kColon)) time.minute = Take(kUnsigned).value;
    if (TakeIf(kColon)) {
      const Token seconds = Peek() == kDecimal ? Take() : Take(kUnsigned);
      time.second = seconds.value;
      time.nanoseconds = seconds.nanoseconds;
    }
    if (Peek() == kMeridian) {
      Require(time.hour >= 1 && time.hour <= 12);
      time.hour = time.hour % 12 + Take().value;
    } else if (Peek() == kSigned) {
      Set(items_.zone, {TakeOffset()});
    }
    Set(items_.time, time);
  }

  // +H, +HHMM or +HH:MM, in seconds.
  std::int64_t TakeOffset() {
    constexpr std::int64_t kFarTooMuch = 1'000'000;
    const Token number = Take();
    const std::int64_t size = std::min(std::abs(number.value), kFarTooMuch);
    std::int64_t minutes = number.digits <= 2 ? size * 60 : size / 100 * 60 + size % 100;
    if (TakeIf(kColon)) minutes = size * 60 + std::clamp(Take(kUnsigned).value, 0L, kFarTooMuch);
    Require(minutes <= 24L * 60);
    return (number.has_minus ? -minutes : minutes) * 60;
  }

  void AfterZone(const Token& name) {
    Require(name.kind >= kZone && name.kind <= kLetterT && name.kind != kDst);
    Items::Zone zone{name.value, name.kind == kLocalZone};
    if (!valid_) return;
    if (name.kind != kSummerZone && TakeIf(kDst)) {
      zone.offset += 3600;
    } else if (name.kind == kZone && Peek() == kSigned && !IsUnit(Peek(1))) {
      zone.offset += TakeOffset();
    }
    Set(items_.zone, zone);
  }

  void TakeShift(const Token& count) {
    const Token unit = Take();
    Require(count.kind == kDecimal ? unit.kind == kSecondUnit : IsUnit(unit.kind));
    if (!valid_) return;
    const std::int64_t size = unit.value * (Peek() == kDirection ? Take().value : 1);
    if (unit.kind == kMonthUnit) return Accumulate(&Items::Shift::months, count.value, size);
    if (unit.kind == kDayUnit) return Accumulate(&Items::Shift::days, count.value, size);
    Accumulate(&Items::Shift::seconds, count.value, unit.kind == kMinuteUnit ? size * 60 : size);
    Accumulate(&Items::Shift::nanoseconds, count.nanoseconds, size);
  }

  void Accumulate(std::int64_t Items::Shift::* member, std::int64_t count, std::int64_t size) {
    if (!items_.shift) items_.shift = Items::Shift();
    std::int64_t& total = *items_.shift.*member;
    std::int64_t amount = 0;
    Require(!__builtin_mul_overflow(count, size, &amount) &&
            !__builtin_add_overflow(total, amount, &total));
  }

  std::span<const Token> rest_;
  Items items_;
  bool valid_ = true;
};

}  // namespace

std::optional<Items> ParseItems(std::span<const Token> tokens) { return Parser(tokens).Parse(); }

}  // namespace shunt::dates
