#include "toolkit/dates/tokens.h"

#include <algorithm>

#include "base/tasks/budget.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::dates {
namespace {

constexpr int kHour = 3600;
constexpr std::int32_t kBillion = 1'000'000'000;

struct Word {
  std::string_view text;
  Kind kind;
  int value = 0;
};

using enum Kind;

// clang-format off
constexpr Word kCalendarWords[] = {
    {"JANUARY", kMonth, 1}, {"FEBRUARY", kMonth, 2}, {"MARCH", kMonth, 3}, {"APRIL", kMonth, 4},
    {"MAY", kMonth, 5}, {"JUNE", kMonth, 6}, {"JULY", kMonth, 7}, {"AUGUST", kMonth, 8},
    {"SEPTEMBER", kMonth, 9}, {"SEPT", kMonth, 9}, {"OCTOBER", kMonth, 10},
    {"NOVEMBER", kMonth, 11}, {"DECEMBER", kMonth, 12},
    {"SUNDAY", kWeekday, 0}, {"MONDAY", kWeekday, 1}, {"TUESDAY", kWeekday, 2},
    {"TUES", kWeekday, 2}, {"WEDNESDAY", kWeekday, 3}, {"WEDNES", kWeekday, 3},
    {"THURSDAY", kWeekday, 4}, {"THUR", kWeekday, 4}, {"THURS", kWeekday, 4},
    {"FRIDAY", kWeekday, 5}, {"SATURDAY", kWeekday, 6},
};

constexpr Word kUnits[] = {
    {"YEAR", kMonthUnit, 12}, {"MONTH", kMonthUnit, 1}, {"FORTNIGHT", kDayUnit, 14},
    {"WEEK", kDayUnit, 7}, {"DAY", kDayUnit, 1}, {"HOUR", kMinuteUnit, 60},
    {"MINUTE", kMinuteUnit, 1}, {"MIN", kMinuteUnit, 1}, {"SECOND", kSecondUnit, 1},
    {"SEC", kSecondUnit, 1},
};

constexpr Word kOtherWords[] = {
    {"AM", kMeridian, 0}, {"A.M.", kMeridian, 0}, {"PM", kMeridian, 12}, {"P.M.", kMeridian, 12},
    {"TOMORROW", kDayShift, 1}, {"YESTERDAY", kDayShift, -1}, {"TODAY", kDayShift},
    {"NOW", kDayShift}, {"LAST", kOrdinal, -1}, {"THIS", kOrdinal, 0}, {"NEXT", kOrdinal, 1},
    {"FIRST", kOrdinal, 1}, {"THIRD", kOrdinal, 3}, {"FOURTH", kOrdinal, 4}, {"FIFTH", kOrdinal, 5},
    {"SIXTH", kOrdinal, 6}, {"SEVENTH", kOrdinal, 7}, {"EIGHTH", kOrdinal, 8},
    {"NINTH", kOrdinal, 9}, {"TENTH", kOrdinal, 10}, {"ELEVENTH", kOrdinal, 11},
    {"TWELFTH", kOrdinal, 12}, {"AGO", kDirection, -1}, {"HENCE", kDirection, 1}, {"DST", kDst},
    {"T", kLetterT, -7 * kHour}, {"Z", kZone}, {"GMT", kZone}, {"UT", kZone}, {"UTC", kZone},
};

// In minutes east of Greenwich.
constexpr Word kZones[] = {
    {"WET", kZone, 0}, {"WEST", kSummerZone, 60}, {"BST", kSummerZone, 60}, {"ART", kZone, -180},
    {"BRT", kZone, -180}, {"BRST", kSummerZone, -120}, {"NST", kZone, -210},
    {"NDT", kSummerZone, -150}, {"AST", kZone, -240}, {"ADT", kSummerZone, -180},
    {"CLT", kZone, -240}, {"CLST", kSummerZone, -180}, {"EST", kZone, -300},
    {"EDT", kSummerZone, -240}, {"CST", kZone, -360}, {"CDT", kSummerZone, -300},
    {"MST", kZone, -420}, {"MDT", kSummerZone, -360}, {"PST", kZone, -480},
    {"PDT", kSummerZone, -420}, {"AKST", kZone, -540}, {"AKDT", kSummerZone, -480},
    {"HST", kZone, -600}, {"HAST", kZone, -600}, {"HADT", kSummerZone, -540}, {"SST", kZone, -720},
    {"WAT", kZone, 60}, {"CET", kZone, 60}, {"CEST", kSummerZone, 120}, {"MET", kZone, 60},
    {"MEZ", kZone, 60}, {"MEST", kSummerZone, 120}, {"MESZ", kSummerZone, 120}, {"EET", kZone, 120},
    {"EEST", kSummerZone, 180}, {"CAT", kZone, 120}, {"SAST", kZone, 120}, {"EAT", kZone, 180},
    {"MSK", kZone, 180}, {"MSD", kSummerZone, 240}, {"IST", kZone, 330}, {"SGT", kZone, 480},
    {"KST", kZone, 540}, {"JST", kZone, 540}, {"GST", kZone, 600}, {"NZST", kZone, 720},
    {"NZDT", kSummerZone, 780},
};
// clang-format on

std::optional<Token> Find(std::span<const Word> words, std::string_view text) {
  const auto found = std::ranges::find(words, text, &Word::text);
  if (found == words.end()) return std::nullopt;
  return Token{found->kind, found->value};
}

std::optional<Token> FindCalendarWord(std::string_view text) {
  if (text.size() == 4 && text.back() == '.') text.remove_suffix(1);
  for (const Word& word : kCalendarWords) {
    if (word.text == text || word.text.substr(0, 3) == text) return Token{word.kind, word.value};
  }
  return std::nullopt;
}

std::optional<Token> FindMilitaryZone(std::string_view text) {
  constexpr std::string_view kFromWestToEast = "YXWVUTSRQPONZABCDEFGHIKLM";
  if (text.size() != 1 || !kFromWestToEast.contains(text)) return std::nullopt;
  return Token{kZone, (static_cast<std::int64_t>(kFromWestToEast.find(text)) - 12) * kHour};
}

class Tokenizer {
 public:
  Tokenizer(std::string_view text, const TimeZone& zone, std::int64_t now)
      : rest_(text), zone_(zone), now_(now) {}

