#pragma once

#include <optional>

#include "shunt/profile.h"

namespace shunt::cli {

// Asks the person at the terminal. With no answer, the ask stays pending.
std::optional<AskAnswer> PromptForApproval(const PendingAsk& ask);

}  // namespace shunt::cli
