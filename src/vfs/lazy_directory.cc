#include "vfs/lazy_directory.h"

#include <mutex>
#include <utility>

#include "base/tasks/budget.h"
#include "base/text/path.h"

namespace shunt {
namespace {

// One more step in each of so many paths costs as much as entering.
constexpr std::size_t kMostOpensFromAbove = 16;

class LazyDirectory final : public BackendDirectory {
 public:
  LazyDirectory(std::shared_ptr<BackendDirectory> parent, std::string name, IsChecked is_checked)
      : is_worth_sharing_(parent->is_worth_sharing()),
        can_set_attributes_(parent->can_set_attributes()),
        name_(std::move(name)),
        parent_(std::move(parent)),
        opens_left_(is_checked == IsChecked::kYes ? kMostOpensFromAbove : 0) {}

  Expected<FileInfo> Stat(std::string_view name) override {
    return Entered() != nullptr ? entered_->Stat(name) : Fail(ENOENT);
  }
  Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) override {
    std::unique_lock lock(mutex_);
    if (const std::shared_ptr parent = opens_left_ > 0 ? parent_ : nullptr) {
      --opens_left_;
      lock.unlock();
      CheckStack();
      return parent->OpenToRead(JoinPath(name_, name), mode);
    }
    lock.unlock();
    return Entered() != nullptr ? entered_->OpenToRead(name, mode) : Fail(ENOENT);
  }
  bool is_worth_sharing() const override { return is_worth_sharing_; }
  bool can_set_attributes() const override { return can_set_attributes_; }
  Expected<void> SetAttributes(std::string_view name, const Attributes& attributes) override {
    return Entered() != nullptr ? entered_->SetAttributes(name, attributes) : Fail(ENOENT);
  }
  std::unique_ptr<BackendDirectory> Enter(std::string_view name) override {
    return Entered() != nullptr ? entered_->Enter(name) : nullptr;
  }
  bool IsInPlace() override {
    const std::lock_guard lock(mutex_);
    return parent_ != nullptr ? parent_->IsInPlace() : entered_ != nullptr && entered_->IsInPlace();
  }

 private:
  BackendDirectory* Entered() {
    const std::lock_guard lock(mutex_);
    if (parent_ != nullptr) {
      CheckStack();
      entered_ = parent_->Enter(name_);
      parent_.reset();
    }
    return entered_.get();
  }

  const bool is_worth_sharing_;
  const bool can_set_attributes_;
  const std::string name_;
  std::mutex mutex_;
  std::shared_ptr<BackendDirectory> parent_;  // Until it is entered.
  std::unique_ptr<BackendDirectory> entered_;
  std::size_t opens_left_;
};

}  // namespace

std::shared_ptr<BackendDirectory> EnterLazily(std::shared_ptr<BackendDirectory> parent,
                                              std::string name, IsChecked is_checked) {
  return std::make_shared<LazyDirectory>(std::move(parent), std::move(name), is_checked);
}

}  // namespace shunt
