#include "toolkit/dates/format.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt {
namespace {

struct Directive {
  std::string_view text;
  char padding = 0;  // The last of the flags _ - 0 and +.
  std::optional<std::size_t> width;
  std::size_t colons = 0;
  char letter = 0;
};

// `rest` starts with a percent sign.
Directive TakeDirective(std::string_view& rest) {
  Directive directive;
  std::size_t i = 1;
  const auto next = [&] { return i < rest.size() ? rest[i] : '\0'; };
  for (; std::string_view("_-0+^#").contains(next()); ++i) {
    if (next() != '^' && next() != '#') directive.padding = next();
  }
  const std::size_t digits = i;
  while (IsDigit(next())) ++i;
  if (i > digits) {
    directive.width =
        ParseInteger<std::uint32_t>(rest.substr(digits, i - digits)).value_or(UINT32_MAX);
    RequireMemory(*directive.width);
  }
  if (next() == 'E' || next() == 'O') ++i;
  for (; next() == ':'; ++i) ++directive.colons;
  directive.letter = next();
  directive.text = rest.substr(0, i + 1);
  rest.remove_prefix(directive.text.size());
  return directive;
}

std::string Pad(const Directive& directive, std::size_t usual_width, std::string_view sign,
                std::string_view digits) {
  const std::size_t width = directive.padding == '-' ? 0 : directive.width.value_or(usual_width);
  const std::size_t missing = width - std::min(width, sign.size() + digits.size());
  if (directive.padding == '_') return std::string(missing, ' ').append(sign).append(digits);
  return std::string(sign).append(missing, '0').append(digits);
}

std::string Number(const Directive& directive, std::size_t usual_width, std::int64_t value) {
  return Pad(directive, usual_width, value < 0 ? "-" : "", std::to_string(std::abs(value)));
}

// With the + flag, a year that is longer than usual gets a sign.
std::string Year(const Directive& directive, std::int64_t year) {
  if (directive.padding != '+' || year < 0 || (year <= 9999 && directive.width <= 4U)) {
    return Number(directive, 4, year);
  }
  return Pad(directive, 4, "+", std::to_string(year));
}

std::string FullDate(Directive directive, const std::tm& local) {
  constexpr std::size_t kAfterYear = 6;
  if (directive.padding == 0 && !directive.width) {
    directive.padding = '+';
  } else {
    directive.width = std::max(directive.width.value_or(0), kAfterYear) - kAfterYear;
  }
  return fmt::format("{}-{:02}-{:02}", Year(directive, local.tm_year + 1900L), local.tm_mon + 1,
                     local.tm_mday);
}

std::string Fraction(const Directive& directive, std::int32_t nanoseconds) {
  std::string digits = fmt::format("{:09}", nanoseconds);
  const std::size_t width = directive.width.value_or(9);
  digits.resize(width, '0');
  // A bare %-N asks for the clock's resolution.
  if (directive.padding == '_' || (directive.padding == '-' && directive.width)) {
    digits.resize(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 1));
    if (directive.padding == '_') digits.resize(width, ' ');
  }
  return digits;
}

std::string Offset(const Directive& directive, long offset) {
  const std::string_view sign = offset < 0 ? "-" : "+";
  const long hours = std::abs(offset) / 3600;
  const long minutes = std::abs(offset) / 60 % 60;
  const long seconds = std::abs(offset) % 60;
  if (directive.colons == 0) return Pad(directive, 5, sign, std::to_string(hours * 100 + minutes));
  const bool is_minimal = directive.colons == 3;
  if (is_minimal && minutes == 0 && seconds == 0)
    return Pad(directive, 3, sign, std::to_string(hours));
  if (directive.colons == 1 || (is_minimal && seconds == 0)) {
    return Pad(directive, 6, sign, fmt::format("{}:{:02}", hours, minutes));
  }
  return Pad(directive, 9, sign, fmt::format("{}:{:02}:{:02}", hours, minutes, seconds));
}

// Nothing for what the C library does in the same way.
std::optional<std::string> Extension(const Directive& directive, FileTime time,
                                     const std::tm& local) {
  if (directive.letter == 'z' && directive.colons <= 3) return Offset(directive, local.tm_gmtoff);
  if (directive.colons > 0) return std::string(directive.text);
  switch (directive.letter) {
    case 'F': return FullDate(directive, local);
    case 'N': return Fraction(directive, time.nanoseconds);
    case 'Y': return Year(directive, local.tm_year + 1900L);
    case 'C': return Number(directive, 2, (local.tm_year + 1900L) / 100);
    case 'q': return Number(directive, 1, local.tm_mon / 3 + 1);
    case 's': return Number(directive, 1, time.seconds);
    default: return std::nullopt;
  }
}

// The C library knows no + flag, and lets a width outweigh the - flag.
std::string ForLibrary(const Directive& directive) {
  std::string text(directive.text);
  if (!IsAlpha(directive.letter)) return text;
  std::ranges::replace(text, '+', '0');
  if (directive.padding == '-') std::erase_if(text, IsDigit);
  return text;
}

std::string Standard(Directive directive, std::int64_t time, const TimeZone& zone) {
  if (!directive.width || !std::string_view("degGHIjklmMSuUVwWy").contains(directive.letter)) {
    return zone.Format(ForLibrary(directive), time);
  }
  // The C library would not go below the usual width.
  if (directive.padding == 0 && std::string_view("ekl").contains(directive.letter))
    directive.padding = '_';
  return Pad(directive, 0, "", zone.Format(std::string{'%', '-', directive.letter}, time));
}

}  // namespace

std::optional<std::string> FormatDate(std::string_view format, FileTime time,
                                      const TimeZone& zone) {
  const std::optional<std::tm> local = zone.ToLocal(time.seconds);
  if (!local) return std::nullopt;
  std::string text;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    CheckBudget();
    RequireMemory(text.size());
    text += format.substr(0, percent);
    format.remove_prefix(percent);
    const Directive directive = TakeDirective(format);
    const std::optional<std::string> own = Extension(directive, time, *local);
    text += own ? *own : Standard(directive, time.seconds, zone);
  }
  return text.append(format);
}

}  // namespace shunt
