#include "syntax/arena.h"

#include <algorithm>
#include <utility>

#include "base/tasks/budget.h"

namespace shunt::syntax {
namespace {

// Small at first, because one function definition keeps its line's arena for the whole session.
constexpr size_t kFirstBlock = 1000;
constexpr size_t kLargestStep = 1 << 20;

}  // namespace

Arena::~Arena() {
  while (last_ != nullptr) ::operator delete(std::exchange(last_, last_->previous));
}

void Arena::Grow(size_t size) {
  const size_t capacity = std::max(size, std::clamp(bytes_, kFirstBlock, kLargestStep));
  RequireMemory(bytes_ + capacity);
  last_ = new (::operator new(sizeof(Block) + capacity)) Block{last_};
  next_ = reinterpret_cast<char*>(last_ + 1);
  left_ = capacity;
  bytes_ += capacity;
}

}  // namespace shunt::syntax
