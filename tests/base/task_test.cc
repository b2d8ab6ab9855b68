#include "base/tasks/task.h"

#include <gtest/gtest.h>

#include <csignal>
#include <stdexcept>
#include <thread>

#include "base/io/output.h"
#include "base/io/pipe.h"
#include "base/io/reader.h"
#include "base/scope_exit.h"
#include "base/tasks/wait.h"
#include "base/tasks/work_queue.h"

namespace shunt {
namespace {

class TaskTest : public testing::Test {
 protected:
  const std::shared_ptr<Quota> quota_ = std::make_shared<Quota>(Limits());
  const std::shared_ptr<Budget> budget_ = std::make_shared<Budget>(quota_, Limits().timeout);
  Task task_{*budget_};
  const TaskScope scope_{task_};
  Pipe pipe_ = MakePipe();
};

TEST_F(TaskTest, APipeCarriesFarMoreThanItHoldsInOrder) {
  std::string sent;
  for (int i = 0; sent.size() < (4 << 20); ++i) sent += std::to_string(i);
  std::string received;
  TaskGroup group;
  group.Add([&, out = std::move(pipe_.write_end)] {
    out->Write(std::string_view(sent).substr(0, 1000));
    out->Forward(Chunk::Own(sent.substr(1000)));
  });
  group.Add([&] { received = Reader(pipe_.read_end).ReadAll(); });
  group.Join();
  EXPECT_TRUE(received == sent);
}

TEST_F(TaskTest, AWriterLearnsEarlyThatItsReaderHasLeft) {
  const auto bytes_until_broken = [](Handing handing) {
    Output out(MakePipe(handing).write_end);
    std::size_t count = 0;
    try {
      for (;; ++count) out.Put('x');
    } catch (const BrokenPipe&) {
      return count;
    }
  };
  EXPECT_EQ(bytes_until_broken(Handing::kEarly), 4096);
  EXPECT_GE(bytes_until_broken(Handing::kInLargeBlocks), 64 << 10);
}

TEST_F(TaskTest, AWorkQueueFinishesInOrderUpToAFailure) {
  std::vector<int> finished;
  const auto run = [&] {
    WorkQueue queue;
    for (int number = 0; number < 5000; ++number) {
      queue.Add([&finished, number]() -> WorkQueue::Sequel {
        if (number == 4000) throw std::runtime_error("failed");
        return [&finished, number] { finished.push_back(number); };
      });
    }
  };
  EXPECT_THROW(run(), std::runtime_error);
  EXPECT_EQ(finished.size(), 4000);
  EXPECT_TRUE(std::ranges::is_sorted(finished));
}

TEST_F(TaskTest, AWorkQueueThatIsDroppedEndsItsJobs) {
  std::atomic<int> begun = 0;
  std::atomic<int> ended = 0;
  // A queue gets no helper while the last one's is still on its way out.
  do {
    WorkQueue queue;
    for (int count = 0; count < 2; ++count) {
      queue.Add([&]() -> WorkQueue::Sequel {
        const ScopeExit note([&] { ++ended; });
        for (++begun;;) CheckBudgetNow();
      });
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  } while (begun == 0 && WorkQueue::Workers() > 1);
  EXPECT_EQ(ended, begun);
}

TEST_F(TaskTest, AnEndlessWriterStopsWhenItsReaderHasGone) {
  TaskGroup group;
  group.Add([&] { EXPECT_THROW(while (true) pipe_.write_end->Write("y\n"), BrokenPipe); });
  group.Add([in = std::move(pipe_.read_end)] { EXPECT_EQ(Reader(in).NextLine(), "y"); });
  group.Join();
}

TEST_F(TaskTest, AReaderLeavesTheRestForTheNext) {
  std::exchange(pipe_.write_end, nullptr)->Write("one\ntwo\n");
  EXPECT_EQ(Reader(pipe_.read_end).NextLine(), "one");
  EXPECT_EQ(Reader(pipe_.read_end).ReadAll(), "two\n");
}

TEST_F(TaskTest, StagesThatNeverBlockNeedNoThread) {
  int here = 0;
  TaskGroup group;
  for (int i = 0; i < 3; ++i) {
    group.Add([&, caller = std::this_thread::get_id()] {
      here += std::this_thread::get_id() == caller ? 1 : 0;
    });
  }
  group.Join();
  EXPECT_EQ(here, 3);
}

TEST_F(TaskTest, AStageThatBlocksStartsThoseThatWait) {
  TaskGroup group;
  group.Add([&] { EXPECT_EQ(Reader(pipe_.read_end).NextLine(), "late"); });
  group.Add([&] { pipe_.write_end->Write("late\n"); });
  group.Join();
}

TEST_F(TaskTest, CancellingWakesEveryBlockedStage) {
  TaskGroup group;
  group.Add([&] { Reader(pipe_.read_end).Peek(); });
  group.Add([] { SleepUntil(kNever); });
  group.Add([&] { budget_->End(Ending::Cancelled()); });
  EXPECT_THROW(group.Join(), BudgetEnded);
}

TEST_F(TaskTest, ASignalKillsOnlyItsTask) {
  TaskGroup group;
  Task& sleeper = group.Add([] { EXPECT_THROW(SleepUntil(kNever), Killed); });
  group.Add([&] { sleeper.Signal(SIGTERM); });
  EXPECT_NO_THROW(group.Join());
}

TEST_F(TaskTest, JoinPassesOnAFailureFromAnotherThread) {
  TaskGroup group;
  group.Add([&] { Reader(pipe_.read_end).Peek(); });
  group.Add([out = std::move(pipe_.write_end)] { throw std::runtime_error("failed"); });
  EXPECT_THROW(group.Join(), std::runtime_error);
}

TEST_F(TaskTest, MemoryIsLimitedAndGivenBack) {
  {
    MemoryCharge charge(quota_->limits.memory / 2);
    EXPECT_THROW(charge.Add(quota_->limits.memory), BudgetEnded);
  }
  EXPECT_EQ(quota_->memory, 0U);
}

}  // namespace
}  // namespace shunt
