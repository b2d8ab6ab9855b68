#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"

namespace shunt::commands::awk {
namespace {

constexpr std::string_view kUnsorted = "@unsorted";

// NaN is the greatest.
int CompareNumbers(double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return std::isnan(left) - std::isnan(right);
  return (left > right) - (left < right);
}

// A merge sort, which stays in bounds however a program's comparison contradicts itself.
template <typename Compare>
Vector<std::size_t> SortedIndexes(Heap& heap, std::size_t count, Compare compare) {
  Vector<std::size_t> order(count, heap);
  Vector<std::size_t> merged(count, heap);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t width = 1; width < count; width *= 2) {
    for (std::size_t start = 0; start < count; start += 2 * width) {
      const std::size_t middle = std::min(start + width, count);
      const std::size_t end = std::min(middle + width, count);
      for (std::size_t out = start, left = start, right = middle; out < end; ++out) {
        if (out % 64 == 0) CheckBudget();
        const bool takes_left =
            right == end || (left < middle && compare(order[left], order[right]) <= 0);
        merged[out] = order[takes_left ? left++ : right++];
      }
    }
    order.swap(merged);
  }
  return order;
}

Value DeepCopy(Heap& heap, const Value& value, const Array& parent) {
  Value copy;
  if (!value.IsArray()) {
    copy.SetScalar(value);
    return copy;
  }
  CheckBudget();
  Array& array = *copy.BecomeArray(heap, parent.name, parent.depth + 1);
  for (const Value& name : value.array().Keys()) {
    const Key key =
        name.is_number() ? Key::Of(static_cast<std::int32_t>(name.number())) : Key::Of(name.text());
    array.At(key) = DeepCopy(heap, *value.array().Find(key), array);
  }
  return copy;
}

}  // namespace

// The keys are kept in reverse, so that each turn takes the last.
void Machine::StartLoop(Array& array, Value& keys) {
  const Value* const order =
      program_.mentions[kProcinfo] ? ArrayOf(kProcinfo).Find(Key::Of("sorted_in")) : nullptr;
  Vector<Value> list(heap_);
  if (order == nullptr || !order->has_text() || order->text().empty()) {
    list = array.Keys();
  } else {
    for (Element& element : SortedElements(array, std::string(order->text()))) {
      list.push_back(std::move(element.key));
    }
  }
  std::ranges::reverse(list);
  keys.Reset();
  keys.BecomeArray(heap_, "")->list().swap(list);
}

void Machine::SpellOut(Value& key) {
  if (!key.is_number()) return;
  const double number = key.number();
  key.SetText(heap_, formatter_.Text(key));
  key.MarkAsIndex(number);
}

bool Machine::NextKey(Value& keys, Value& key) {
  Vector<Value>& list = keys.array().list();
  if (list.empty()) return false;
  key = std::move(list.back());
  SpellOut(key);
  list.pop_back();
  return true;
}

std::size_t Machine::Sort(Builtin builtin, Arguments arguments) {
  const bool of_values = builtin == Builtin::kAsort;
  Array& source = ArrayArgument(builtin, arguments, 0);
  Array& destination = arguments.size() > 1 ? ArrayArgument(builtin, arguments, 1) : source;
  std::string order(arguments.size() > 2 ? formatter_.Text(*arguments[2]) : "");
  if (order.empty()) order = of_values ? "@val_type_asc" : "@ind_str_asc";
  Vector<Value> sorted(heap_);
  for (const Element& element : SortedElements(source, order)) {
    sorted.push_back(of_values ? DeepCopy(heap_, element.value, destination) : element.key);
  }
  destination.MakeList(0).swap(sorted);
  return destination.size();
}

