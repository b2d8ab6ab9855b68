#include "vfs/rclone/redaction.h"

#include <re2/re2.h>

#include "base/text/text.h"
#include "vfs/store/object_store.h"

namespace shunt::rclone {
namespace {

bool IsSecret(const std::string& key) {
  static const RE2 kSecret("pass|secret|token|key|credential|sas_|headers|cookie");
  return RE2::PartialMatch(key, kSecret);
}

}  // namespace

std::string Redact(std::string message, std::string_view remote, const nlohmann::json& remotes) {
  static const RE2 kOption(R"(,(\w+)=(?:'([^']*)'|"([^"]*)\"|([^,:]*)))");
  static const RE2 kUser(R"(://[^/@\s]*@)");
  static const RE2 kQuery(R"((://[^?\s"]*)\?[^\s"]*)");
  if (remote.contains('=')) store::BlankOut(message, remote);
  re2::StringPiece rest(remote.data(), remote.size());
  for (std::string key, single, twice, bare;
       RE2::FindAndConsume(&rest, kOption, &key, &single, &twice, &bare);) {
    if (IsSecret(key)) store::BlankOut(message, single.append(twice).append(bare));
  }
  for (const nlohmann::json& section : remotes) {
    for (const auto& [key, value] : section.items()) {
      if (value.is_string() && IsSecret(key)) store::BlankOut(message, value.get<std::string>());
    }
  }
  RE2::GlobalReplace(&message, kUser, "://");
  RE2::GlobalReplace(&message, kQuery, "\\1");
  return message;
}

}  // namespace shunt::rclone
