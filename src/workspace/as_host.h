#pragma once

#include "base/result.h"
#include "base/tasks/own_task.h"
#include "base/text/text.h"

namespace shunt::workspace {

// Gives a call of the host a task, and lets no exception out.
template <typename Body>
auto AsHost(const Limits& limits, Body body) -> decltype(body()) {
  const OwnTask task(std::make_shared<Quota>(limits), kNoTimeout);
  try {
    return body();
  } catch (const Stop&) {
    const std::string_view message = TrimSpace(task.budget()->ending().message);
    return Fail("{}", message.empty() ? "the limits leave no room for it" : message);
  } catch (const std::exception& error) {
    return Fail("{}", error.what());
  }
}

}  // namespace shunt::workspace
