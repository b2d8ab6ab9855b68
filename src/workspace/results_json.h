#pragma once

// Results as the command line, the audit and the servers print them. Any thread may call these.

#include "policy/json.h"
#include "shunt/results.h"

namespace shunt::workspace {

policy::Json ToJson(const std::optional<Refusal>& refusal);
policy::Json ToJson(const Explanation& explanation);

}  // namespace shunt::workspace
