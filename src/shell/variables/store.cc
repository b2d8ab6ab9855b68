#include "shell/variables/store.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "shell/variables/specials.h"

namespace shunt::shell {
namespace {

uint64_t FilterBit(const syntax::Name& name) { return uint64_t{1} << (name.hash % 64); }

// Adds a copy of `text` to `list`, if there is room for all that `bytes` has counted.
void Collect(std::vector<std::string>& list, std::string_view text, size_t& bytes) {
  constexpr size_t kNegligible = 64 << 10;
  bytes += sizeof(std::string) + text.size();
  if (bytes > kNegligible) {
    RequireMemory(bytes);
    CheckBudget();
  }
  list.emplace_back(text);
}

}  // namespace

std::optional<std::string_view> Variable::Scalar() const {
  if (!is_set) return std::nullopt;
  if (!Has(kAnyArray)) return text.view();
  const std::string* first = Has(kIndexed) ? indexed->Find(0) : associative->Find("0");
  if (first == nullptr) return std::nullopt;
  return *first;
}

void Variable::Clear() {
  is_set = false;
  text = {};
  indexed = {};
  associative = {};
}

void Variable::MakeArray(Attribute kind) {
  if (Has(kAnyArray)) return;
  if (is_set && kind == kIndexed) indexed.Write().Set(0, std::string(text.view()));
  if (is_set && kind == kAssociative) associative.Write().Set("0", std::string(text.view()));
  text = {};
  attributes |= kind;
}

size_t Variable::Count() const {
  if (Has(kIndexed)) return indexed->size();
  if (Has(kAssociative)) return associative->size();
  return is_set ? 1 : 0;
}

std::vector<std::string> Variable::Keys() const {
  std::vector<std::string> keys;
  keys.reserve(Count());
  size_t bytes = 0;
  if (Has(kIndexed)) {
    for (const auto& element : indexed->elements()) {
      Collect(keys, std::to_string(element.index), bytes);
    }
  } else if (Has(kAssociative)) {
    for (const auto* element : associative->Elements()) Collect(keys, element->key, bytes);
  } else if (is_set) {
    keys.emplace_back("0");
  }
  return keys;
}

std::vector<std::string> Variable::Values() const {
  std::vector<std::string> values;
  values.reserve(Count());
  size_t bytes = 0;
  if (Has(kIndexed)) {
    for (const auto& element : indexed->elements()) Collect(values, element.value, bytes);
  } else if (Has(kAssociative)) {
    for (const auto* element : associative->Elements()) Collect(values, element->value, bytes);
  } else if (is_set) {
    Collect(values, text.view(), bytes);
  }
  return values;
}

// The slot that holds `name`, or the empty one where it would go.
size_t VariableTable::SlotOf(const syntax::Name& name) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = name.hash & mask;
  while (slots_[slot] != 0 && !IsCalled(variables_[slots_[slot] - 1], name)) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

Variable& VariableTable::Add(const syntax::Name& name) {
  Variable variable{.name = std::string(name.text), .hash = name.hash};
  variables_.push_back(std::move(variable));
  if (2 * variables_.size() <= slots_.size()) {
    slots_[SlotOf(variables_.back().name)] = static_cast<uint32_t>(variables_.size());
  } else if (variables_.size() > kMostWithoutIndex) {
    Reindex();
  }
  return variables_.back();
}

void VariableTable::Reindex() {
  slots_.assign(std::bit_ceil(4 * variables_.size()), 0);
  uint32_t entry = 0;
  for (const Variable& variable : variables_) slots_[SlotOf(variable.name)] = ++entry;
}

void VariableTable::Remove(const syntax::Name& name) {
  Variable* variable = Find(name);
  if (variable == nullptr) return;
  name_bytes_ -= std::min(name_bytes_, name.text.size());
  if (!slots_.empty()) {
    // What follows in the same run of slots is placed again, so that the gap hides nothing.
    const size_t mask = slots_.size() - 1;
    size_t slot = SlotOf(name);
    const uint32_t freed = std::exchange(slots_[slot], 0);
    for (slot = (slot + 1) & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
      const uint32_t entry = std::exchange(slots_[slot], 0);
      slots_[SlotOf(variables_[entry - 1].name)] = entry;
    }
    if (variable != &variables_.back()) slots_[SlotOf(variables_.back().name)] = freed;
  }
  std::swap(*variable, variables_.back());
  variables_.pop_back();
}

void VariableTable::ChargeFor(const syntax::Name& name) {
  // A few locals are bounded by the depth limit, and skip the session's shared counter.
  constexpr size_t kNegligible = 4096;
  const size_t bytes = (variables_.size() + 1) * (sizeof(Variable) + Text::kLongestUnshared) +
                       name_bytes_ + name.text.size();
  if (bytes > kNegligible) charge_.Set(bytes);
  name_bytes_ += name.text.size();
}

void Variables::PushScope(ScopeKind kind) { scopes_.push_back({.kind = kind}); }

void Variables::PopScope() {
  if (environment.has_value()) {
    for (const Variable& variable : scopes_.back().table->all()) {
      if (variable.Has(kExported | kWatched)) environment.reset();
    }
  }
  scopes_.pop_back();
}

void Variables::SaveOptions(const Options& options) {
  auto& saved = scopes_[FunctionLevel() - 1].saved_options;
  if (saved == nullptr) saved = std::make_shared<const Options>(options);
}

Variables::Level Variables::FunctionLevel() const {
  Level level = innermost();
  while (IsTemporary(level)) --level;
  return level;
}

Variables::Found Variables::FindInScopes(const syntax::Name& name, Level from) const {
  const uint64_t bit = FilterBit(name);
  for (Level level = std::min(from, innermost()); level != kGlobal; --level) {
    const Scope& scope = scopes_[level - 1];
    if ((scope.filter & bit) == 0) continue;
    if (const Variable* variable = scope.table->Find(name)) return {variable, level};
  }
  return {FindGlobal(name)};
}

const Variable* Variables::FindDefault(const syntax::Name& name) {
  return DefaultVariables().Find(name);
}

Variable& Variables::Modify(const syntax::Name& name, Level level) {
  VariableTable& table = (level == kGlobal ? globals_ : scopes_[level - 1].table).Write();
  Variable* variable = table.Find(name);
  if (variable == nullptr) {
    table.ChargeFor(name);
    const Variable* initial = level == kGlobal ? DefaultVariables().Find(name) : nullptr;
    if (level != kGlobal) scopes_[level - 1].filter |= FilterBit(name);
    variable = &table.Add(name);
    if (initial != nullptr) *variable = *initial;
    if (IsWatched(variable->name)) variable->attributes |= kWatched;
  }
  variable->attributes &= ~kRemoved;
  return NoteChange(*variable);
}

void Variables::Remove(const syntax::Name& name, Level level) {
  Variable& variable = Modify(name, level);
  if (level != kGlobal) return scopes_[level - 1].table.Write().Remove(name);
  if (DefaultVariables().Find(name) == nullptr) return globals_.Write().Remove(name);
  variable.Clear();
  variable.special = nullptr;
  variable.attributes = (variable.attributes & kWatched) | kRemoved;
}

const VariableTable& Variables::TableAt(Level level) const {
  return level == kGlobal ? *globals_ : *scopes_[level - 1].table;
}

std::vector<std::string> Variables::Names() const {
  std::vector<std::string> names;
  const auto add_visible = [&](const VariableTable& table) {
    for (const Variable& variable : table.all()) {
      CheckBudget();
      if (Find(variable.name).variable == &variable) names.push_back(variable.name);
    }
  };
  add_visible(DefaultVariables());
  for (Level level = kGlobal; level <= innermost(); ++level) add_visible(TableAt(level));
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Variables::NamesIn(Level level) const {
  std::vector<std::string> names;
  for (const Variable& variable : TableAt(level).all()) names.push_back(variable.name);
  std::ranges::sort(names);
  return names;
}

}  // namespace shunt::shell
