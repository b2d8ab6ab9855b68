// What an overlay keeps of the files that were read.
#include <fmt/core.h>

#include <fstream>

#include "vfs/fixture.h"
#include "vfs/overlay/file_version.h"
#include "vfs/overlay/shelf.h"

namespace shunt {
namespace {

// State files hold these. The values are those of Python's zlib.crc32() and zlib.adler32().
TEST_F(VfsTest, AFilesChecksumDoesNotShowHowItWasRead) {
  const std::vector<std::pair<int, std::string>> sums{{0, "f0-0-1"},
                                                      {100, "f290-1413bdbb-eda02b0d"},
                                                      {50000, "f288890-51d2930a-ec37e6cc"},
                                                      {700000, "f4788890-a85f8628-3657bee3"}};
  for (const auto& [count, sum] : sums) {
    if (std::ofstream file(host_ / "mounted/f"); true) {
      for (int number = 0; number < count; ++number) file << number << '\n';
    }
    EXPECT_EQ(Observe(*disk_, "f", files_.Stat("/disk/f").value()).version.content, sum);
  }
}

TEST(Shelf, KeepsTheLatestWithinItsSize) {
  constexpr int kCount = 5000;
  const auto text_of = [](int number) { return fmt::format("{:300}", number); };
  Shelf shelf(64 << 10, {});
  shelf.Put("a/changed", "old");
  shelf.Tree();
  shelf.Put("a/changed", "new");
  EXPECT_EQ(shelf.Get("a/changed"), "new");
  for (int number = 0; number < kCount; ++number) {
    shelf.Put(std::to_string(number), text_of(number));
    if (number % 1000 == 500) shelf.Tree();
    ASSERT_NE(shelf.Get("a/changed"), "old");
  }
  EXPECT_EQ(shelf.Get("0"), std::nullopt);
  const Shelf restored(64 << 10, shelf.Tree());
  for (int number = kCount - 20; number < kCount; ++number)
    EXPECT_EQ(restored.Get(std::to_string(number)), text_of(number));
}

TEST(Shelf, LosesNothingToAnEntryThatIsPutTimeAndAgain) {
  Shelf shelf(64 << 10, {});
  shelf.Put("first", "kept");
  for (int round = 0; round < 100'000; ++round) shelf.Put("second", "the same");
  EXPECT_EQ(shelf.Get("first"), "kept");
}

}  // namespace
}  // namespace shunt
