#include "commands/awk/record.h"

#include <algorithm>

#include "commands/awk/number.h"

namespace shunt::commands::awk {

double Record::GetNumber(std::size_t index) {
  const Value* const value = FindValue(index);
  return value != nullptr ? value->ToNumber() : ParseDecimal(TextOf(index)).value;
}

void Record::Set(std::size_t index, const Value& value) {
  if (index == 0) {
    return Load(formatter_.Text(value),
                value.IsNumeric() ? Value::Kind::kInput : Value::Kind::kString);
  }
  SetCount(std::max(index, SplitAll()));
  assigned_[index - 1].SetScalar(value);
}

std::size_t Record::Count() {
  // Counting is much quicker than finding them, but only once.
  if (splitter_.mode == Splitter::Mode::kBlanks && !fields_.is_complete &&
      !std::exchange(is_counted_, true))
    return CountBlankSeparated(whole_.text());
  return SplitAll();
}

std::size_t Record::SplitAll() {
  splitter_.Split(whole_.text(), fields_);
  return fields_.count;
}

void Record::SetCount(std::size_t count) {
  SplitAll();
  RequireMemory(std::min(count - std::min(count, fields_.count), SIZE_MAX / sizeof(Value)) *
                sizeof(Value));
  assigned_.resize(count);
  while (fields_.count < count) fields_.Add(0, 0);
  fields_.count = count;
  is_stale_ = true;
}

void Record::SetSplitter(Splitter splitter) {
  SplitAll();
  splitter_ = std::move(splitter);
}

void Record::SetSeparator(std::string_view separator) {
  Whole();
  separator_.SetText(heap_, separator);
}

void Record::Join() {
  joined_.Clear();
  for (std::size_t index = 1; index <= fields_.count; ++index) {
    if (index > 1) joined_.Append(separator_.text());
    Fields::Span& span = fields_.spans[index - 1];
    const auto begin = static_cast<std::uint32_t>(joined_.size());
    if (const Value* const value = FindValue(index)) {
      formatter_.Append(joined_, *value);
    } else {
      joined_.Append(Decode(span));
    }
    span = {begin, static_cast<std::uint32_t>(joined_.size())};
  }
  whole_.SetText(heap_, joined_.view());
  is_joined_ = true;
  is_stale_ = false;
}

}  // namespace shunt::commands::awk
