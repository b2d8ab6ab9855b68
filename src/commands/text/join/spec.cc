#include "toolkit/spec.h"

#include "base/text/text.h"
#include "commands/text/join/args.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

using join::Args;

std::size_t ParseField(std::string_view text) {
  const auto number = ParseCount(text);
  if (!number && number.error() == NumberError::kTooLarge) return SIZE_MAX - 1;
  if (!number || *number == 0) Die("invalid field number: {}", QuoteValue(text));
  return *number - 1;
}

template <int kInput>
void SetKey(Args& args, std::string_view text) {
  const std::size_t field = ParseField(text);
  std::optional<std::size_t>& key = args.keys[kInput];
  if (key && *key != field) Die("incompatible join fields {}, {}", *key + 1, field + 1);
  key = field;
}

void SetBothKeys(Args& args, std::string_view text) {
  SetKey<0>(args, text);
  SetKey<1>(args, text);
}

void AddUnpaired(Args& args, std::string_view text) {
  const std::uint64_t number = ParseCount(text).value_or(0);
  if (number != 1 && number != 2) Die("invalid field number: {}", QuoteValue(text));
  args.prints_unpaired[number - 1] = true;
}

void OnlyUnpaired(Args& args, std::string_view text) {
  AddUnpaired(args, text);
  args.prints_pairs = false;
}

void SetFiller(Args& args, std::string_view text) {
  if (args.filler && *args.filler != text) Die("conflicting empty-field replacement strings");
  args.filler = text;
}

void SetSeparator(Args& args, std::string_view text) {
  if (text.size() > 1 && text != "\\0") Die("multi-character tab {}", QuoteValue(text));
  const char separator = text.empty() ? '\n' : text.size() > 1 ? '\0' : text[0];
  if (args.separator && *args.separator != separator) Die("incompatible tabs");
  args.separator = separator;
}

join::OutputField ParseOutputField(std::string_view text) {
  if (text == "0") return {};
  if (text.empty() || text[0] < '0' || text[0] > '2') {
    Die("invalid file number in field spec: {}", QuoteValue(text));
  }
  if (text[0] == '0' || !text.substr(1).starts_with('.')) {
    Die("invalid field specifier: {}", QuoteValue(text));
  }
  return {text[0] - '1', ParseField(text.substr(2))};
}

void AddFormat(Args& args, std::string_view text) {
  if (text == "auto") {
    args.auto_format = true;
    return;
  }
  while (true) {
    const std::size_t end = text.find_first_of(", \t");
    args.format.push_back(ParseOutputField(text.substr(0, end)));
    if (end == std::string_view::npos) return;
    text.remove_prefix(end + 1);
  }
}

// "-j1 2" for "-1 2", and "-o 1.1 2.2" for "-o 1.1,2.2". The last two words are left as files.
void RewriteOldForms(std::vector<std::string>& words) {
  const auto is_extra = [&](std::size_t i) {
    return i + 2 < words.size() && !words[i].empty() && IsDigit(words[i][0]) &&
           words[i].find_first_not_of("0123456789.,") == std::string::npos;
  };
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if ((words[i] == "-j1" || words[i] == "-j2") && is_extra(i + 1)) words[i].erase(1, 1);
    if (words[i] != "-o") continue;
    for (std::size_t extra = i + 2; is_extra(extra); ++extra) words[extra].insert(0, "-o");
  }
}

}  // namespace

Command JoinCommand() {
  using Mode = OrderCheck::Mode;
  return Spec<Args>("join", "[OPTION]... FILE1 FILE2",
                    "Join the lines of two sorted files that have the same key field.")
      .Value('a', kNoName, "FILENUM", AddUnpaired, "also print unpaired lines of file 1 or 2")
      .Value('e', kNoName, "STRING", SetFiller, "print STRING for a missing field")
      .Flag('i', "ignore-case", &Args::ignore_case, "ignore case in keys")
      .Value('j', kNoName, "FIELD", SetBothKeys, "the key is this field of both files")
      .Value('o', kNoName, "FORMAT", AddFormat, "print these fields")
      .Value('t', kNoName, "CHAR", SetSeparator, "CHAR separates fields, in input and output")
      .Value('v', kNoName, "FILENUM", OnlyUnpaired, "print only unpaired lines of file 1 or 2")
      .Value('1', kNoName, "FIELD", SetKey<0>, "the key is this field of FILE1")
      .Value('2', kNoName, "FIELD", SetKey<1>, "the key is this field of FILE2")
      .Flag(kNoLetter, "check-order", &Args::check, Mode::kAlways, "fail at a line out of order")
      .Flag(kNoLetter, "nocheck-order", &Args::check, Mode::kNever, "accept any order")
      .Flag(kNoLetter, "header", &Args::header, "join the first lines whatever their keys")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Rewrite(RewriteOldForms)
      .Details(
          "FORMAT is a list of FILENUM.FIELD, or 0 for the key. With 'auto', every line has as\n"
          "many fields as the first.")
      .Runs(join::Run);
}

}  // namespace shunt::commands
