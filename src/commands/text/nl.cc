#include "base/regex/regex.h"
#include "base/text/text.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

// In the order of how often their marker repeats the section delimiter.
enum Section { kFooter, kBody, kHeader };
enum class Layout { kLeft, kRight, kZeros };

struct Style {
  char letter;
  std::optional<Regex> pattern = {};
};

struct Args {
  std::array<Style, 3> styles{Style{'n'}, Style{'t'}, Style{'n'}};
  std::string marker = "\\:";
  std::int64_t start = 1;
  std::int64_t step = 1;
  std::uint64_t blank_group = 1;
  Layout layout = Layout::kRight;
  bool renumbers = true;
  std::string separator = "\t";
  std::size_t width = 6;
  std::vector<std::string> files;
};

class Numberer {
 public:
  Numberer(Output& out, const Args& args) : out_(out), args_(args), number_(args.start) {}

  void Print(std::string_view line) {
    if (EnterSection(line)) return out_.Put('\n');
    if (IsNumbered(line)) {
      PrintNumber();
    } else {
      out_.Repeat(' ', args_.width + args_.separator.size());
    }
    out_.WriteLine(line);
  }

 private:
  bool EnterSection(std::string_view line) {
    if (args_.marker.empty()) return false;
    for (const Section section : {kFooter, kBody, kHeader}) {
      if (!line.starts_with(args_.marker)) return false;
      line.remove_prefix(args_.marker.size());
      if (!line.empty()) continue;
      section_ = section;
      if (args_.renumbers) {
        number_ = args_.start;
        overflowed_ = false;
      }
      return true;
    }
    return false;
  }

  bool IsNumbered(std::string_view line) {
    const Style& style = args_.styles[section_];
    if (style.pattern) return style.pattern->Contains(line);
    if (style.letter != 'a') return style.letter == 't' && !line.empty();
    if (line.empty() && ++blanks_ < args_.blank_group) return false;
    blanks_ = 0;
    return true;
  }

  void PrintNumber() {
    if (overflowed_) Die("line number overflow");
    std::array<char, 24> buffer;
    std::string_view digits(buffer.data(),
                            std::to_chars(buffer.begin(), buffer.end(), number_).ptr);
    const std::size_t padding = args_.width - std::min(args_.width, digits.size());
    if (args_.layout == Layout::kZeros && number_ < 0) {
      out_.Put('-');
      digits.remove_prefix(1);
    }
    if (args_.layout != Layout::kLeft)
      out_.Repeat(args_.layout == Layout::kZeros ? '0' : ' ', padding);
    out_.Write(digits);
    if (args_.layout == Layout::kLeft) out_.Repeat(' ', padding);
    out_.Write(args_.separator);
    overflowed_ = __builtin_add_overflow(number_, args_.step, &number_);
  }

  Output& out_;
  const Args& args_;
  Section section_ = kBody;
  std::int64_t number_;
  bool overflowed_ = false;
  std::uint64_t blanks_ = 0;
};

int Run(Context& ctx, const Args& args) {
  Numberer numberer(ctx.out, args);
  return ForEachInput(ctx, args.files, [&](Reader& in, std::string_view) {
    while (const auto line = in.NextLine()) numberer.Print(*line);
  });
}

template <Section kSection>
void SetStyle(Args& args, std::string_view text) {
  constexpr std::array kNames{"footer", "body", "header"};
  if (text.empty() || !std::string_view("atnp").contains(text[0])) {
    DieWithUsage("invalid {} numbering style: {}", kNames[kSection], QuoteValue(text));
  }
  args.styles[kSection] = {text[0]};
  if (text[0] != 'p') return;
  auto pattern = Regex::Compile(text.substr(1), {.syntax = RegexSyntax::kGrepBasic});
  if (!pattern) Die("{}", pattern.error().message);
  args.styles[kSection].pattern = std::move(*pattern);
}

std::int64_t ParseSigned(std::string_view text, std::string_view complaint,
                         std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX) {
  const auto negative = text.starts_with('-') ? ParseInteger(text) : std::nullopt;
  if (!negative) {
    const CountRange range{least > 0 ? 1U : 0U, static_cast<std::uint64_t>(most)};
    return static_cast<std::int64_t>(ParseCountOrDie(text, complaint, kNoSuffixes, range));
  }
  if (*negative < least) Die("{}: {}: {}", complaint, QuoteValue(text), ErrorText(ERANGE));
  return *negative;
}

void SetStart(Args& args, std::string_view text) {
  args.start = ParseSigned(text, "invalid starting line number");
}

void SetStep(Args& args, std::string_view text) {
  args.step = ParseSigned(text, "invalid line number increment");
}

void SetBlankGroup(Args& args, std::string_view text) {
  args.blank_group = ParseSigned(text, "invalid line number of blank lines", 1);
}

void SetWidth(Args& args, std::string_view text) {
  args.width = ParseSigned(text, "invalid line number field width", 1, INT32_MAX);
}

void SetLayout(Args& args, std::string_view text) {
  if (text != "ln" && text != "rn" && text != "rz") {
    DieWithUsage("invalid line numbering format: {}", QuoteValue(text));
  }
  args.layout = text == "ln" ? Layout::kLeft : text == "rn" ? Layout::kRight : Layout::kZeros;
}

void SetMarker(Args& args, std::string_view text) {
  args.marker = text;
  if (text.size() == 1) args.marker += ':';
}

}  // namespace

Command Nl() {
  return Spec<Args>("nl", "[OPTION]... [FILE]...", "Print each FILE with its lines numbered.")
      .Value('b', "body-numbering", "STYLE", SetStyle<kBody>, "which lines of a body to number")
      .Value('d', "section-delimiter", "CC", SetMarker, "mark sections with CC, not with \\:")
      .Value('f', "footer-numbering", "STYLE", SetStyle<kFooter>, "which lines of a footer")
      .Value('h', "header-numbering", "STYLE", SetStyle<kHeader>, "which lines of a header")
      .Value('i', "line-increment", "NUMBER", SetStep, "count in steps of NUMBER")
      .Value('l', "join-blank-lines", "NUMBER", SetBlankGroup, "count NUMBER empty lines as one")
      .Value('n', "number-format", "FORMAT", SetLayout, "ln (left), rn (right) or rz (zeros)")
      .Flag('p', "no-renumber", &Args::renumbers, false, "count on across sections")
      .Value('s', "number-separator", "STRING", &Args::separator, "put STRING after a number")
      .Value('v', "starting-line-number", "NUMBER", SetStart, "count from NUMBER")
      .Value('w', "number-width", "NUMBER", SetWidth, "give numbers NUMBER columns")
      .Operands(&Args::files, Role::kRead)
      .Details("STYLE is a (all), t (not empty), n (none) or pREGEX (those that match).")
      .Runs(Run);
}

}  // namespace shunt::commands
