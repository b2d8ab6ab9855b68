// Random operations must go alike on ram, on disk, and on an overlay over a folder with files.
#include <fmt/core.h>

#include <random>

#include "base/tasks/task.h"
#include "base/text/path.h"
#include "vfs/fixture.h"
#include "vfs/overlay/host_transaction.h"
#include "vfs/ram/ram_journal.h"

namespace shunt {
namespace {

constexpr int kSeeds = 30;
constexpr int kStepsBefore = 60;
constexpr int kSteps = 60;

struct Operation {
  enum Kind {
    kWrite,
    kAppend,
    kPatch,
    kCreate,
    kResize,
    kMakeDirectory,
    kRemoveFile,
    kRemoveDirectory,
    kRename,
    kSymlink,
    kSetMode,
    kLink
  };

  std::string Text() const {
    return fmt::format("kind {} on {} and {} with {}", int{kind}, path, other, number);
  }

  Expected<void> RunOn(const Files& files) const {
    const std::string content(number % 7, static_cast<char>('a' + (number % 26)));
    switch (kind) {
      case kWrite: return files.WriteFile(path, content);
      case kAppend: return files.WriteFile(path, content, kOpenAppend);
      case kPatch: return files.WriteFile(path, content, {.write = true});
      case kCreate: return files.WriteFile(path, content, kOpenNew);
      case kResize: return SHUNT_TRY(files.Open(path, {.write = true}))->Resize(number % 10);
      case kMakeDirectory: return files.MakeDirectory(path);
      case kRemoveFile: return files.RemoveFile(path);
      case kRemoveDirectory: return files.RemoveDirectory(path);
      case kRename: return files.Rename(path, other);
      case kSymlink: return files.Symlink(other, path);
      // The owner keeps every right, so that the test can look everywhere.
      case kSetMode: return files.SetAttributes(path, {.mode = 0700 | (number % 64)});
      case kLink: return files.Link(path, other);
    }
    return Fail(EINVAL);
  }

