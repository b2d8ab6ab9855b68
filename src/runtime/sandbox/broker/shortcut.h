#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/charge.h"
#include "runtime/sandbox/preloaded/shortcut_page.h"

namespace shunt::runtime::sandbox {

// Whether a program of the system is one that asks for many files' statuses.
bool GainsFromShortcut(std::string_view executable);

// The broker's end of one process's shortcut, which shortcut_page.h describes. One task uses it.
class Shortcut {
 public:
  using Describe = std::function<Expected<struct stat>(int directory, std::string path, int flags)>;

  // `theirs` is for the process to map.
  static Expected<std::shared_ptr<Shortcut>> Make(UniqueFd& theirs);
  explicit Shortcut(ShortcutPage* mapped) : page_(mapped) {}
  ~Shortcut();
  Shortcut(const Shortcut&) = delete;
  Shortcut& operator=(const Shortcut&) = delete;

  // Comes before the answer to a system call of that thread. False for a while after it has not
  // paid, as on a machine with no core to spare. If true, Serve() must follow.
  bool Offer(pid_t thread);
  // Answers until the thread pauses, or for a millisecond, so that no other call waits long.
  void Serve(pid_t thread, const Describe& describe);

  void NoteOpenedFile(std::uint64_t key, bool is_system) {
    (is_system ? page_->system_file : page_->workspace_file) = key;
  }
  // From then on, its room counts against the memory limit.
  Survey& TakeSurvey();

 private:
  void Answer(const Describe& describe);

  ShortcutPage* const page_;
  MemoryCharge survey_charge_;
  int offers_to_skip_ = 0;
  int penalty_ = 0;
};

}  // namespace shunt::runtime::sandbox
