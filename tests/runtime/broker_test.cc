#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/tasks/own_task.h"
#include "runtime/broker_driver.h"

namespace shunt::runtime::sandbox {
namespace {

TEST(Broker, RandomCallsNeverReachAHiddenFile) {
  std::mt19937 dice(1);
  std::size_t successes = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string input(4096, '\0');
    for (char& byte : input) byte = static_cast<char>(dice());
    const OwnTask task(std::make_shared<Quota>(Limits()), std::chrono::seconds(60));
    BrokerDriver driver;
    ASSERT_TRUE(driver.Run(input)) << "round " << round;
    successes += driver.successes();
  }
  EXPECT_GT(successes, 20'000U);
}

TEST(CallTable, NamesEachCallOfTheKernelOnce) {
  std::multiset<int> listed(kBrokered.calls);
  for (const CallGroup& group : kOtherCalls) listed.insert(group.calls);
  for (const ArgumentRule& rule : kArgumentRules) listed.insert(rule.call);
  // The last of Linux 6.1. Later ones are refused as unknown.
  for (int call = 0; call <= SCMP_SYS(set_mempolicy_home_node); ++call) {
    const std::unique_ptr<char, decltype(&std::free)> name(
        seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call), &std::free);
    if (name != nullptr && call != 335 && call != 336) {  // Two that only the kernel may make.
      EXPECT_EQ(listed.count(call), 1U) << name.get();
    }
  }
}

}  // namespace
}  // namespace shunt::runtime::sandbox
