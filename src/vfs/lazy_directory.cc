#include "vfs/lazy_directory.h"

#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "base/tasks/budget.h"
#include "base/text/path.h"

namespace shunt {
namespace {

class LazyDirectory final : public BackendDirectory {
 public:
  LazyDirectory(std::shared_ptr<BackendDirectory> above, std::string path, Listed listed)
      : above_(std::move(above)), path_(std::move(path)), listed_(listed) {}

  // From the nearest directory that is open, as far as those between are known.
  std::shared_ptr<LazyDirectory> Inner(const std::shared_ptr<BackendDirectory>& self,
                                       std::string_view name, Listed listed) const {
    if (has_tried_ && entered_ != nullptr)
      return std::make_shared<LazyDirectory>(entered_, std::string(name), listed);
    return listed_ == Listed::kNo
               ? std::make_shared<LazyDirectory>(self, std::string(name), listed)
               : std::make_shared<LazyDirectory>(above_, JoinPath(path_, name), listed);
  }

  Expected<FileInfo> Stat(std::string_view name) override {
    return Entered() != nullptr ? entered_->Stat(name) : Fail(ENOENT);
  }
  Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) override {
    if (listed_ == Listed::kWithFew) return above_->OpenToRead(JoinPath(path_, name), mode);
    return Entered() != nullptr ? entered_->OpenToRead(name, mode) : Fail(ENOENT);
  }
  bool is_worth_sharing() const override { return above_->is_worth_sharing(); }
  bool can_set_attributes() const override { return above_->can_set_attributes(); }
  Expected<void> SetAttributes(std::string_view name, const Attributes& attributes) override {
    return Entered() != nullptr ? entered_->SetAttributes(name, attributes) : Fail(ENOENT);
  }
  std::unique_ptr<BackendDirectory> Enter(std::string_view name) override {
    return Entered() != nullptr ? entered_->Enter(name) : nullptr;
  }
  bool IsInPlace() override {
    return has_tried_ ? entered_ != nullptr && entered_->IsInPlace() : above_->IsInPlace();
  }

 private:
  BackendDirectory* Entered() {
    if (has_tried_) return entered_.get();
    CheckStack();
    const std::lock_guard lock(mutex_);
    if (!has_tried_) entered_ = above_->Enter(path_);
    has_tried_ = true;
    return entered_.get();
  }

  const std::shared_ptr<BackendDirectory> above_;
  const std::string path_;  // From there.
  const Listed listed_;
  std::mutex mutex_;
  std::atomic<bool> has_tried_{false};
  std::shared_ptr<BackendDirectory> entered_;  // It is set before that.
};

}  // namespace

std::shared_ptr<BackendDirectory> EnterLazily(const std::shared_ptr<BackendDirectory>& parent,
                                              std::string_view name, Listed listed) {
  if (const auto* const lazy = dynamic_cast<const LazyDirectory*>(parent.get()))
    return lazy->Inner(parent, name, listed);
  return std::make_shared<LazyDirectory>(parent, std::string(name), listed);
}

}  // namespace shunt
