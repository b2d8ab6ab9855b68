// Calls that give a process more memory.
#include <sys/mman.h>

#include "runtime/sandbox/broker/handlers.h"

namespace shunt::runtime::sandbox {
namespace {

Answer Grow(SystemCall& call, std::uint64_t from, std::uint64_t to) {
  const bool may_go_on = to <= from || call.world.growth.Grant(call.thread, to - from);
  return Answer::Of(may_go_on ? Answer::Kind::kGoOn : Answer::Kind::kLater);
}

}  // namespace

Expected<Answer> MoveBreak(SystemCall& call, Address end) {
  // The first call of a program only tells where its heap is.
  constexpr std::uint64_t kLargestStep = 64 << 20;
  Address& known = call.guest.program_break;
  Answer answer = Grow(call, end - known <= kLargestStep ? known : end, end);
  if (answer.kind == Answer::Kind::kGoOn) known = end;
  return answer;
}

Expected<Answer> Map(SystemCall& call, std::uint64_t size, int protection, int flags) {
  const bool is_memory =
      (protection & PROT_WRITE) != 0 && (flags & (MAP_ANONYMOUS | MAP_STACK)) == MAP_ANONYMOUS;
  return Grow(call, 0, is_memory ? size : 0);
}

Expected<Answer> Remap(SystemCall& call, std::uint64_t old_size, std::uint64_t size) {
  return Grow(call, old_size, size);
}

}  // namespace shunt::runtime::sandbox
