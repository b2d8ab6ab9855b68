#pragma once

#include <exception>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "base/task.h"
#include "shunt/policy.h"

namespace shunt::policy {

// What a policy said, or why it could not say.
template <typename T>
using Answer = std::expected<T, std::string>;

using Verdict = Answer<std::optional<RouteOutcome>>;

// The JSON value of an expression script.
Verdict ReadExpressionVerdict(std::string_view json);
Answer<bool> ReadWillingness(std::string_view json);
// What a policy program printed.
Verdict ReadProgramVerdict(std::string_view printed);

// Calls the host's code, which may block or throw.
template <typename Call>
auto CallHost(Call call) -> Answer<decltype(call())> {
  StartWaitingTasks();
  try {
    return call();
  } catch (const Stop&) {
    throw;
  } catch (const std::exception& error) {
    return std::unexpected(error.what());
  } catch (...) {
    return std::unexpected("it threw an exception");
  }
}

}  // namespace shunt::policy
