#include "base/result.h"
#include "base/text/unicode.h"
#include "shunt/runtime.h"
#include "workspace/config/host_file.h"

namespace shunt {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

Language LanguageOf(std::string_view path) {
  const std::string name = ToLower(path);
  const bool javascript = name.ends_with(".js") || name.ends_with(".mjs") || name.ends_with(".cjs");
  return javascript ? Language::kJavaScript : Language::kPython;
}

}  // namespace

Expected<ScriptSource> ScriptSource::FromFile(const std::string& path) {
  std::string text = SHUNT_TRY(workspace::config::ReadHostFile(path));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (!IsValidUtf8(text) || text.contains('\0')) {
    return std::unexpected(Error{path + ": the script is not UTF-8 text; save it as UTF-8"});
  }
  // Both languages read CRLF and CR as a newline, inside strings too.
  return ScriptSource{workspace::config::WithUnixNewlines(text), LanguageOf(path), path};
}

}  // namespace shunt
