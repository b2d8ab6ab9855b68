// The builtins that look into arrays and objects.

#include <cmath>

#include "base/text/unicode.h"
#include "commands/jq/engine/builtins.h"

namespace shunt::commands::jq {
namespace {

Json Length(Pool& /*pool*/, Json value, Json /*none*/) {
  if (value.is_null()) return Json::Count(0);
  if (value.is_array()) return Json::Count(value.items().size());
  if (value.is_object()) return Json::Count(value.members().size());
  if (value.is_string()) return Json::Count(CountRunes(value.text()));
  if (!value.is_literal()) return Json::Number(std::abs(value.number()));
  return Json::Literal(value.literal().substr(value.literal().starts_with('-') ? 1 : 0));
}

// The numbers from `start`, and below `end`.
Json Range(Pool& pool, Json start, Json end) {
  const std::int64_t first = start.integer();
  const std::int64_t count = std::max<std::int64_t>(end.integer() - first, 0);
  Values numbers(pool, count);
  // The first keeps its digits.
  for (std::int64_t at = 0; at < count; ++at)
    numbers.Add(at == 0 ? start : Json::Number(static_cast<double>(first + at)));
  return Json::Array(numbers.items());
}

template <bool kIsSorted>
Json Keys(Pool& pool, Json value, Json /*none*/) {
  if (value.is_array()) return Range(pool, Json::Count(0), Json::Count(value.items().size()));
  Values keys(pool, value.members().size());
  for (const Member& member : kIsSorted ? SortedMembers(pool, value) : value.members())
    keys.Add(Json::String(member.key));
  return Json::Array(keys.items());
}

Json Has(Pool& /*pool*/, Json value, Json key) {
  if (value.is_object()) return Json::Bool(value.Find(key.text()) != nullptr);
  const std::int64_t size = std::ssize(value.items());
  return Json::Bool(key.integer() >= 0 && key.integer() < size);
}

bool Holds(Json whole, Json part) {
  if (whole.kind() != part.kind()) return false;
  if (whole.is_string()) return FindText(whole.text(), part.text()) != std::string_view::npos;
  if (!whole.is_container()) return whole == part;
  if (whole.is_object()) {
    return std::ranges::all_of(part.members(), [&](const Member& member) {
      const Json* const own = whole.Find(member.key);
      return own != nullptr && Holds(*own, member.value);
    });
  }
  return std::ranges::all_of(part.items(), [&](Json wanted) {
    CheckBudget();
    return std::ranges::any_of(whole.items(), [&](Json own) { return Holds(own, wanted); });
  });
}

Json Contains(Pool& /*pool*/, Json whole, Json part) {
  Require(whole.kind() == part.kind());
  return Json::Bool(Holds(whole, part));
}

Json FirstIndex(Pool& /*pool*/, Json array, Json item) {
  Require(!item.is_array());
  const std::span<const Json> items = array.items();
  const auto found = std::ranges::find(items, item);
  return found != items.end() ? Json::Count(found - items.begin()) : Json();
}

Json AddAll(Pool& pool, Json value, Json /*none*/) { return Sum(pool, value.Elements(pool)); }

Json Reverse(Pool& pool, Json array, Json /*none*/) {
  Values items(pool);
  items.Append(array.items());
  std::ranges::reverse(items.items());
  return Json::Array(items.items());
}

void AddFlat(Values& flat, std::span<const Json> items) {
  CheckBudget();
  for (const Json& item : items) item.is_array() ? AddFlat(flat, item.items()) : flat.Add(item);
}

Json Flatten(Pool& pool, Json value, Json /*none*/) {
  Values flat(pool);
  AddFlat(flat, value.Elements(pool));
  return Json::Array(flat.items());
}

Json ToEntries(Pool& pool, Json object, Json /*none*/) {
  Values entries(pool, object.members().size());
  for (const auto& [key, value] : object.members()) {
    entries.Add(Json::Object(
        pool, std::array{Json::String("key"), Json::String(key), Json::String("value"), value}));
  }
  return Json::Array(entries.items());
}

Json FromEntries(Pool& pool, Json entries, Json /*none*/) {
  Values pairs(pool);
  for (const Json& entry : entries.items()) {
    for (const std::string_view name : {"key", "value"}) {
      const Json* const part = entry.Find(name);
      Require(part != nullptr);
      pairs.Add(*part);
    }
  }
  return Json::Object(pool, pairs.items());
}

Json GetPath(Pool& /*pool*/, Json value, Json path) {
  for (const Json& key : path.items()) {
    const std::optional<Json> inner = Index(value, key);
    Require(inner.has_value());
    value = *inner;
  }
  return value;
}

// Calls `visit` with each value inside `value`, parents first, while `path` leads to it.
template <typename Visit>
void Descend(Json value, Values& path, const Visit& visit) {
  const auto enter = [&](Json key, Json inner) {
    path.Add(key);
    visit(inner);
    Descend(inner, path, visit);
    path.Truncate(path.size() - 1);
  };
  if (value.is_object()) {
    for (const auto& [key, inner] : value.members()) enter(Json::String(key), inner);
  } else if (value.is_array()) {
    for (const Json& item : value.items()) enter(Json::Count(&item - value.items().data()), item);
  }
}

Json Descendants(Pool& pool, Json value, Json /*none*/) {
  Values all(pool);
  Values path(pool);
  all.Add(value);
  Descend(value, path, [&](Json inner) { all.Add(inner); });
  return Json::Array(all.items());
}

Json Paths(Pool& pool, Json value, Json /*none*/) {
  Values all(pool);
  Values path(pool);
  Descend(value, path, [&](Json /*inner*/) {
    Values copy(pool, path.size());
    copy.Append(path.items());
    all.Add(Json::Array(copy.items()));
  });
  return Json::Array(all.items());
}

// `bounds` is an object with a start and an end.
Json Slice(Json whole, Json bounds) {
  const std::int64_t size = whole.is_array() ? std::ssize(whole.items()) : CountRunes(whole.text());
  const auto bound = [&](std::string_view name, std::int64_t otherwise) {
    const Json* const given = bounds.Find(name);
    Require(given != nullptr);
    const std::int64_t at = given->is_null() ? otherwise : given->integer();
    return std::clamp<std::int64_t>(at < 0 ? at + size : at, 0, size);
  };
  const std::int64_t start = bound("start", 0);
  const std::int64_t count = std::max<std::int64_t>(bound("end", size) - start, 0);
  if (whole.is_array()) return Json::Array(whole.items().subspan(start, count));
  const std::string_view rest = whole.text().substr(RuneOffset(whole.text(), start));
  return Json::String(rest.substr(0, RuneOffset(rest, count)));
}

constexpr NamedFunction kContainerFunctions[] = {
    {"length/0", Length},
    {"keys/0", Keys<true>},
    {"keys_unsorted/0", Keys<false>},
    {"has/1", Has},
    {"contains/1", Contains},
    {"index/1", FirstIndex},
    {"add/0", AddAll},
    {"reverse/0", Reverse},
    {"flatten/0", Flatten},
    {"to_entries/0", ToEntries},
    {"from_entries/0", FromEntries},
    {"getpath/1", GetPath},
    {"_range/2", Range},
    {"_descendants/0", Descendants},
    {"_paths/0", Paths},
};

}  // namespace

std::span<const NamedFunction> ContainerFunctions() { return kContainerFunctions; }

std::optional<Json> Index(Json container, Json key) {
  if (key.is_string() && container.is_object()) {
    const Json* const found = container.Find(key.text());
    return found != nullptr ? *found : Json();
  }
  Require(key.is_string() || key.is_number() || key.is_object());
  if (container.is_null()) return Json();
  if (key.is_object()) return Slice(container, key);
  if (key.is_string() || !container.is_array()) return std::nullopt;
  const std::span<const Json> items = container.items();
  std::int64_t at = key.integer();
  if (at < 0) at += std::ssize(items);
  return at >= 0 && at < std::ssize(items) ? items[at] : Json();
}

}  // namespace shunt::commands::jq
