#pragma once

#include <optional>

#include "server/json.h"
#include "shunt/profile.h"

// An ask as a form that the client shows to its user.

namespace shunt::server::mcp {

struct Approval {
  AskAnswer answer;
  bool covers_line = false;  // Also the line's later asks for the same reason.
};

// The params of elicitation/create. With a `line`, the user may allow the rest of that.
Json ApprovalQuestion(const PendingAsk& ask, std::string_view line);

// Nothing if the user dismissed the form, or the reply is not one of its choices.
std::optional<Approval> ReadApproval(const Json& reply);

}  // namespace shunt::server::mcp
