#pragma once

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <array>
#include <cstdint>

namespace shunt::runtime::sandbox {

// The registers of a traced thread that is stopped. If it has been killed, nothing here has effect.
class Registers {
 public:
  using Word = unsigned long long;  // The kernel's type.
  using Arguments = std::array<Word, 5>;

  // What an interrupted call returns inside the kernel.
  static constexpr long kRestartIfAsked = -512;
  static constexpr long kRestartAlways = -513;

  explicit Registers(pid_t thread) : thread_(thread) {
    Transfer(PTRACE_GETREGSET, NT_PRSTATUS, all_);
  }

  void Store() { Transfer(PTRACE_SETREGSET, NT_PRSTATUS, all_); }

#ifdef __x86_64__
  int call() const { return static_cast<int>(all_.orig_rax); }
  Word& result() { return all_.rax; }
  Word& stack() { return all_.rsp; }
  // On the way into a call, makes it another.
  void ReplaceCall(int number) { all_.orig_rax = number; }
  // On the way out of a call, makes the thread call `number` next.
  void CallAgain(int number) {
    all_.rax = number;
    all_.orig_rax = ~Word{0};
    all_.rip -= 2;
  }
  Word& argument(std::size_t index) {
    return *std::array{&all_.rdi, &all_.rsi, &all_.rdx, &all_.r10, &all_.r8}[index];
  }
#elif defined(__aarch64__)
  int call() const { return static_cast<int>(all_.regs[8]); }
  Word& result() { return all_.regs[0]; }
  Word& stack() { return all_.sp; }
  void ReplaceCall(int number) { Transfer(PTRACE_SETREGSET, NT_ARM_SYSTEM_CALL, number); }
  void CallAgain(int number) {
    all_.regs[8] = number;
    all_.pc -= 4;
    ReplaceCall(-1);
  }
  Word& argument(std::size_t index) { return all_.regs[index]; }
#else
#error "The sandbox knows the registers of x86-64 and arm64 only."
#endif

  void SetArguments(const Arguments& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) argument(i) = arguments[i];
  }

 private:
  template <typename Value>
  void Transfer(__ptrace_request request, long set, Value& value) const {
    iovec place{&value, sizeof value};
    ptrace(request, thread_, set, &place);
  }

  pid_t thread_;
  user_regs_struct all_{};
};

}  // namespace shunt::runtime::sandbox
