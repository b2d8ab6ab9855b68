#include "commands/text/encodings.h"

#include <iconv.h>

#include <bit>

#include "base/scope_exit.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

std::string LettersAndDigits(std::string_view name) {
  std::string kept = ToUpper(name);
  std::erase_if(kept, [](char c) { return !IsAlnum(c); });
  return kept;
}

}  // namespace

std::optional<std::string> FindEncoding(std::string_view name) {
  for (const std::string_view known : Split(kEncodings, ' ')) {
    if (LettersAndDigits(known) == LettersAndDigits(name)) return std::string(known);
  }
  return std::nullopt;
}

std::string ToUtf8(std::string bytes, const std::string& encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (std::bit_cast<std::intptr_t>(handle) == -1)
    Die("the system cannot convert from {}", encoding);
  const ScopeExit close([&] { iconv_close(handle); });
  std::string text;
  char* source = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    CheckBudget();
    RequireMemory(text.size());
    std::array<char, 16 << 10> buffer;
    char* target = buffer.data();
    std::size_t room = buffer.size();
    const bool is_invalid =
        iconv(handle, &source, &left, &target, &room) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), target);
    if (!is_invalid) continue;
    text += "\uFFFD";
    ++source;
    --left;
  }
  return text;
}

}  // namespace shunt::commands
