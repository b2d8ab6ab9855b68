#include "shell/variables/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/sole_owner.h"
#include "base/text/copy.h"
#include "base/text/short_names.h"
#include "base/text/unicode.h"

namespace shunt::shell {
namespace {

constexpr size_t kFirstBuckets = 1024;
// What a deque allocates for its first element.
constexpr size_t kDequeOverhead = 576;

// FNV-1 over signed characters.
uint32_t HashKey(std::string_view key) {
  uint32_t hash = 2166136261U;
  for (const char c : key) {
    hash = (hash * 16777619U) ^ static_cast<uint32_t>(static_cast<signed char>(c));
  }
  return hash;
}

void Update(std::string& stored, std::string& value, bool append, MemoryCharge& charge) {
  if (append) {
    charge.Add(value.size());
    stored += value;
  } else {
    charge.Set(charge.bytes() - stored.size() + value.size());
    stored.swap(value);  // Assigning a short value would keep a long buffer.
  }
}

}  // namespace

bool Text::IsAscii() const {
  return shared_ != nullptr ? shared_->is_ascii : shunt::IsAscii(short_);
}

void Text::SetNumber(int64_t number) {
  // A counter mostly changes only its last digit.
  if (number > 0 && number - 1 == number_ && !short_.empty() && short_.back() != '9') {
    ++short_.back();
    number_ = number;
    return;
  }
  const fmt::format_int digits(number);
  if (short_.size() != digits.size()) short_.resize(digits.size());
  CopyShort(short_.data(), {digits.data(), digits.size()});
  shared_.reset();
  number_ = number;
}

void Text::Replace(std::string_view text) {
  if (text.size() > kLongestUnshared) {
    RequireMemory(text.size());
    return Adopt(std::string(text));
  }
  short_.assign(text);
  number_ = kNoNumber;
  shared_.reset();
}

void Text::Adopt(std::string text) {
  if (text.size() <= kLongestUnshared) return Set(text);
  if (text.capacity() / 2 > text.size()) text.shrink_to_fit();
  MemoryCharge charge(text.size());
  const bool is_ascii = shunt::IsAscii(text);
  shared_ = std::make_shared<Shared>(std::move(text), std::move(charge), is_ascii);
  short_.clear();
  number_ = kNoNumber;
}

void Text::Append(std::string_view text) {
  const size_t size = view().size() + text.size();
  if (size <= kLongestUnshared) {
    short_ += text;
    number_ = kNoNumber;
  } else if (IsSoleOwner(shared_)) {
    shared_->charge.Set(size);
    shared_->is_ascii = shared_->is_ascii && shunt::IsAscii(text);
    shared_->text += text;
  } else {
    RequireMemory(size);
    std::string joined;
    joined.reserve(size);
    Adopt(std::move(joined.append(view()).append(text)));
  }
}

size_t IndexedArray::LowerBound(int64_t index) const {
  if (index > last_index()) return size();
  if (elements_.empty() || index <= elements_.front().index) return 0;
  const auto guess = static_cast<size_t>(index - elements_.front().index);
  if (guess < size() && elements_[guess].index == index) return guess;
  return std::ranges::lower_bound(elements_, index, {}, &Element::index) - elements_.begin();
}

const std::string* IndexedArray::Find(int64_t index) const {
  const size_t position = LowerBound(index);
  if (position == size()) return nullptr;
  const Element& element = elements_[position];
  return element.index == index ? &element.value : nullptr;
}

void IndexedArray::Set(int64_t index, std::string value, bool append) {
  const size_t position = LowerBound(index);
  if (position < size() && elements_[position].index == index) {
    return Update(elements_[position].value, value, append, charge_);
  }
  charge_.Set(std::max(charge_.bytes(), kDequeOverhead) + sizeof(Element) + value.size());
  if (position == size()) {
    elements_.push_back({index, std::move(value)});
  } else {
    elements_.insert(elements_.begin() + static_cast<ptrdiff_t>(position),
                     {index, std::move(value)});
  }
}

void IndexedArray::Remove(int64_t index) {
  const std::string* value = Find(index);
  if (value == nullptr) return;
  charge_.Subtract(sizeof(Element) + value->size());
  elements_.erase(elements_.begin() + static_cast<ptrdiff_t>(LowerBound(index)));
}

std::vector<const AssociativeArray::Element*> AssociativeArray::Elements() const {
  std::vector<const Element*> ordered;
  ordered.reserve(size());
  for (uint32_t position : buckets_) {
    for (; position != kEnd; position = elements_[position].next) {
      ordered.push_back(&elements_[position]);
    }
  }
  return ordered;
}

uint32_t AssociativeArray::Position(std::string_view key, uint32_t hash) const {
  if (buckets_.empty()) return kEnd;
  uint32_t position = buckets_[hash & (buckets_.size() - 1)];
  while (position != kEnd &&
         (elements_[position].hash != hash || !IsSameShort(elements_[position].key, key))) {
    position = elements_[position].next;
  }
  return position;
}

const std::string* AssociativeArray::Find(std::string_view key) const {
  const uint32_t position = Position(key, HashKey(key));
  return position == kEnd ? nullptr : &elements_[position].value;
}

void AssociativeArray::Set(std::string_view key, std::string value, bool append) {
  const uint32_t hash = HashKey(key);
  if (const uint32_t position = Position(key, hash); position != kEnd) {
    return Update(elements_[position].value, value, append, charge_);
  }
  if (size() >= 2 * buckets_.size()) Grow();
  charge_.Add(sizeof(Element) + key.size() + value.size());
  elements_.push_back({std::string(key), std::move(value), hash});
  Link(static_cast<uint32_t>(size() - 1));
}

void AssociativeArray::Remove(std::string_view key) {
  const uint32_t position = Position(key, HashKey(key));
  if (position == kEnd) return;
  charge_.Subtract(sizeof(Element) + key.size() + elements_[position].value.size());
  LinkTo(position) = elements_[position].next;
  if (const auto last = static_cast<uint32_t>(size() - 1); position != last) {
    LinkTo(last) = position;
    std::swap(elements_[position], elements_[last]);
  }
  elements_.pop_back();
}

uint32_t& AssociativeArray::LinkTo(uint32_t position) {
  uint32_t* link = &buckets_[elements_[position].hash & (buckets_.size() - 1)];
  while (*link != position) link = &elements_[*link].next;
  return *link;
}

void AssociativeArray::Link(uint32_t position) {
  Element& element = elements_[position];
  element.next = std::exchange(buckets_[element.hash & (buckets_.size() - 1)], position);
}

void AssociativeArray::Grow() {
  const size_t count = std::max(kFirstBuckets, 4 * buckets_.size());
  charge_.Add((count - buckets_.size()) * sizeof(uint32_t));
  const std::vector<const Element*> ordered = Elements();
  buckets_.assign(count, kEnd);
  for (const Element* element : ordered) Link(static_cast<uint32_t>(element - elements_.data()));
}

}  // namespace shunt::shell
