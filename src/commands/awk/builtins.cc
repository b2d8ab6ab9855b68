#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/formats/time_zone.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"
#include "commands/awk/number.h"

namespace shunt::commands::awk {
namespace {

std::int64_t Now() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

// Bits that a double cannot hold are dropped from the top.
double FromBits(std::uint64_t bits) {
  if (bits == 0) return 0;
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 53) - 1;
  return static_cast<double>(bits & (kMantissa << std::countr_zero(bits)));
}

double OperateOnBits(Builtin builtin, std::span<Value* const> arguments) {
  const auto bits_of = [&](std::size_t index) {
    const double number = arguments[index]->ToNumber();
    if (number >= 0) return number < 0x1p64 ? static_cast<std::uint64_t>(number) : 0;
    Fatal("{}: argument {} negative value {:g} is not allowed", SignatureOf(builtin).name,
          index + 1, number);
  };
  std::uint64_t result = bits_of(0);
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::uint64_t bits = bits_of(i);
    switch (builtin) {
      case Builtin::kAnd: result &= bits; break;
      case Builtin::kOr: result |= bits; break;
      case Builtin::kXor: result ^= bits; break;
      case Builtin::kLshift: result = bits < 64 ? result << bits : 0; break;
      default: result = bits < 64 ? result >> bits : 0;
    }
  }
  return FromBits(builtin == Builtin::kCompl ? ~result : result);
}

std::string_view TypeOf(const Value& value) {
  if (value.IsArray()) return "array";
  switch (value.kind()) {
    case Value::Kind::kUnassigned: return "unassigned";
    case Value::Kind::kNumber: return "number";

    case Value::Kind::kString: return "string";
    case Value::Kind::kInput: return value.IsNumeric() ? "strnum" : "string";
    case Value::Kind::kRegex: return "regexp";
    default: return "untyped";
  }
}

}  // namespace

void Machine::CallBuiltin(const Instruction& instruction) {
  const auto builtin = static_cast<Builtin>(instruction.mode);
  const Arguments arguments = Gather(instruction);
  Value& result = At(instruction.a);
  switch (builtin) {
    case Builtin::kSubstr: return result.SetText(heap_, Substring(arguments));
    case Builtin::kTolower:
    case Builtin::kToupper:
      return result.SetText(heap_, ChangeCase(*arguments[0], builtin == Builtin::kToupper));
    case Builtin::kSprintf:
      text_.Clear();
      formatter_.Printf(text_, formatter_.Text(*arguments[0]), arguments.subspan(1));
      return result.SetText(heap_, text_.view());
    case Builtin::kGensub: return result.SetText(heap_, GeneralSubstitute(arguments));
    case Builtin::kSub:
    case Builtin::kGsub: {
      const std::size_t count =
          Substitute(arguments, *arguments[2], builtin == Builtin::kSub, false);
      if (count > 0) At(instruction.d).SetText(heap_, text_.view());
      return result.SetNumber(static_cast<double>(count));
    }
    case Builtin::kStrftime: return result.SetText(heap_, FormatTime(arguments));
    case Builtin::kTypeof: return result.SetText(heap_, TypeOf(*arguments[0]));
    default: return result.SetNumber(CallNumeric(builtin, arguments));
  }
}

double Machine::CallNumeric(Builtin builtin, Arguments arguments) {
  const auto number = [&](std::size_t index) { return arguments[index]->ToNumber(); };
  const auto not_negative = [&] {
    if (number(0) < 0) {
      Warn(
          fmt::format("{}: received negative argument {:g}", SignatureOf(builtin).name, number(0)));
    }
    return number(0);
  };
  switch (builtin) {
    case Builtin::kLength: return static_cast<double>(Length(*arguments[0]));
    case Builtin::kIndex: return static_cast<double>(Index(arguments));
    case Builtin::kMatch: return Match(arguments);
    case Builtin::kSplit:
    case Builtin::kPatsplit: return static_cast<double>(Split(builtin, arguments));
    case Builtin::kAsort:
    case Builtin::kAsorti: return static_cast<double>(Sort(builtin, arguments));
    case Builtin::kIsarray: return arguments[0]->IsArray();
    case Builtin::kStrtonum:
      return arguments[0]->IsNumeric() ? number(0) : ParseAnyBase(arguments[0]->text()).value;

    case Builtin::kInt: return std::trunc(number(0));
    case Builtin::kSqrt: return std::sqrt(not_negative());
    // The C library that we link to would give this NaN the other sign.
    case Builtin::kLog: return not_negative() < 0 ? -NAN : std::log(number(0));
    case Builtin::kExp: return std::exp(number(0));
    case Builtin::kSin: return std::sin(number(0));
    case Builtin::kCos: return std::cos(number(0));
    case Builtin::kAtan2: return std::atan2(number(0), number(1));
    case Builtin::kSrand: return Seed(arguments);
    case Builtin::kRand:
      if (!random_) random_ = std::make_unique<Random>(static_cast<std::uint32_t>(seed_));
      return random_->Next();

    case Builtin::kClose: return Close(arguments);
    case Builtin::kFflush: return Flush(arguments);
    case Builtin::kSystem: return redirections_.System(formatter_.Text(*arguments[0]));
    case Builtin::kSystime: return static_cast<double>(Now());
    case Builtin::kMktime: return MakeTime(arguments);
    default: return OperateOnBits(builtin, arguments);
  }
}