  Kind kind;
  std::string path;
  std::string other;
  std::uint32_t number;
};

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  // `last` is the last kind that may come.
  Operation Next(Operation::Kind last) {
    const auto kind =
        Roll(6) == 0 ? Operation::kMakeDirectory : static_cast<Operation::Kind>(Roll(last + 1));
    return {kind, Path(), Path(), Roll(10'000)};
  }

  std::uint32_t Roll(std::uint32_t sides) { return random_() % sides; }

 private:
  // Few names, so that operations meet.
  std::string Path() {
    std::string path(1, "abc"[Roll(3)]);
    while (Roll(2) == 0) path += std::string("/") + "abc"[Roll(3)];
    return path;
  }

  std::mt19937 random_;
};

// Every name, type, mode and content, one file a line.
std::string Dump(const Files& files, const std::string& directory = "/") {
  std::string text = fmt::format("{} {:o}\n", directory, files.Stat(directory)->mode);
  const std::vector<DirEntry> entries = files.List(directory).value();
  for (const DirEntry& entry : entries) {
    const std::string path = JoinPath(directory, entry.name);
    const FileInfo info = files.Stat(path, Follow::kNo).value();
    EXPECT_EQ(info.type, entry.type) << path;
    if (info.is_directory()) {
      text += Dump(files, path);
    } else if (info.is_symlink()) {
      text += fmt::format("{} -> {}\n", path, files.ReadLink(path).value());
    } else {
      text += fmt::format("{} {:o} {} '{}'\n", path, info.mode, info.size,
                          files.ReadFile(path).value());
    }
  }
  return text;
}

struct Mounted {
  explicit Mounted(BackendPtr backend) : table({{"/", std::move(backend)}}) {}

  const MountTable table;
  View view{table};
  const Files files{view, {}};
};

class PropertyTest : public VfsTest {
 protected:
  std::shared_ptr<DiskBackend> NewFolder(const std::string& name) const {
    std::filesystem::create_directory(host_ / name);
    std::filesystem::permissions(host_ / name, std::filesystem::perms{0755});
    return MakeDiskBackend(host_ / name).value();
  }

  void RunSeed(int seed) {
    Dice dice(seed);
    const auto folder = NewFolder(fmt::format("host{}", seed));
    const Mounted ram(MakeRamBackend(storage_));
    const Mounted disk(NewFolder(fmt::format("disk{}", seed)));
    const Mounted host(folder);
    // An overlay copies each name of a host's file by itself, so hard links are made only in it.
    for (int step = 0; step < kStepsBefore; ++step)
      Compare(dice.Next(Operation::kSetMode), ram, {&disk, &host});

    const auto overlay = std::make_shared<Overlay>(folder, storage_, OverlayTrees());
    const Mounted over(overlay);
    for (const Operation::Kind last : {Operation::kSetMode, Operation::kLink}) {
      const std::string before = Dump(host.files);
      for (int step = 0; step < kSteps && !HasFailure(); ++step)
        Compare(dice.Next(last), ram, {&disk, &over});
      ASSERT_EQ(Dump(host.files), before);

      const std::string after = Dump(ram.files);
      const std::vector<OverlayChange> changes = overlay->Changes().value();
      EXPECT_EQ(changes.empty(), before == after);
      EXPECT_TRUE(std::ranges::none_of(changes, &OverlayChange::conflicts));
      HostTransaction transaction(*folder);
      ASSERT_TRUE(transaction.Begin() && transaction.Stage(changes, false) &&
                  VerifyUnchanged(*folder, changes) && transaction.Switch());
      ASSERT_TRUE(overlay->Settle(changes));
      ASSERT_EQ(Dump(host.files), after);
      ASSERT_EQ(Dump(over.files), after);
      EXPECT_TRUE(overlay->Changes()->empty());
    }

    const std::string applied = Dump(host.files);
    for (int step = 0; step < kSteps; ++step)
      std::ignore = dice.Next(Operation::kLink).RunOn(over.files);
    ASSERT_TRUE(overlay->Discard(""));
    EXPECT_EQ(Dump(over.files), applied);
    EXPECT_EQ(Dump(host.files), applied);
  }

  static void Compare(const Operation& operation, const Mounted& model,
                      const std::vector<const Mounted*>& others) {
    const std::string before = Dump(model.files);
    const int code = CodeOf(operation.RunOn(model.files));
    const std::string after = code == 0 ? Dump(model.files) : before;
    for (const Mounted* other : others) {
      ASSERT_EQ(CodeOf(operation.RunOn(other->files)), code) << operation.Text() << " in\n"
                                                             << before;
      ASSERT_EQ(Dump(other->files), after) << operation.Text() << " in\n" << before;
    }
  }
};

// Takes a tree through the records of a state file, which refuse one that is not sound.
std::optional<RamTree> Reload(const RamTree& tree) {
  RamLoader loader;
  tree.inodes.ForEach([&](InodeNumber number, const Inode& inode) {
    loader.AddInode(number, {inode.type, inode.mode, inode.links}, inode.data.size());
  });
  tree.inodes.ForEach([&](InodeNumber number, const Inode& inode) {
    inode.entries.ForEach([&](const std::string& name, const RamEntry& entry) {
      loader.AddEntry(number, name, entry.number);
    });
    loader.AddPiece(number, 0, inode.data.ReadAll());
  });
  return loader.Finish();
}

TEST_F(PropertyTest, ASaveIsSoundAndHoldsWhatFinishedLinesWrote) {
  const auto quota = std::make_shared<Quota>(Limits());
  const auto new_line = [&] { return std::make_shared<Budget>(quota, std::chrono::hours(1)); };
  int held_back = 0;
  for (int seed = 0; seed < 10 * kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const auto ram = MakeRamBackend(storage_);
    ram->TrackLines();
    const Mounted live(ram);
    std::array lines{new_line(), new_line(), new_line()};
    for (int step = 0; step < 2 * kSteps; ++step) {
      std::shared_ptr<Budget>& line = lines[dice.Roll(lines.size())];
      const Operation operation = dice.Next(Operation::kLink);
      const bool is_done = [&] {
        Task task(*line);
        const TaskScope scope(task);
        return operation.RunOn(live.files).has_value();
      }();
      if (dice.Roll(8) != 0) continue;
      line = new_line();
      const std::optional<RamTree> tree = Reload(ram->FinishedTree());
      ASSERT_TRUE(tree);
      const Mounted saved(MakeRamBackend(storage_, *tree));
      held_back += Dump(saved.files) != Dump(live.files) ? 1 : 0;
      if (is_done && operation.kind <= Operation::kResize &&
          live.files.RealPath(operation.path).value() == '/' + operation.path) {
        EXPECT_EQ(saved.files.ReadFile(operation.path).value_or("lost"),
                  live.files.ReadFile(operation.path).value());
      }
    }
    lines = {};
    EXPECT_EQ(Dump(Mounted(MakeRamBackend(storage_, ram->FinishedTree())).files), Dump(live.files));
  }
  EXPECT_GT(held_back, 1000);
}

TEST_F(PropertyTest, RamDiskAndOverlayAgree) {
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RunSeed(seed);
  }
}

}  // namespace
}  // namespace shunt
