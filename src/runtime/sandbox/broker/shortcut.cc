#include "runtime/sandbox/broker/shortcut.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstring>

#include "base/tasks/clock.h"
#include "base/tasks/work_queue.h"
#include "base/text/path.h"

namespace shunt::runtime::sandbox {

// Any other would only pay for loading the library.
bool GainsFromShortcut(std::string_view executable) {
  constexpr std::array kPrograms{"du", "find", "git", "make"};
  const std::string_view name = BaseName(executable);
  return name.starts_with("python3") || std::ranges::count(kPrograms, name) > 0;
}

Expected<std::shared_ptr<Shortcut>> Shortcut::Make(UniqueFd& theirs) {
  theirs = UniqueFd(memfd_create("shortcut", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Could the process shrink it, the next look at the page would kill shunt.
  if (!theirs || ftruncate(theirs.get(), sizeof(ShortcutPage)) != 0 ||
      fcntl(theirs.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return Fail(errno);
  void* const page =
      mmap(nullptr, sizeof(ShortcutPage), PROT_READ | PROT_WRITE, MAP_SHARED, theirs.get(), 0);
  if (page == MAP_FAILED) return Fail(errno);
  return std::make_shared<Shortcut>(static_cast<ShortcutPage*>(page));
}

Shortcut::~Shortcut() { munmap(page_, sizeof(ShortcutPage)); }

bool Shortcut::Offer(pid_t thread) {
  if (WorkQueue::Workers() < 2) return false;
  if (offers_to_skip_ > 0) {
    --offers_to_skip_;
    return false;
  }
  page_->listened_to = thread;
  return true;
}

void Shortcut::Serve(pid_t thread, const Describe& describe) {
  using std::chrono::microseconds;
  constexpr microseconds kTimeToWake{150};
  constexpr microseconds kLongestPause{20};
  constexpr microseconds kLongestTurn{1000};
  constexpr int kLeastThatPay = 8;
  constexpr int kMostSkipped = 500;

  const Deadline start = Clock::now();
  int answered = 0;
  for (Deadline until = start + kTimeToWake; Clock::now() < until; RelaxCore()) {
    pid_t stage = page_->stage;
    if (stage != thread || !page_->stage.compare_exchange_strong(stage, ShortcutPage::kTaken))
      continue;
    Answer(describe);
    ++answered;
    until = std::min(Clock::now() + kLongestPause, start + kLongestTurn);
  }
  page_->listened_to = 0;
  penalty_ = answered >= kLeastThatPay ? 0 : std::min(2 * penalty_ + 1, kMostSkipped);
  offers_to_skip_ = penalty_;
}

Survey& Shortcut::TakeSurvey() {
  survey_charge_.Set(sizeof(Survey));
  return page_->survey;
}

void Shortcut::Answer(const Describe& describe) {
  // The process may change the page at any time, so only copies are looked at.
  std::string path(page_->path.data(), strnlen(page_->path.data(), page_->path.size()));
  const Expected<struct stat> status = describe(page_->directory, std::move(path), page_->flags);
  page_->error = status ? 0 : status.error().code;
  if (status) page_->status = *status;
  if (page_->stage.exchange(ShortcutPage::kAnswered) == ShortcutPage::kAwaited)
    syscall(SYS_futex, &page_->stage, FUTEX_WAKE, 1);
}

}  // namespace shunt::runtime::sandbox
