#pragma once

#include <map>
#include <memory>
#include <string>

#include "shunt/error.h"

// The `config` of the docker and ssh runtimes.

namespace shunt {
class Workers;
}
namespace shunt::runtime {
class Runtime;
}

namespace shunt::workspace {

using RemoteSettings = std::map<std::string, std::string>;

Expected<void> CheckDockerSettings(const RemoteSettings& settings);
Expected<void> CheckSshSettings(const RemoteSettings& settings);

Expected<std::shared_ptr<runtime::Runtime>> MakeDockerRuntime(const RemoteSettings& settings,
                                                              std::shared_ptr<Workers> workers);
Expected<std::shared_ptr<runtime::Runtime>> MakeSshRuntime(const RemoteSettings& settings,
                                                           std::shared_ptr<Workers> workers);

}  // namespace shunt::workspace
