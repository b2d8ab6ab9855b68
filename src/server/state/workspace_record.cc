#include "server/state/workspace_record.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::server {
namespace {

constexpr int kPlainVersion = 1;
constexpr int kSealedVersion = 2;

}  // namespace

bool IsWorkspaceId(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  const auto is_allowed = [](char c) { return IsAlnum(c) || c == '-' || c == '_'; };
  return !text.empty() && text.size() <= kLongest && std::ranges::all_of(text, is_allowed);
}

WorkspaceRecord WorkspaceRecord::Parse(std::string id, std::string_view json) {
  const Json stored = Json::parse(json);
  const bool is_sealed = stored.at("version") == kSealedVersion;
  if (stored.at("version") != kPlainVersion && !is_sealed)
    throw std::runtime_error("a newer shunt has written it");
  WorkspaceRecord record{.id = std::move(id),
                         .secret = stored.at("secret"),
                         .is_sealed = is_sealed,
                         .directory = stored.at("directory"),
                         .created_at = stored.at("created_at"),
                         .idle_lifetime = stored.value("idle_lifetime", 0.0),
                         .origin = stored.value("origin", "")};
  if (!stored.at("config").is_null()) record.config = stored.at("config").get<std::string>();
  record.description = Member(stored, "description");
  stored.value("folders", Json::object()).get_to(record.folders);
  return record;
}

std::string WorkspaceRecord::ToJson() const {
  return Dump({{"version", is_sealed ? kSealedVersion : kPlainVersion},
               {"secret", secret},
               {"config", config ? Json(*config) : Json()},
               {"directory", directory},
               {"created_at", created_at},
               {"idle_lifetime", idle_lifetime},
               {"origin", origin},
               {"description", description},
               {"folders", folders}});
}

}  // namespace shunt::server
