// The backslash escapes of PS4 and ${x@P}.
#include <algorithm>

#include "base/formats/time_zone.h"
#include "base/io/file_info.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/expand/expand.h"
#include "shell/expand/expander.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

std::string WorkingDirectory(Shell& shell, bool only_name) {
  const std::string directory = GetVariable(shell, "PWD").value_or(shell.cwd);
  const std::string home = GetVariable(shell, "HOME").value_or("");
  if (home.size() > 1 && (only_name ? directory == home : IsWithin(directory, home))) {
    return '~' + directory.substr(home.size());
  }
  return only_name ? std::string(BaseName(directory)) : directory;
}

std::string Now(Shell& shell, std::string_view format) {
  return TimeZone(ExportedVariables(shell).Get("TZ"))
      .Format(format.empty() ? "%X" : format, FileTime::Now().seconds);
}

// Removes the escape from `rest`, which starts after the backslash. None if it is no escape.
std::optional<std::string> TakeEscape(Shell& shell, std::string_view& rest) {
  if (const auto code = ParseInteger<unsigned>(rest.substr(0, 3), 8)) {
    rest.remove_prefix(std::min<size_t>(3, rest.size()));
    return std::string(*code % 256 == 0 ? 0 : 1, static_cast<char>(*code));
  }
  if (rest.starts_with("D{")) {
    const std::string_view format = rest.substr(2, rest.find('}') - 2);
    rest.remove_prefix(std::min(format.size() + 3, rest.size()));
    return Now(shell, format);
  }
  const std::string_view before = rest;
  rest.remove_prefix(1);
  switch (before.front()) {
    case 'a': return "\a";
    case 'e': return "\033";
    case 'n': return "\n";
    case 'r': return "\r";
    case 'd': return Now(shell, "%a %b %d");
    case 't': return Now(shell, "%H:%M:%S");
    case 'T': return Now(shell, "%I:%M:%S");
    case '@': return Now(shell, "%I:%M %p");
    case 'A': return Now(shell, "%H:%M");
    case 'h':
    case 'H': return std::string(kHostName);
    case 'j': return std::to_string(shell.jobs->size());
    case 'l': return "tty";
    case 's': return std::string(BaseName(shell.name));
    case 'u': return std::string(kUserName);
    case 'v': return "5.2";
    case 'V': return "5.2.15";
    case 'w': return WorkingDirectory(shell, /*only_name=*/false);
    case 'W': return WorkingDirectory(shell, /*only_name=*/true);
    case '!': return "1";
    case '#': return "0";
    case '$': return "$";
    case '[':
    case ']': return "";
    default: rest = before; return std::nullopt;
  }
}

}  // namespace

std::string ExpandPrompt(Shell& shell, std::string_view prompt) {
  const DepthGuard depth;
  const bool expands = shell.options.promptvars || shell.options.posix;
  std::string text;
  LazyCharge charge;
  while (!prompt.empty()) {
    const char c = prompt.front();
    prompt.remove_prefix(1);
    std::optional<std::string> value;
    if (c == '\\' && prompt.starts_with('\\')) {
      prompt.remove_prefix(1);
    } else if (c == '\\' && !prompt.empty()) {
      value = TakeEscape(shell, prompt);
    }
    if (!value.has_value()) text += c;
    charge.Add(1 + value.value_or("").size());
    // A directory's name must not run as code.
    for (const char byte : value.value_or("")) {
      if (expands && (byte == '$' || byte == '`' || byte == '\\')) text += '\\';
      text += byte;
    }
  }
  if (!expands || text.find_first_of("$`\\") == std::string::npos) return text;
  const auto arena = std::make_shared<syntax::Arena>();
  return ExpandToString(shell, *syntax::ParseHereText(*arena, text));
}

}  // namespace shunt::shell
