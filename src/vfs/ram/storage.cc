#include "vfs/ram/storage.h"

#include "base/tasks/budget.h"

namespace shunt {

StorageShare::StorageShare(std::shared_ptr<StorageAccount> account, std::size_t bytes)
    : account_(std::move(account)), bytes_(bytes) {
  account_->used_ += bytes;
}

void StorageShare::Take(std::size_t bytes) {
  if (bytes == 0) return;
  if (account_->used_.fetch_add(bytes) + bytes > account_->limit_) {
    account_->used_ -= bytes;
    ExceedLimit(Limit::kStorage);
  }
  bytes_ += bytes;
}

void StorageShare::Give(std::size_t bytes) {
  account_->used_ -= bytes;
  bytes_ -= bytes;
}

}  // namespace shunt
