#include "base/tasks/charge.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "base/tasks/task.h"

namespace shunt {
namespace {

// A session gets this many whatever the others hold.
constexpr std::size_t kAssuredDescriptors = 48;

constinit std::atomic<std::size_t> descriptors_of_all_sessions{0};

}  // namespace

std::size_t MostDescriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<std::size_t>(limit.rlim_cur / 2, kAssuredDescriptors, 32768);
}

bool HasSpareDescriptors() {
  constexpr std::size_t kMargin = 32;
  return descriptors_of_all_sessions + kMargin < MostDescriptors() / 4;
}

Charge::Charge(Charge&& other) noexcept
    : resource_(other.resource_),
      quota_(std::move(other.quota_)),
      amount_(std::exchange(other.amount_, 0)) {}

Charge& Charge::operator=(Charge other) noexcept {
  std::swap(resource_, other.resource_);
  std::swap(quota_, other.quota_);
  std::swap(amount_, other.amount_);
  return *this;
}

// `amount` wraps to subtract.
void Charge::Add(std::size_t amount) {
  switch (resource_) {
    case Resource::kOverhead: quota_->overhead += amount; break;
    case Resource::kCaches: quota_->caches += amount; break;
    case Resource::kDescriptors:
      quota_->descriptors += amount;
      descriptors_of_all_sessions += amount;
  }
}

bool Charge::IsOverLimit() const {
  if (resource_ == Resource::kOverhead) return !quota_->HasRoomForOverhead();
  if (resource_ == Resource::kCaches) return quota_->caches > quota_->limits.memory / 4;
  if (quota_->descriptors <= kAssuredDescriptors) return false;
  const std::size_t most = MostDescriptors();
  return quota_->descriptors > most || descriptors_of_all_sessions > most + most / 2;
}

bool Charge::TrySet(std::size_t amount) {
  if (amount == amount_) return true;
  if (quota_ == nullptr) {
    const Task* task = Task::Current();
    if (task == nullptr) return true;
    quota_ = task->budget().quota();
  }
  Add(amount - amount_);
  if (amount > amount_ && IsOverLimit()) {
    Add(amount_ - amount);
    return false;
  }
  amount_ = amount;
  return true;
}

void Charge::Set(std::size_t amount) {
  if (TrySet(amount)) return;
  ExceedLimit(resource_ == Resource::kDescriptors ? Limit::kDescriptors : Limit::kMemory);
}

}  // namespace shunt
