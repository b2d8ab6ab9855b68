#pragma once

#include <memory>
#include <optional>

#include "base/thread_pool.h"
#include "base/wait.h"
#include "policy/answer.h"

namespace shunt::workspace {

// The host's code cannot be interrupted, so it runs on another thread, which a Stop leaves behind.
// `call` owns all that it uses, and returns an Expected. What it throws becomes the error.
template <typename Call>
auto CallHostAside(Call call) -> decltype(call()) {
  using Outcome = decltype(call());
  struct Pending {
    std::mutex mutex;
    Condition answered;
    std::optional<Outcome> outcome;
  };

  const auto pending = std::make_shared<Pending>();
  const Result<void> started = RunOnPool([pending, work = std::move(call)]() mutable {
    policy::Answer<Outcome> answer = policy::CallHost(std::move(work));
    const std::lock_guard lock(pending->mutex);
    pending->outcome.emplace(answer ? *std::move(answer)
                                    : Outcome(std::unexpect, Error{answer.error()}));
    pending->answered.NotifyAll();
  });
  if (!started) return std::unexpected(Error{started.error().Message()});
  std::unique_lock lock(pending->mutex);
  pending->answered.Wait(lock, [&] { return pending->outcome.has_value(); });
  return *std::move(pending->outcome);
}

}  // namespace shunt::workspace
