#include "commands/files/colors.h"

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::commands {

bool Colors::AreAvailable(const Environment& env) {
  const Pattern terminals(
      "@(*color*|ansi|alacritty|cygwin|foot|gnome|konsole|linux|putty|rxvt*|screen*|st|tmux*|vt100|"
      "xterm*)",
      {.extended = true});
  return !env.Get("LS_COLORS").value_or("").empty() || !env.Get("COLORTERM").value_or("").empty() ||
         terminals.Matches(env.Get("TERM").value_or(""));
}

Colors::Colors(const Environment& env) {
  constexpr std::string_view kDefaults =
      "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:"
      "ow=34;42:tw=30;42";
  for (const std::string_view list : {kDefaults, env.Get("LS_COLORS").value_or("")}) {
    for (const std::string_view item : Split(list, ':')) {
      const std::size_t equals = item.find('=');
      if (equals == std::string_view::npos) continue;
      const std::string_view color = item.substr(equals + 1);
      if (item.starts_with('*')) {
        endings_.emplace_back(ToLower(item.substr(1, equals - 1)), color);
      } else {
        kinds_[std::string(item.substr(0, equals))] = color;
      }
    }
  }
}

std::string_view Colors::Get(std::string_view kind) const {
  const auto found = kinds_.find(kind);
  if (found == kinds_.end() || found->second == "0" || found->second == "00") return {};
  return found->second;
}

std::string_view Colors::ForMissing() const { return Get(Get("mi").empty() ? "or" : "mi"); }

std::string_view Colors::For(std::string_view name, const FileInfo& info,
                             bool is_broken_link) const {
  switch (info.type) {
    case FileType::kRegular: return ForRegular(name, info);
    case FileType::kDirectory: return ForDirectory(info.mode);
    case FileType::kSymlink: return Get(is_broken_link && !Get("or").empty() ? "or" : "ln");
    case FileType::kCharDevice: return Get("cd");
    case FileType::kBlockDevice: return Get("bd");
    case FileType::kPipe: return Get("pi");
    case FileType::kSocket: return Get("so");
  }
  return {};
}

std::string_view Colors::ForDirectory(std::uint32_t mode) const {
  for (const auto& [bits, kind] : {std::pair{01002U, "tw"}, {02U, "ow"}, {01000U, "st"}}) {
    if ((mode & bits) == bits && !Get(kind).empty()) return Get(kind);
  }
  return Get("di");
}

std::string_view Colors::ForRegular(std::string_view name, const FileInfo& info) const {
  for (const auto& [bits, kind] : {std::pair{04000U, "su"}, {02000U, "sg"}, {0111U, "ex"}}) {
    if ((info.mode & bits) != 0 && !Get(kind).empty()) return Get(kind);
  }
  if (info.links > 1 && !Get("mh").empty()) return Get("mh");
  const std::string lower = ToLower(name);
  for (auto item = endings_.rbegin(); item != endings_.rend(); ++item) {
    if (lower.ends_with(item->first)) return item->second;
  }
  return Get("fi");
}

}  // namespace shunt::commands