Array& Machine::ArrayArgument(Builtin builtin, Arguments arguments, std::size_t index) {
  const std::string_view name = NameOf(program_.lists[running_->b + index]);
  if (Array* const array = arguments[index]->BecomeArray(heap_, name)) return *array;
  constexpr std::array<std::string_view, 4> kOrdinals{"first", "second", "third", "fourth"};
  Fatal("{}: {} argument is not an array", SignatureOf(builtin).name, kOrdinals[index]);
}

double Machine::Close(Arguments arguments) {
  const std::string_view end = arguments.size() > 1 ? formatter_.Text(*arguments[1]) : "from";
  if (end != "to" && end != "from") Fatal("close: second argument must be `to' or `from'");
  const std::string_view name = formatter_.Text(*arguments[0]);
  const Expected<int> status =
      end == "to" ? redirections_.CloseWriting(name) : redirections_.Close(name);
  if (!status) SetText(kErrno, status.error().Message());
  return status.value_or(-1);
}

double Machine::Flush(Arguments arguments) {
  const std::string_view name = arguments.empty() ? "" : formatter_.Text(*arguments[0]);
  if (name.empty()) redirections_.FlushAll();
  if (name.empty() || redirections_.Flush(name)) return 0;
  Warn(fmt::format("fflush: `{}' is not an open file, pipe or co-process", name));
  return -1;
}

double Machine::Seed(Arguments arguments) {
  random_.reset();
  const std::int64_t seed = arguments.empty() ? Now() : ToInteger(arguments[0]->ToNumber());
  return static_cast<double>(std::exchange(seed_, seed));
}

namespace {

// A program may set ENVIRON["TZ"].
TimeZone ZoneOf(const Value& variables, const Environment& inherited) {
  if (!variables.IsArray()) return TimeZone(inherited.Get("TZ"));
  const Value* const name = variables.array().Find(Key::Of("TZ"));
  return name != nullptr && name->has_text() ? TimeZone(name->text()) : TimeZone();
}

}  // namespace

double Machine::MakeTime(Arguments arguments) {
  std::string_view rest = formatter_.Text(*arguments[0]);
  std::array<int, 6> parts{};
  for (int& part : parts) {
    rest = TrimSpace(rest);
    if (rest.starts_with('+')) rest.remove_prefix(1);
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), part);
    if (error != std::errc{} || part < INT32_MIN / 2) return -1;
    rest.remove_prefix(stop - rest.data());
  }
  const bool in_utc = arguments.size() > 1 && arguments[1]->IsTrue();
  const TimeZone zone = in_utc ? TimeZone() : ZoneOf(globals_[kEnviron], ctx_.env);
  std::int64_t time = zone.FromLocal({.tm_sec = parts[5],
                                      .tm_min = parts[4],
                                      .tm_hour = parts[3],
                                      .tm_mday = parts[2],
                                      .tm_mon = parts[1] - 1,
                                      .tm_year = parts[0] - 1900});
  // A seventh number says whether the time is meant as summer time.
  const int summer = ParseInteger<int>(TrimSpace(rest)).value_or(-1);
  if (const std::optional<std::tm> local = zone.ToLocal(time); local && summer >= 0 && !in_utc) {
    time += 3600 * (static_cast<int>(local->tm_isdst > 0) - static_cast<int>(summer > 0));
  }
  return static_cast<double>(time);
}

std::string Machine::FormatTime(Arguments arguments) {
  const Value* const format =
      arguments.empty() ? ArrayOf(kProcinfo).Find(Key::Of("strftime")) : arguments[0];
  const bool in_utc = arguments.size() > 2 && arguments[2]->IsTrue();
  const TimeZone zone = in_utc ? TimeZone("GMT") : ZoneOf(globals_[kEnviron], ctx_.env);
  const std::int64_t time = arguments.size() > 1 ? ToInteger(arguments[1]->ToNumber()) : Now();
  return zone.Format(format != nullptr ? formatter_.Text(*format) : kDefaultTimeFormat, time);
}

}  // namespace shunt::commands::awk
