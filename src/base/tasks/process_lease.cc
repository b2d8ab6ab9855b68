#include "base/tasks/process_lease.h"

#include <atomic>

namespace shunt {
namespace {

constinit std::atomic<Deadline> holds_until{kNever};
constinit std::atomic<Deadline> last_lapse{Deadline::min()};

}  // namespace

void RenewProcessLease(Deadline until) {
  if (const Deadline now = Clock::now(); now >= holds_until.load()) last_lapse = holds_until.load();
  holds_until = until;
}

bool HasProcessLeaseLapsed(Deadline start, Deadline now) {
  const Deadline until = holds_until;
  return start < (now >= until ? until : last_lapse.load());
}

}  // namespace shunt
