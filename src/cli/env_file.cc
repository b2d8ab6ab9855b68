#include "cli/env_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/result.h"
#include "base/text/text.h"
#include "cli/host_io.h"

namespace shunt::cli {
namespace {

// Takes a value and the rest of its last line from `rest`. Nothing in it is expanded.
std::optional<std::string> TakeEnvValue(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const char quote = rest.starts_with('"') || rest.starts_with('\'') ? rest.front() : '\0';
  std::string value;
  if (quote != '\0') {
    for (rest.remove_prefix(1); !rest.starts_with(quote); rest.remove_prefix(1)) {
      if (rest.empty()) return std::nullopt;
      const bool is_escape = quote == '"' && rest.size() > 1 && rest.front() == '\\' &&
                             std::string_view("\"\\$n").contains(rest[1]);
      if (is_escape) rest.remove_prefix(1);
      value += is_escape && rest.front() == 'n' ? '\n' : rest.front();
    }
    rest.remove_prefix(1);
  }
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(line.size());
  const std::string_view bare =
      TrimSpace(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
  if (quote == '\0') return std::string(bare);
  return bare.empty() ? std::optional(value) : std::nullopt;
}

}  // namespace

Expected<void> LoadEnvFile(const std::string& path) {
  std::string text = SHUNT_TRY(Within(path, ReadScript(path)));
  if (text.contains('\0')) return Fail(EINVAL, path + ": it is not UTF-8 text");
  std::erase(text, '\r');
  std::string_view rest = std::string_view(text).substr(text.starts_with("\uFEFF") ? 3 : 0);
  while (!(rest = TrimSpace(rest)).empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with('#')) {
      rest.remove_prefix(line.size());
      continue;
    }
    std::string_view name = TrimSpace(line.substr(0, line.find('=')));
    if (name.starts_with("export ")) name = TrimSpace(name.substr(name.find(' ')));
    rest.remove_prefix(line.find('=') + 1);
    const bool is_named = line.contains('=') && !name.empty() &&
                          std::ranges::all_of(name, [](char c) { return IsAlnum(c) || c == '_'; });
    const std::optional<std::string> value = is_named ? TakeEnvValue(rest) : std::nullopt;
    if (!value) {
      return Fail(EINVAL, fmt::format("{}:{}: {}", path,
                                      std::count(std::as_const(text).data(), line.data(), '\n') + 1,
                                      is_named ? "the quotes do not enclose the whole value"
                                               : "expected NAME=VALUE"));
    }
    setenv(std::string(name).c_str(), value->c_str(), 1);
  }
  return {};
}

}  // namespace shunt::cli
