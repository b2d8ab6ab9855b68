#pragma once

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/memory_file.h"
#include "runtime/sandbox/broker/call.h"
#include "runtime/sandbox/broker/program_file.h"
#include "runtime/sandbox/worker/calls.h"
#include "vfs/disk/system_files.h"
#include "vfs/ram/ram.h"
#include "vfs/view.h"

namespace shunt::runtime::sandbox {

// Makes system calls from any bytes, and has the broker answer them. This process stands in for the
// program, with a file as its memory. No call that the broker lets go on is made.
class BrokerDriver final : private Gate {
 public:
  static constexpr std::string_view kCanary = "the canary's text";

  // Calls are read from the front of `input`, which is also in the program's memory. Returns
  // whether the hidden file stayed unseen and unchanged.
  bool Run(std::string_view input) {
    View unguarded(mounts_);
    const Files all(unguarded, {});
    std::ignore = all.MakeDirectory("/d");
    std::ignore = all.WriteFile("/d/secret", kCanary);
    std::ignore =
        all.WriteFile("/d/f", input, {.write = true, .create = true, .permissions = 0777});
    std::ignore = all.Symlink("d/secret", "/l");
    FillMemory(input);

    View view(mounts_, this);
    net::LocalNetwork local;
    World world({{view, {}},
                 system_,
                 net::Network::Closed(local),
                 "",
                 nullptr,
                 storage_,
                 [](std::string_view) {}});
    world.guests.AddFirst({getpid(), "/d", 022, std::make_shared<const Image>()});
    ShareSurvey(*world.guests.Find(getpid()), input);
    while (input.size() >= kCallSize) {
      MakeCall(world, input.substr(0, kCallSize));
      input.remove_prefix(kCallSize);
    }
    std::ignore = ReplaceWords(Memory(memory_.fd()), kInputAddress, {"a", "b"}, "a", "/p.so");
    const bool has_leaked =
        Holds(memory_.fd()) ||
        std::ranges::any_of(installed_, [](const UniqueFd& fd) { return Holds(fd.get()); });
    installed_.clear();
    world.open_files.ReleaseAll();
    for (const char* above : {"/", "/d"}) std::ignore = all.SetAttributes(above, {.mode = 0755});
    return !has_leaked && all.ReadFile("/d/secret").value_or("") == kCanary;
  }

  std::size_t successes() const { return successes_; }

 private:
  static constexpr std::size_t kCallSize = 1 + 6 * 2;
  static constexpr std::size_t kSlot = 32;
  static constexpr std::size_t kSlots = 32;
  static constexpr Address kInputAddress = kSlot * kSlots;

  bool Hides(std::string_view path) override { return path == "/d/secret"; }
  bool hides_paths() const override { return true; }
  Expected<void> Admit(const Caller&, FileOp, std::string_view, bool) override { return {}; }
  Expected<void> AdmitMove(const Caller&, std::string_view from, std::string_view) override {
    return from == "/d" ? Fail(EACCES) : Expected<void>();
  }
  void Changed(FileOp, std::string_view) override {}

  static bool Holds(int fd) {
    std::string text(1 << 16, '\0');
    return pread(fd, text.data(), text.size(), 0) > 0 && text.contains(kCanary);
  }

  void FillMemory(std::string_view input) const {
    using namespace std::string_view_literals;
    Address address = 0;
    for (const std::string_view text :
         {""sv, "f"sv, "."sv, ".."sv, "secret"sv, "/l"sv, "new"sv, "new/x"sv, "/d/../d/f"sv,
          "/etc/passwd"sv, "/dev/shm/p"sv, "/dev/null"sv, "/proc/self/cwd/secret"sv,
          "/proc/self/fd"sv, "/proc/self/stat"sv, "\1\0sock"sv, "\2\0\0\x50\x7f\0\0\1"sv,
          "\x10\0\0\0"sv}) {
      std::ignore = memory_.Write(address += kSlot, text);
    }
    std::ignore = memory_.Write(kInputAddress, input);
  }

  // Its page is then searched for the canary, as each descriptor is.
  void ShareSurvey(Guest& guest, std::string_view input) {
    guest.shortcut = Shortcut::Make(installed_.emplace_back()).value();
    Survey& survey = guest.shortcut->TakeSurvey();
    input.copy(reinterpret_cast<char*>(survey.questions.data()), sizeof survey.questions);
    survey.questions[0] = {1, {"/l"}};
    survey.questions[1] = {1, {"/d/secret"}};
  }

  // Mostly what a real call would hold, so that it gets past the first check.
  std::uint64_t Argument(unsigned kind, unsigned value) const {
    constexpr std::array kFlags{
        O_RDWR | O_CREAT, O_WRONLY | O_TRUNC,  O_DIRECTORY,  O_PATH,         O_NOFOLLOW,
        AT_EMPTY_PATH,    AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, S_IFIFO | 0600, 16};
    switch (kind % 8) {
      case 0: return value % 4;
      case 1: return static_cast<std::uint64_t>(AT_FDCWD);
      case 2: return installed_.empty() ? 0 : installed_[value % installed_.size()].get();
      case 3: return kFlags[value % kFlags.size()];
      case 4: return kInputAddress + value * 8;
      case 5: return (std::uint64_t{value} << (kind / 8 * 2)) - 1;
      default: return value % kSlots * kSlot;
    }
  }

  void MakeCall(World& world, std::string_view bytes) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(bytes[index]); };
    std::vector<int> calls(kBrokered.calls);
    for (const ArgumentRule& rule : kArgumentRules) calls.push_back(rule.call);
    seccomp_notif request{.pid = static_cast<std::uint32_t>(getpid())};
    request.data.nr = calls[byte(0) % calls.size()];
    for (std::size_t i = 0; i < 6; ++i)
      request.data.args[i] = Argument(byte(1 + 2 * i), byte(2 + 2 * i));

    const auto install = [this](int fd, int /*flags*/, int /*number*/) -> Expected<int> {
      return installed_.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, 0)).get();
    };
    SystemCall call(world, request, Memory(memory_.fd()), install);
    const Expected<Answer> answer = Dispatch(call);
    if (answer) ++successes_;
    if (answer && answer->kind == Answer::Kind::kDescriptor)
      std::ignore = install(answer->fd.get(), 0, -1);
  }

  const std::shared_ptr<StorageAccount> storage_ = std::make_shared<StorageAccount>(4 << 20);
  const MountTable mounts_{{{"/", MakeRamBackend(storage_)}}};
  const Mount system_{"/", MakeSystemFiles({{"/etc/passwd", {SystemEntry::Kind::kText, "agent"}}}),
                      true, false};
  const MemoryFile memory_ = MemoryFile::Create().value();
  std::vector<UniqueFd> installed_;
  std::size_t successes_ = 0;
};

}  // namespace shunt::runtime::sandbox
