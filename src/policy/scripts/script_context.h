#pragma once

// A context as a policy's script sees it: with the keys that Mirage's policies read, besides its
// own.

#include <string>
#include <string_view>

#include "shunt/policy.h"
#include "shunt/profile.h"
#include "toolkit/process.h"
#include "vfs/mount_table.h"

namespace shunt::policy {

// Where a hook is asked.
struct HookSetting {
  std::string_view line;
  std::string_view cwd;
  const Environment& env;
  const MountTable& mounts;
  Mode mode;
};

std::string ScriptContext(const RouteContext& ctx);
std::string ScriptContext(const CommandContext& ctx, const HookSetting& setting);
std::string ScriptContext(const OpContext& ctx, const HookSetting& setting);
std::string ScriptContext(const SessionContext& ctx, const HookSetting& setting);
std::string ScriptContext(const NetworkContext& ctx, const HookSetting& setting);

}  // namespace shunt::policy