Vector<Machine::Element> Machine::SortedElements(Array& array, std::string_view order) {
  Vector<Element> elements(heap_);
  elements.reserve(array.size());
  for (Value& key : array.Keys()) {
    const Value& value = *array.Find(KeyOf(key));
    SpellOut(key);
    elements.push_back({std::move(key), value});
  }
  if (order == kUnsorted) return elements;

  const int direction = order.ends_with("_desc") ? -1 : 1;
  const std::string_view criterion = order.substr(0, order.rfind('_'));
  constexpr auto kCriteria = std::to_array<std::string_view>(
      {"@ind_str", "@ind_num", "@val_str", "@val_num", "@val_type"});
  const std::size_t known = std::ranges::find(kCriteria, criterion) - kCriteria.begin();
  const bool is_built_in = known < kCriteria.size() && (direction < 0 || order.ends_with("_asc"));
  const Routine* const function = is_built_in ? nullptr : &FunctionNamed(order);
  // Side by side, numbers compare without a look at their values, which lie all over the memory.
  Vector<double> numbers(heap_);
  const auto is_number = [](const Element& one) {
    return !one.value.IsArray() && one.value.IsNumeric();
  };
  if (is_built_in && known >= std::to_underlying(Criterion::kValueNumber) &&
      std::ranges::all_of(elements, is_number)) {
    for (const Element& element : elements) numbers.push_back(element.value.ToNumber());
  }
  const auto compare = [&](std::size_t left, std::size_t right) {
    if (const int sign = numbers.empty() ? 0 : CompareNumbers(numbers[left], numbers[right]))
      return direction * sign;
    if (function != nullptr) return CompareByFunction(*function, elements[left], elements[right]);
    const int sign = CompareBy(static_cast<Criterion>(known), elements[left], elements[right]);
    return direction * std::clamp(sign, -1, 1);
  };
  Vector<Element> sorted(heap_);
  sorted.reserve(elements.size());
  for (const std::size_t index : SortedIndexes(heap_, elements.size(), compare)) {
    sorted.push_back(std::move(elements[index]));
  }
  return sorted;
}

int Machine::CompareBy(Criterion criterion, const Element& left, const Element& right) {
  const auto by_text = [this](const Value& a, const Value& b) {
    const int sign = CompareTexts(formatter_.Text(a), formatter_.Text(b));
    return sign == 0 && ignore_case_
               ? std::string_view(formatter_.Text(a)).compare(formatter_.Text(b))
               : sign;
  };
  const auto by_number = [](const Value& a, const Value& b) {
    return CompareNumbers(a.ToNumber(), b.ToNumber());
  };
  const Value& a = left.value;
  const Value& b = right.value;
  int sign = 0;
  if (criterion == Criterion::kKeyText || criterion == Criterion::kKeyNumber) {
    if (criterion == Criterion::kKeyNumber) sign = by_number(left.key, right.key);
  } else if (a.IsArray() || b.IsArray()) {
    sign = a.IsArray() - b.IsArray();
  } else if (criterion == Criterion::kValueText) {
    sign = by_text(a, b);
  } else if (criterion == Criterion::kValueNumber) {
    sign = by_number(a, b);
    if (sign == 0 && (a.has_text() || b.has_text())) sign = by_text(a, b);
  } else if (a.IsNumeric() != b.IsNumeric()) {
    sign = b.IsNumeric() - a.IsNumeric();
  } else {
    sign = a.IsNumeric() ? by_number(a, b) : by_text(a, b);
  }
  return sign != 0 ? sign : by_text(left.key, right.key);
}

int Machine::CompareByFunction(const Routine& function, const Element& left, const Element& right) {
  CheckStack();
  std::array<Value, 4> values{left.key, left.value, right.key, right.value};
  const std::array<Value*, 4> arguments{&values[0], &values[1], &values[2], &values[3]};
  const Flow flow = Execute(function, arguments);
  if (flow == Flow::kExit) throw ExitRequest{};
  if (flow != Flow::kDone) Fatal("`next' cannot be called from a comparison function");
  return CompareNumbers(returned_.ToNumber(), 0);
}

}  // namespace shunt::commands::awk
