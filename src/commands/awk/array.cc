#include "commands/awk/array.h"

#include <algorithm>
#include <bit>

#include "base/text/text.h"
#include "commands/awk/array_order.h"

namespace shunt::commands::awk {
namespace {

std::uint64_t Mix(std::uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15;
  return bits ^ (bits >> 32);
}

bool Matches(const Value& stored, const Key& key) {
  if (stored.is_number()) return key.is_integer && stored.number() == key.number;
  return !key.is_integer && stored.text() == key.text;
}

}  // namespace

std::uint32_t Key::Hash() const {
  if (is_integer) return static_cast<std::uint32_t>(Mix(number));
  std::string_view rest = text;
  std::uint64_t hash = rest.size();
  std::uint64_t word = 0;
  for (; rest.size() >= sizeof word; rest.remove_prefix(sizeof word)) {
    std::memcpy(&word, rest.data(), sizeof word);
    hash = Mix(hash ^ word);
  }
  if (text.size() >= sizeof word) {
    std::memcpy(&word, text.end() - sizeof word, sizeof word);
  } else {
    for (const char byte : rest) word = word << 8 | static_cast<unsigned char>(byte);
  }
  return static_cast<std::uint32_t>(Mix(Mix(hash + word)));
}

Key Key::Parse(std::string_view text) {
  const bool padded = text.starts_with("-0") || (text.size() > 1 && text.front() == '0');
  const std::optional<std::int32_t> number = ParseInteger<std::int32_t>(text);
  return number && !padded ? Of(*number) : Key{text};
}

std::uint32_t* Array::FindLink(const Key& key, std::uint32_t hash) {
  if (buckets_.empty()) return nullptr;
  std::uint32_t* link = &buckets_[hash & (buckets_.size() - 1)];
  for (; *link != kEnd; link = &entries_[*link].next) {
    const Entry& entry = entries_[*link];
    if (entry.hash == hash && Matches(entry.key, key)) return link;
  }
  return nullptr;
}

Value* Array::FindInTable(const Key& key) {
  const std::uint32_t* const link = FindLink(key, key.Hash());
  return link != nullptr ? &entries_[*link].value : nullptr;
}

Value& Array::FindOrAdd(const Key& key) {
  if (key.is_integer && entries_.empty()) {
    if (run_.empty()) run_start_ = key.number == 0 ? 0 : 1;
    if (key.number == run_start_ + std::ssize(run_)) return run_.emplace_back();
  }
  const std::uint32_t hash = key.Hash();
  if (const std::uint32_t* const link = FindLink(key, hash)) return entries_[*link].value;
  if (2 * entries_.size() >= buckets_.size()) Rehash();
  std::uint32_t& bucket = buckets_[hash & (buckets_.size() - 1)];
  entries_.push_back(
      {key.is_integer ? Value(key.number) : Value(heap(), key.text), {}, hash, bucket});
  bucket = static_cast<std::uint32_t>(entries_.size() - 1);
  return entries_.back().value;
}

void Array::Rehash() {
  // A few removed entries stay, since they still have a say in the order of the others.
  if (removed_ > 64) {
    std::erase_if(entries_, [](const Entry& entry) { return entry.next == kRemoved; });
    removed_ = 0;
  }
  buckets_.assign(std::bit_ceil(std::max<std::size_t>(3 * entries_.size(), 16)), kEnd);
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    if (entry.next == kRemoved) continue;
    entry.next = std::exchange(buckets_[entry.hash & (buckets_.size() - 1)], index);
  }
}

void Array::MoveRunToTable() {
  Vector<Entry> entries(heap());
  entries.reserve(run_.size() + entries_.size());
  auto number = static_cast<std::int32_t>(run_start_);
  for (Value& value : run_) {
    entries.push_back({Value(number), std::move(value), Key::Of(number).Hash(), kEnd});
    ++number;
  }
  std::ranges::move(entries_, std::back_inserter(entries));
  entries_.swap(entries);
  run_.clear();
  Rehash();
}

void Array::Remove(const Key& key) {
  const Value* const in_run = FindInRun(key);
  if (in_run != nullptr && in_run == &run_.back() && entries_.empty()) return run_.pop_back();
  if (in_run != nullptr) MoveRunToTable();
  std::uint32_t* const link = FindLink(key, key.Hash());
  if (link == nullptr) return;
  Entry& entry = entries_[*link];
  *link = std::exchange(entry.next, kRemoved);
  entry.value.Reset();
  ++removed_;
  if (size() == 0) Clear();
}

void Array::Clear() { MakeList(0); }

Vector<Value>& Array::MakeList(std::size_t count) {
  entries_.clear();
  buckets_.clear();
  removed_ = 0;
  run_start_ = 1;
  run_.resize(count);
  return run_;
}

Vector<Value> Array::Keys() const {
  Vector<Value> inserted(heap());
  inserted.reserve(run_.size() + entries_.size());
  for (std::int64_t index = 0; index < std::ssize(run_); ++index) {
    inserted.emplace_back(static_cast<double>(run_start_ + index));
  }
  if (entries_.empty()) return inserted;
  for (const Entry& entry : entries_) inserted.push_back(entry.key);

  const bool has_only_strings = !inserted.front().is_number();
  Vector<Value> keys(heap());
  keys.reserve(size());
  for (const std::uint32_t index : VisitingOrder(heap(), inserted)) {
    const bool removed = index >= run_.size() && entries_[index - run_.size()].next == kRemoved;
    if (removed) continue;
    Value& key = keys.emplace_back(std::move(inserted[index]));
    if (has_only_strings && key.is_number())
      key.SetText(heap(), std::to_string(static_cast<std::int32_t>(key.number())));
  }
  return keys;
}

}  // namespace shunt::commands::awk