  Token Next() {
    char sign = 0;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      if (IsDigit(c)) return TakeNumber(sign);
      if (IsAlpha(c)) return TakeWord();
      if (IsSpace(c)) continue;
      // A sign before anything but a number means nothing.
      sign = c == '+' || c == '-' ? c : '\0';
      if (sign == 0 && (c != '(' || !SkipToEndOfComment())) return TakeMark();
    }
    return {};
  }

 private:
  std::string_view TakeWhile(bool (*test)(char)) {
    const std::string_view run(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool SkipToEndOfComment() {
    for (std::size_t depth = 0; !rest_.empty(); rest_.remove_prefix(1)) {
      if (rest_.front() == '(') ++depth;
      if (rest_.front() == ')' && --depth == 0) return true;
    }
    return false;
  }

  Token TakeMark() {
    if (rest_.empty()) return {};
    const char mark = rest_.front();
    rest_.remove_prefix(1);
    switch (mark) {
      case '@': return {kAt};
      case ':': return {kColon};
      case ',': return {kComma};
      case '/': return {kSlash};
      default: return {kUnknown};
    }
  }

  Token TakeNumber(char sign) {
    const std::string_view digits = TakeWhile(IsDigit);
    const std::optional<std::int64_t> value = ParseInteger(digits);
    if (!value) return {kUnknown};
    Token token{sign == 0 ? kUnsigned : kSigned, sign == '-' ? -*value : *value, digits.size(),
                sign == '-'};
    if (rest_.size() < 2 || (rest_[0] != '.' && rest_[0] != ',') || !IsDigit(rest_[1]))
      return token;
    rest_.remove_prefix(1);
    std::string fraction(TakeWhile(IsDigit));
    const bool has_excess = fraction.find_first_not_of('0', 9) != std::string::npos;
    fraction.resize(9, '0');
    token.kind = kDecimal;
    token.nanoseconds = *ParseInteger<std::int32_t>(fraction);
    if (token.has_minus && (token.nanoseconds > 0 || has_excess)) {
      --token.value;
      token.nanoseconds = kBillion - token.nanoseconds - (has_excess ? 1 : 0);
    }
    return token;
  }

  Token TakeWord() {
    std::string word = ToUpper(TakeWhile([](char c) { return IsAlpha(c) || c == '.'; }));
    std::optional<Token> token = FindCalendarWord(word);
    if (!token) token = Find(kOtherWords, word);
    if (!token) token = Find(kUnits, word.ends_with('S') ? word.substr(0, word.size() - 1) : word);
    if (!token) token = FindMilitaryZone(word);
    if (token) return *token;
    std::erase(word, '.');
    return FindZone(word).value_or(Token{kUnknown});
  }

  std::optional<Token> FindZone(std::string_view word) const {
    constexpr std::int64_t kQuarter = 90L * 24 * kHour;
    if (word == "UTC" || word == "GMT") return Token{kZone};
    for (int quarters = 0; quarters < 4; ++quarters) {
      const std::optional<std::tm> local = zone_.ToLocal(now_ + quarters * kQuarter);
      if (local && local->tm_zone == word) return Token{kLocalZone, local->tm_gmtoff};
    }
    std::optional<Token> token = Find(kZones, word);
    if (token) token->value *= 60;
    return token;
  }

  std::string_view rest_;
  const TimeZone& zone_;
  const std::int64_t now_;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view text, const TimeZone& zone, std::int64_t now) {
  RequireMemory(text.size() * sizeof(Token));
  Tokenizer tokenizer(text, zone, now);
  std::vector<Token> tokens;
  for (Token token; (token = tokenizer.Next()).kind != kEnd; CheckBudget()) tokens.push_back(token);
  return tokens;
}

}  // namespace shunt::dates
