#include <algorithm>
#include <cmath>
#include <utility>

#include "base/io/memory_stream.h"
#include "base/text/text.h"
#include "toolkit/conversion.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::string> format;
  std::string separator = "\n";
  bool equal_width = false;
  std::vector<std::string> numbers;
};

struct Operand {
  std::string_view text;
  long double value = 1;
  int whole_width = 1;              // Of its sign and its digits before the point.
  std::optional<int> decimals = 0;  // Unknown for a hexadecimal fraction.
};

struct Range {
  Operand first{"1"};
  Operand step{"1"};
  Operand last;
};

Operand ParseOperand(std::string_view text) {
  constexpr int kMostExponent = 20000;
  const std::optional<long double> value = ParseFloat(text);
  if (!value || (std::isinf(*value) && text.find_first_of("iI") == std::string_view::npos)) {
    DieWithUsage("invalid floating point argument: {}", QuoteValue(text));
  }
  if (std::isnan(*value)) DieWithUsage("invalid ‘not-a-number’ argument: {}", QuoteValue(text));
  text.remove_prefix(text.find_first_not_of(" \t\n\v\f\r+"));
  if (text.find_first_of("xXiI") != std::string_view::npos) {
    const bool fraction = text.find_first_of(".pP") != std::string_view::npos;
    return {text, *value, 0, fraction ? std::nullopt : std::optional(0)};
  }
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const std::string_view whole = mantissa.substr(0, mantissa.find('.'));
  const long double power =
      ParseFloat(text.substr(std::min(mantissa.size() + 1, text.size()))).value_or(0);
  const int exponent =
      static_cast<int>(std::clamp<long double>(power, -kMostExponent, kMostExponent));
  const int decimals = std::max(static_cast<int>(mantissa.size() - whole.size()) - 1, 0);
  const int width = static_cast<int>(whole.size()) + (whole.empty() || whole == "-" ? 1 : 0);
  return {text, *value, width + std::max(exponent, 0), std::max(decimals - exponent, 0)};
}

Range ParseRange(const std::vector<std::string>& numbers) {
  if (numbers.empty()) DieWithUsage("missing operand");
  if (numbers.size() > 3) DieWithUsage("extra operand {}", QuoteValue(numbers[3]));
  Range range;
  if (numbers.size() > 1) range.first = ParseOperand(numbers[0]);
  if (numbers.size() > 2) range.step = ParseOperand(numbers[1]);
  if (range.step.value == 0)
    DieWithUsage("invalid Zero increment value: {}", QuoteValue(numbers[1]));
  range.last = ParseOperand(numbers.back());
  return range;
}

// Text around one conversion for a floating-point number.
struct Format {
  static Format Parse(std::string_view text);

  std::string before;
  Conversion conversion;
  std::string after;
};

// Takes the text up to the next conversion.
std::string TakeLiteral(std::string_view& rest) {
  std::string literal;
  while (!rest.empty() && (!rest.starts_with('%') || rest.starts_with("%%"))) {
    literal += rest.front();
    rest.remove_prefix(rest.starts_with('%') ? 2 : 1);
  }
  return literal;
}

std::size_t TakeSize(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  return digits.empty() ? 0 : ParseCountOrDie(digits, "invalid size in format", {}, {0, INT32_MAX});
}

Format Format::Parse(std::string_view text) {
  std::string_view rest = text;
  Format format{TakeLiteral(rest)};
  if (rest.empty()) Die("format {} has no % directive", QuoteValue(text));
  do {
    rest.remove_prefix(1);
  } while (!rest.empty() && format.conversion.AddFlag(rest.front()));
  format.conversion.width = TakeSize(rest);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    format.conversion.precision = TakeSize(rest);
  }
  if (rest.starts_with('L')) rest.remove_prefix(1);
  if (rest.empty()) Die("format {} ends in %", QuoteValue(text));
  if (!std::string_view("efgaEFGA").contains(rest.front())) {
    Die("format {} has unknown %{} directive", QuoteValue(text), rest.front());
  }
  format.conversion.letter = rest.front();
  rest.remove_prefix(1);
  format.after = TakeLiteral(rest);
  if (!rest.empty()) Die("format {} has too many % directives", QuoteValue(text));
  return format;
}

Format DefaultFormat(const Range& range, bool equal_width) {
  if (!range.first.decimals || !range.step.decimals || !range.last.decimals)
    return {"", {.letter = 'g'}};
  const int decimals = std::max(*range.first.decimals, *range.step.decimals);
  if (!equal_width) return {"", {.precision = decimals, .letter = 'f'}};
  const int whole = std::max(range.first.whole_width, range.last.whole_width);
  const std::size_t width = whole + (decimals > 0 ? decimals + 1 : 0);
  return {"", {.zero_padded = true, .width = width, .precision = decimals, .letter = 'f'}};
}

