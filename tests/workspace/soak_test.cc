// Mixed lines on 1,000 sessions, some cancelled. SHUNT_SOAK_LINES makes it longer.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <thread>

#include "shunt/workspace.h"

namespace shunt {
namespace {

namespace fs = std::filesystem;

struct Work {
  const char* line;
  const char* out;  // Null for a line that never ends by itself.
  double weight;
};

constexpr Work kWork[] = {
    {"x=$((x % 9 + 1)); a[x]=$x; f() { echo $1; }; f hi", "hi\n", 300},
    {"seq 9 >$D/f; grep -c '[2-4]' $D/f; sed -i 1d $D/f; rm $D/f", "3\n", 200},
    {"printf '%s\\n' b a b | sort | uniq -c | awk '{ s += $1 } END { print s }'", "3\n", 200},
    {"exec 3<<<text; read -u 3 y; exec 3<&-; echo $(eval echo $y)", "text\n", 100},
    {"cat /secret 2>&- || nothing 2>&- || echo refused", "refused\n", 100},
    {"if then", "", 30},
    {"echo a & wait; cat <(echo b)", "a\nb\n", 30},
    {"yes | head -n 1", "y\n", 10},
    {"python3 -c 'print(6 * 7)'", "42\n", 5},
    {"jq -n 'pow(2; 1)' | jq .", "2\n", 2},
    {"node -p 1+2", "3\n", 1},
    {"while :; do x=1; done", nullptr, 1},
    {"sleep 99 & yes | cat >/dev/null", nullptr, 1},
    {"python3 -c 'while True: pass'", nullptr, 0.3},
};

struct Usage {
  static Usage Now() {
    const auto count = [](const char* folder) {
      return std::distance(fs::directory_iterator(folder), {});
    };
    Usage usage{static_cast<long>(mallinfo().uordblks >> 10), count("/proc/self/task"),
                count("/proc/self/fd")};
    for (const fs::directory_entry& task : fs::directory_iterator("/proc/self/task")) {
      std::ifstream children(task.path() / "children");
      usage.children += std::distance(std::istream_iterator<int>(children), {});
    }
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    fmt::print("resident {} KiB, heap {} KiB, {} threads, {} descriptors, {} children\n", pages * 4,
               usage.heap_kib, usage.threads, usage.descriptors, usage.children);
    return usage;
  }

  long heap_kib;
  long threads;
  long descriptors;
  long children = 0;
};

void Perform(const Session& session, const Work& work) {
  if (work.out != nullptr) {
    const LineResult result = session.Run(work.line);
    ASSERT_EQ(result.out, work.out) << work.line << '\n' << result.err;
    return;
  }
  const CancelToken cancel;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    cancel.Cancel();
  });
  ASSERT_EQ(session.Run(work.line, {.cancel = cancel}).exit_code, 130) << work.line;
}

void RunRound(const std::vector<Session>& sessions, long lines, unsigned seed) {
  constexpr unsigned kThreads = 4;
  std::vector<double> weights;
  for (const Work& work : kWork) weights.push_back(work.weight);
  std::vector<std::jthread> threads;
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, dice = std::mt19937(seed * kThreads + thread)]() mutable {
      std::discrete_distribution<> choose(weights.begin(), weights.end());
      for (long i = 0; i < lines / kThreads && !testing::Test::HasFailure(); ++i) {
        Perform(sessions[dice() % sessions.size()], kWork[choose(dice)]);
      }
    });
  }
}

TEST(Soak, MemoryThreadsDescriptorsAndChildrenStayFlat) {
  constexpr unsigned kRounds = 5;
  constexpr double kCommonWeight = 10;
  const char* const wanted = std::getenv("SHUNT_SOAK_LINES");
  const long lines = wanted != nullptr ? std::stol(wanted) : 50'000;
  const Workspace workspace = Workspace::Create(WorkspaceConfig::FromText(R"(
    {mode: exec, profile: p, profiles: {p: {commands: {deny: [{paths: [/secret]}]}}}})")
                                                    .value())
                                  .value();
  std::vector<Session> sessions;
  for (int i = 0; i < 1000; ++i) {
    sessions.push_back(workspace.NewSession().value());
    sessions.back().Run(fmt::format("D=/tmp/{}; mkdir $D", i));
    // A session's tables grow at their first use, which must not be taken for a leak.
    for (const Work& work : kWork) {
      if (work.weight >= kCommonWeight) Perform(sessions.back(), work);
    }
  }
  std::vector<Usage> usages;
  for (unsigned round = 0; round < kRounds; ++round) {
    RunRound(sessions, lines / kRounds, round);
    // A session keeps its latest lines, up to a bound that the test would take long to reach.
    for (const Session& session : sessions) session.Run("history -c; a=({0..9}); f() { :; }");
    usages.push_back(Usage::Now());
  }
  // Pools may still fill, up to their bounds.
  EXPECT_LT(usages.back().heap_kib, usages[1].heap_kib + 1024);
  EXPECT_LT(usages.back().threads, usages[1].threads + 16);
  EXPECT_LT(usages.back().descriptors, usages[1].descriptors + 48);
  EXPECT_LT(usages.back().children, usages[1].children + 12);
}

}  // namespace
}  // namespace shunt
