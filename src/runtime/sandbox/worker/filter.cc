// Turns the table of calls into a seccomp program. libseccomp would take longer than a command.
#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "runtime/sandbox/worker/calls.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

#ifdef __x86_64__
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

class Program {
 public:
  Program() {
    Load(offsetof(seccomp_data, arch));
    JumpIfEqual(kArchitecture, 1, 0);
    Return(SECCOMP_RET_KILL_PROCESS);
    Load(offsetof(seccomp_data, nr));
    Add(kBrokered);
    for (const ArgumentRule& rule : kArgumentRules) Add(rule);
    for (const CallGroup& group : kOtherCalls) Add(group);
    Return(FailWith(ENOSYS));
  }

  sock_fprog Describe() { return {static_cast<std::uint16_t>(code_.size()), code_.data()}; }

 private:
  void Load(std::uint32_t offset) { code_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); }
  void Return(Action action) { code_.push_back({BPF_RET | BPF_K, 0, 0, action}); }
  void JumpIfEqual(std::uint32_t value, std::size_t if_equal, std::size_t otherwise) {
    code_.push_back({BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint8_t>(if_equal),
                     static_cast<std::uint8_t>(otherwise), value});
  }

  // No list is longer than the 255 steps that a jump can take.
  void ReturnIfAmong(std::span<const std::uint32_t> values, Action action) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t left = values.size() - 1 - i;
      JumpIfEqual(values[i], left, left == 0 ? 1 : 0);
    }
    Return(action);
  }

  void Add(const CallGroup& group) {
    std::vector<std::uint32_t> numbers;
    std::ranges::copy_if(group.calls, std::back_inserter(numbers), [](int n) { return n >= 0; });
    ReturnIfAmong(numbers, group.action);
  }

  void Add(const ArgumentRule& rule) {
    JumpIfEqual(rule.call, 0, rule.values.size() + 4);
    Load(offsetof(seccomp_data, args) + rule.argument * sizeof(std::uint64_t));
    code_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, rule.mask});
    ReturnIfAmong(rule.values, kAllow);
    Return(rule.otherwise);
  }

  std::vector<sock_filter> code_;
};

}  // namespace

UniqueFd InstallFilter() {
  Program program;
  const sock_fprog description = program.Describe();
  // Once the broker has taken a call, no signal may make the program repeat it.
  constexpr unsigned kFlags =
      SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
  const long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags, &description);
  Require(listener >= 0, "install a seccomp filter",
          errno == EBUSY ? "Another program already answers shunt's own system calls"
                         : "It needs Linux 5.19 or later, with seccomp");
  return UniqueFd(static_cast<int>(listener));
}

bool IsAnsweredAtOnce(int call) {
  if (call == SYS_accept || call == SYS_accept4 || call == SYS_flock || call == SYS_fcntl)
    return false;
  return std::ranges::count(kBrokered.calls, call) > 0 ||
         std::ranges::any_of(kArgumentRules, [&](const ArgumentRule& rule) {
           return rule.call == call && rule.otherwise == kBroker;
         });
}

}  // namespace shunt::runtime::sandbox
