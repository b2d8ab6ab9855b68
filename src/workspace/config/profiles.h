#pragma once

#include <map>
#include <string>

#include "shunt/config.h"
#include "workspace/config/value.h"

// The `profiles` of the workspace file, and the parts that they share with its other keys.

namespace shunt::workspace::config {

Mode ReadMode(const Value& value);
// `config` holds the mounts and runtimes already, in both of these.
PolicyProgram ReadProgram(const Value& value, const WorkspaceConfig& config);
std::map<std::string, Profile> ReadProfiles(const Value& value, const WorkspaceConfig& config,
                                            const std::string& file);
std::string ReadProfileName(const Value& value, const WorkspaceConfig& config);

}  // namespace shunt::workspace::config
