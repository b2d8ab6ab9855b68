#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "shunt/policy.h"

namespace shunt::policy {

// What a policy said, or why it could not say.
using Verdict = Expected<std::optional<RouteOutcome>>;

// The JSON value of an expression script.
Verdict ReadExpressionVerdict(std::string_view json);
Expected<bool> ReadWillingness(std::string_view json);
// What a policy program printed.
Verdict ReadProgramVerdict(std::string_view printed);

}  // namespace shunt::policy
