#include <seccomp.h>
#include <sys/mman.h>

#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

// Programs do without these, as on a kernel that lacks them.
constexpr std::array kAbsent{
    // No namespace covers them, or they lay much of the kernel open.
    SCMP_SYS(add_key),
    SCMP_SYS(keyctl),
    SCMP_SYS(request_key),
    SCMP_SYS(syslog),
    SCMP_SYS(bpf),
    SCMP_SYS(perf_event_open),
    SCMP_SYS(userfaultfd),
    SCMP_SYS(io_uring_setup),
    // They hold memory that MeasureUsage() cannot see.
    SCMP_SYS(memfd_create),
    SCMP_SYS(memfd_secret),
    SCMP_SYS(shmget),
    SCMP_SYS(msgget),
    SCMP_SYS(semget),
};

void Check(int result) {
  errno = -result;
  Require(result >= 0, "make the seccomp filter");
}

}  // namespace

void ExportFilter() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (filter == nullptr) Check(-ENOMEM);
  for (const int call : kAbsent) Check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0));
  // A virtual machine's link to its host belongs to no network namespace.
  const scmp_arg_cmp is_vsock{0, SCMP_CMP_MASKED_EQ, UINT32_MAX, AF_VSOCK};
  Check(
      seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket), 1, &is_vsock));

  const int file = memfd_create("filter", 0);
  Require(file == kFilterFd, "store the seccomp filter");
  Check(seccomp_export_bpf(filter, file));
  lseek(file, 0, SEEK_SET);
  seccomp_release(filter);
}

}  // namespace shunt::runtime::sandbox
