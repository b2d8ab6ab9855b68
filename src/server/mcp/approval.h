#pragma once

#include <optional>

#include "server/json.h"
#include "shunt/profile.h"

// An ask as a form that the client shows to its user.

namespace shunt::server::mcp {

// The params of elicitation/create.
Json ApprovalQuestion(const PendingAsk& ask);

// Nothing if the user dismissed the form, or the reply is not one of its choices.
std::optional<AskAnswer> ReadApproval(const Json& reply);

}  // namespace shunt::server::mcp
