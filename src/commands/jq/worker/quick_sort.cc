// libjq's sort takes its keys apart anew at each comparison. The linker sends its calls here, where
// keys of scalars are taken apart once. Any others go to libjq.

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "commands/jq/worker/value.h"

namespace shunt::commands::jq {

jv RealSort(jv, jv) __asm__("__real_jv_sort");
jv RealGroup(jv, jv) __asm__("__real_jv_group");
jv RealUnique(jv, jv) __asm__("__real_jv_unique");
jv SortForLibjq(jv, jv) __asm__("__wrap_jv_sort");
jv GroupForLibjq(jv, jv) __asm__("__wrap_jv_group");
jv UniqueForLibjq(jv, jv) __asm__("__wrap_jv_unique");

namespace {

struct Scalar {
  // None for a container, and for NaN, which is less than itself.
  static std::optional<Scalar> Of(const Value& value) {
    const jv_kind kind = value.kind();
    if (kind == JV_KIND_ARRAY || kind == JV_KIND_OBJECT) return std::nullopt;
    if (kind == JV_KIND_NUMBER) {
      const double number = value.number();
      if (std::isnan(number)) return std::nullopt;
      const auto bits = std::bit_cast<std::uint64_t>(number == 0 ? 0.0 : number);
      return Scalar{kind, number < 0 ? ~bits : bits | std::uint64_t{1} << 63};
    }
    if (kind != JV_KIND_STRING) return Scalar{kind};
    const std::string_view text = value.text();
    std::uint64_t start = 0;
    std::memcpy(&start, text.data(), std::min(text.size(), sizeof start));
    return Scalar{kind, std::byteswap(start), text};
  }

  std::strong_ordering operator<=>(const Scalar& other) const {
    if (kind != other.kind) return kind <=> other.kind;
    if (rank != other.rank) return rank <=> other.rank;
    if (std::max(text.size(), other.text.size()) <= sizeof rank)
      return text.size() <=> other.text.size();
    return text <=> other.text;
  }
  bool operator==(const Scalar& other) const { return (*this <=> other) == 0; }

  jv_kind kind;
  std::uint64_t rank = 0;  // In the order of numbers, or of the first bytes of strings.
  std::string_view text;
};

// The order of an array's elements by their keys. Those are scalars, or arrays of equally many.
class Order {
 public:
  explicit Order(jv keys) : keys_(keys), size_(jv_array_length(jv_copy(keys))) {}

  // False if it is left to libjq.
  bool Find() {
    constexpr int kLeastSorted = 16;
    if (size_ < kLeastSorted) return false;
    const Value first = KeyAt(0);
    if (first.kind() == JV_KIND_ARRAY) width_ = jv_array_length(first.Copy());
    places_.reserve(size_);
    for (int index = 0; index < size_; ++index) {
      if (!Add(index)) return false;
    }
    std::ranges::stable_sort(places_, [this](const Place& left, const Place& right) {
      return Compare(left, right) < 0;
    });
    return !has_numbers_ || AreTiesExact();
  }

  // Calls `use` with each element of `values` in order, and whether its key is a new one.
  template <typename Use>
  void ForEach(jv values, Use use) const {
    for (std::size_t at = 0; at < places_.size(); ++at)
      use(Value(jv_array_get(jv_copy(values), places_[at].index)), !IsTie(at));
  }

 private:
  struct Place {
    Scalar first;
    int index;
  };

  Value KeyAt(int index) const { return Value(jv_array_get(jv_copy(keys_), index)); }

  bool Add(int index) {
    const Value key = KeyAt(index);
    if (!width_) return AddScalar(key, index, /*is_first=*/true);
    if (key.kind() != JV_KIND_ARRAY || *width_ == 0 || jv_array_length(key.Copy()) != *width_)
      return false;
    for (int part = 0; part < *width_; ++part) {
      if (!AddScalar(Value(jv_array_get(key.Copy(), part)), index, part == 0)) return false;
    }
    return true;
  }

  bool AddScalar(const Value& value, int index, bool is_first) {
    const std::optional<Scalar> scalar = Scalar::Of(value);
    if (!scalar) return false;
    has_numbers_ |= scalar->kind == JV_KIND_NUMBER;
    if (is_first) {
      places_.push_back({*scalar, index});
    } else {
      later_parts_.push_back(*scalar);
    }
    return true;
  }

  std::span<const Scalar> LaterPartsOf(const Place& place) const {
    const auto count = static_cast<std::size_t>(width_.value_or(1) - 1);
    return std::span(later_parts_).subspan(place.index * count, count);
  }

  std::strong_ordering Compare(const Place& left, const Place& right) const {
    const std::strong_ordering order = left.first <=> right.first;
    if (order != 0 || later_parts_.empty()) return order;
    const std::span<const Scalar> lefts = LaterPartsOf(left);
    const std::span<const Scalar> rights = LaterPartsOf(right);
    return std::lexicographical_compare_three_way(lefts.begin(), lefts.end(), rights.begin(),
                                                  rights.end());
  }

  bool IsTie(std::size_t at) const { return at > 0 && Compare(places_[at - 1], places_[at]) == 0; }

  // Two numbers may differ in more digits than a double has.
  bool AreTiesExact() const {
    for (std::size_t at = 1; at < places_.size(); ++at) {
      const Place& before = places_[at - 1];
      if (before.first != places_[at].first) continue;
      const int order = jv_cmp(KeyAt(before.index).Take(), KeyAt(places_[at].index).Take());
      if (IsTie(at) ? order != 0 : order >= 0) return false;
    }
    return true;
  }

  const jv keys_;  // Borrowed, as are the texts of the scalars.
  const int size_;
  std::optional<int> width_;
  bool has_numbers_ = false;
  std::vector<Place> places_;
  std::vector<Scalar> later_parts_;  // In the order of the keys.
};

void Append(Value& array, Value element) {
  array = Value(jv_array_append(array.Take(), element.Take()));
}

// `gather` gets the result so far, and what Order::ForEach() gives.
template <typename Gather>
jv Arrange(jv values, jv keys, jv (*real)(jv, jv), Gather gather) {
  Value result(jv_array());
  if (Order order(keys); order.Find()) {
    order.ForEach(values,
                  [&](Value value, bool is_new) { gather(result, std::move(value), is_new); });
    jv_free(values);
    jv_free(keys);
    return result.Take();
  }
  return real(values, keys);
}

}  // namespace

jv SortForLibjq(jv values, jv keys) {
  return Arrange(values, keys, RealSort, [](Value& sorted, Value value, bool /*is_new*/) {
    Append(sorted, std::move(value));
  });
}

jv UniqueForLibjq(jv values, jv keys) {
  return Arrange(values, keys, RealUnique, [](Value& unique, Value value, bool is_new) {
    if (is_new) Append(unique, std::move(value));
  });
}

jv GroupForLibjq(jv values, jv keys) {
  std::optional<Value> group;
  Value groups(Arrange(values, keys, RealGroup, [&](Value& whole, Value value, bool is_new) {
    if (is_new && group) Append(whole, *std::move(group));
    if (is_new) group.emplace(jv_array());
    Append(*group, std::move(value));
  }));
  if (group) Append(groups, *std::move(group));
  return groups.Take();
}

}  // namespace shunt::commands::jq