std::optional<long double> AsPrinted(long double value, const Format& format) {
  CaptureStream text;
  Output out(text);
  WriteFloat(out, format.conversion, value);
  out.Flush();
  return ParseFloat(text.Take());
}

void PrintFloats(Output& out, const Range& range, const Format& format,
                 std::string_view separator) {
  const auto is_past = [&](long double value) {
    return range.step.value < 0 ? value < range.last.value : value > range.last.value;
  };
  if (is_past(range.first.value)) return;
  long double value = range.first.value;
  for (long double turn = 1;; ++turn) {
    CheckBudget();
    out.Write(format.before);
    WriteFloat(out, format.conversion, value);
    out.Write(format.after);
    if (is_past(value)) break;
    const long double previous = std::exchange(value, range.first.value + turn * range.step.value);
    // A value that only rounding puts past the end still belongs.
    if (is_past(value) && (AsPrinted(value, format) != range.last.value ||
                           AsPrinted(previous, format) == range.last.value))
      break;
    out.Write(separator);
  }
  out.Put('\n');
}

bool IsNatural(std::string_view text) { return std::ranges::all_of(text, IsDigit); }

std::string_view WithoutZeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

void AddTo(std::string& digits, std::uint64_t amount) {
  for (std::size_t at = digits.size(); at > 0 && amount > 0; amount /= 10) {
    amount += digits[--at] - '0';
    digits[at] = static_cast<char>('0' + amount % 10);
  }
  if (amount > 0) digits.insert(0, std::to_string(amount));
}

// Prints ten numbers at a time, each with its separator, for as long as only their last two digits
// change and `last` is not among them. `number` ends with 0, and becomes the next to print.
void PrintTens(Output& out, std::string& number, std::string_view last, char separator) {
  const std::size_t size = number.size();
  if (size < 2) return;
  char end = '9';
  if (size == last.size() && last.starts_with(std::string_view(number).substr(0, size - 2)))
    end = last[size - 2];
  std::string ten;
  for (char digit = '0'; digit <= '9'; ++digit)
    ten.append(number, 0, size - 1).append({digit, separator});
  for (char& tens = number[size - 2]; tens < end; ++tens) {
    for (std::size_t at = size - 2; at < ten.size(); at += size + 1) ten[at] = tens;
    out.Write(ten);
  }
}

// Counts up in decimal text, which is fast and exact at any size.
void PrintNaturals(Output& out, const Range& range, const Args& args) {
  const auto step = static_cast<std::uint64_t>(range.step.value);
  const std::size_t width =
      args.equal_width ? std::max(range.first.whole_width, range.last.whole_width) : 0;
  const auto padded = [&](std::string_view text) {
    return fmt::format("{:0>{}}", WithoutZeros(text), width);
  };
  const std::string last = padded(range.last.text);
  const bool endless = std::isinf(range.last.value);
  const auto is_past = [&](const std::string& number) {
    return !endless &&
           (number.size() > last.size() || (number.size() == last.size() && number > last));
  };
  std::string number = padded(range.first.text);
  if (is_past(number)) return;
  const bool may_go_by_tens = step == 1 && !endless && args.separator.size() == 1;
  while (true) {
    if (may_go_by_tens && number.back() == '0')
      PrintTens(out, number, last, args.separator.front());
    out.Write(number);
    AddTo(number, step);
    if (is_past(number)) break;
    if (args.separator.size() == 1) {
      out.Put(args.separator.front());
    } else {
      out.Write(args.separator);
    }
  }
  out.Put('\n');
}

int Run(Context& ctx, const Args& args) {
  constexpr long double kMostStep = 1e18L;
  const Range range = ParseRange(args.numbers);
  if (args.format) {
    const Format format = Format::Parse(*args.format);
    if (args.equal_width) {
      DieWithUsage("format string may not be specified when printing equal width strings");
    }
    PrintFloats(ctx.out, range, format, args.separator);
  } else if (IsNatural(range.first.text) && IsNatural(range.step.text) &&
             range.step.value < kMostStep &&
             (IsNatural(range.last.text) || range.last.text == "inf")) {
    PrintNaturals(ctx.out, range, args);
  } else {
    PrintFloats(ctx.out, range, DefaultFormat(range, args.equal_width), args.separator);
  }
  return 0;
}

}  // namespace

Command Seq() {
  return Spec<Args>("seq", "[OPTION]... [FIRST [STEP]] LAST",
                    "Print the numbers from FIRST to LAST. FIRST and STEP are 1 unless given.")
      .Value('f', "format", "FORMAT", &Args::format, "print each through %e, %f, %g or %a")
      .Value('s', "separator", "STRING", &Args::separator, "put STRING between them")
      .Flag('w', "equal-width", &Args::equal_width, "pad them with zeros to one width")
      .Operands(&Args::numbers, Role::kText)
      .OperandIf([](std::string_view word) { return IsDigit(word[1]) || word[1] == '.'; })
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Runs(Run);
}

}  // namespace shunt::commands
