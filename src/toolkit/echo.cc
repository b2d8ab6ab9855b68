#include "toolkit/echo.h"

namespace shunt {
namespace {

bool IsEchoOption(std::string_view word) {
  return word.size() > 1 && word.front() == '-' &&
         word.find_first_not_of("neE", 1) == std::string_view::npos;
}

}  // namespace

void WriteEcho(Output& out, std::span<const std::string> words, EchoStyle style) {
  bool ends_line = true;
  for (; style.takes_options && !words.empty() && IsEchoOption(words[0]);
       words = words.subspan(1)) {
    for (const char letter : words.front()) {
      if (letter == 'n') ends_line = false;
      if (letter == 'e' || letter == 'E') style.decodes = letter == 'e';
    }
  }
  for (const std::string& word : words) {
    if (&word != words.data()) out.Put(' ');
    if (!style.decodes) {
      out.Write(word);
      continue;
    }
    const Decoded decoded =
        DecodeEscapes(word, {style.dialect, EscapeRules::Place::kEcho, style.only_ascii});
    out.Write(decoded.bytes);
    if (decoded.stopped) return;
  }
  if (ends_line) out.Put('\n');
}

}  // namespace shunt
