#include "commands/awk/value.h"

#include <algorithm>

#include "base/text/text.h"
#include "commands/awk/array.h"
#include "commands/awk/fatal.h"
#include "commands/awk/number.h"

namespace shunt::commands::awk {

String* String::Make(Heap& heap, std::size_t capacity) {
  if (capacity > kMostSize) Fatal("a string cannot be longer than {} bytes", kMostSize);
  capacity = (capacity / Heap::kGrain + 1) * Heap::kGrain;
  return new (heap.Allocate(sizeof(String) + capacity))
      String{.heap = &heap, .capacity = static_cast<std::uint32_t>(capacity)};
}

void String::ParseNumber() {
  if (is_numeric != Known::kNotYet) return;
  const ParsedNumber parsed = ParseDecimal(view());
  number = parsed.value;
  const bool whole = parsed.size != 0 && std::all_of(data() + parsed.size, data() + size, IsSpace);
  is_numeric = whole ? Known::kYes : Known::kNo;
}

bool Value::IsArray() const { return kind_ >= Kind::kUndecided && array().is_decided; }

void Value::RequireUndecided() const {
  if (IsArray()) Fatal("attempt to use array `{}' in a scalar context", array().name);
}

double Value::ConvertToNumber() const {
  if (!has_text()) {
    RequireScalar();
    return 0;
  }
  string().ParseNumber();
  return string().number;
}

bool Value::IsOtherNumeric() const {
  if (kind_ != Kind::kInput) return !has_text();
  string().ParseNumber();
  return string().is_numeric == String::Known::kYes;
}

bool Value::IsOtherTrue() const { return IsNumeric() ? ConvertToNumber() != 0 : !text().empty(); }

void Value::SetNewText(Heap& heap, std::string_view text, Kind kind) {
  String* const fresh = String::Make(heap, text.size());
  std::ranges::copy(text, fresh->data());
  fresh->Resize(text.size());
  Reset(kind);
  payload_.string = fresh;
}

void Value::Append(std::string_view tail) {
  const std::size_t old_size = string().size;
  const std::size_t size = old_size + tail.size();
  if (string().owners != 1 || size > string().capacity) {
    const std::size_t roomy = std::min(size + size / 2, String::kMostSize);
    String* const fresh = String::Make(*string().heap, std::max(size, roomy));
    std::ranges::copy(text(), fresh->data());
    Release();
    payload_.string = fresh;
  }
  std::ranges::copy(tail, string().data() + old_size);
  string().Resize(size);
  kind_ = Kind::kString;
}

void Value::BecomeShareable(Heap& heap, std::string_view name, unsigned depth) {
  if (kind_ != Kind::kUntyped) return;
  // Arrays are destroyed recursively, where nothing can be thrown.
  constexpr unsigned kMostDepth = 200;
  if (depth > kMostDepth) Fatal("arrays cannot nest more than {} deep", kMostDepth);
  payload_.array = new (heap.Allocate(sizeof(Array))) Array(heap, name, depth);
  kind_ = Kind::kUndecided;
}

Array* Value::BecomeArray(Heap& heap, std::string_view name, unsigned depth) {
  BecomeShareable(heap, name, depth);
  if (kind_ < Kind::kUndecided) return nullptr;
  kind_ = Kind::kArray;
  array().is_decided = true;
  return &array();
}

void Value::RetainArray() const { ++array().owners; }

void Value::ReleaseArray() {
  if (--array().owners != 0) return;
  Heap& heap = array().heap();
  array().~Array();
  heap.Free(payload_.array, sizeof(Array));
}

}  // namespace shunt::commands::awk
