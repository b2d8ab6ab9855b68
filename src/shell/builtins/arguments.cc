#include "shell/builtins/arguments.h"

#include "base/text/text.h"
#include "shell/builtins/table.h"
#include "shell/errors.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

// Takes the options in one word, and perhaps the next word as a value. False after a mistake.
bool TakeLetters(Invocation& call, std::string_view known, std::string_view letters,
                 BuiltinOptions& options) {
  while (!letters.empty()) {
    const char letter = letters.front();
    letters.remove_prefix(1);
    const size_t position = letter == ':' ? std::string_view::npos : known.find(letter);
    if (position == std::string_view::npos) {
      call.Warn("-{}: invalid option", letter);
      return false;
    }
    options.letters += letter;
    if (!known.substr(position + 1).starts_with(':')) continue;
    if (letters.empty() && options.operands.empty()) {
      call.Warn("-{}: option requires an argument", letter);
      return false;
    }
    if (letters.empty()) {
      letters = options.operands.front();
      options.operands = options.operands.subspan(1);
    }
    options.values.emplace_back(letter, letters);
    break;
  }
  return true;
}

bool RefuseName(Invocation& call, std::string_view text) {
  call.Warn("`{}': not a valid identifier", text);
  return false;
}

}  // namespace

void Invocation::WarnText(std::string_view message) {
  out.Flush();
  PrintError(shell, fmt::format("{}: {}", name, message));
}

char BuiltinOptions::LastOf(std::string_view rivals) const {
  const size_t last = letters.find_last_of(rivals);
  return last == std::string::npos ? '\0' : letters[last];
}

std::optional<std::string_view> BuiltinOptions::Value(char letter) const {
  std::optional<std::string_view> last;
  for (const auto& [option, value] : values) {
    if (option == letter) last = value;
  }
  return last;
}

std::optional<BuiltinOptions> ParseOptions(Invocation& call, std::string_view known) {
  BuiltinOptions options{.operands = call.args};
  while (!options.operands.empty()) {
    const std::string_view word = options.operands.front();
    if (word.size() < 2 || word.front() != '-') break;
    options.operands = options.operands.subspan(1);
    if (word == "--") break;
    if (word == "--help") {
      PrintHelp(call.out, *FindBuiltinEntry(call.name));
      return std::nullopt;
    }
    if (!TakeLetters(call, known, word.substr(1), options)) {
      PrintUsage(call);
      return std::nullopt;
    }
  }
  return options;
}

int PrintUsage(Invocation& call) {
  call.out.Flush();
  WriteError(call.shell,
             fmt::format("{}: usage: {}\n", call.name, UsageLine(*FindBuiltinEntry(call.name))));
  return FindBuiltinEntry(call.name)->builtin.is_special ? FailSpecially(call.shell, kUsageStatus)
                                                         : kUsageStatus;
}

std::optional<int64_t> ParseNumber(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return ParseInteger(text);
}

bool CheckName(Invocation& call, std::string_view text) {
  return syntax::IsName(text) || RefuseName(call, text);
}

bool CheckReference(Invocation& call, std::string_view text) {
  return syntax::IsName(text) || IsReference(text) || RefuseName(call, text);
}

}  // namespace shunt::shell
