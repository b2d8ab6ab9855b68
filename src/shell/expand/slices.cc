// ${x:offset:length} and ${#x}.
#include <algorithm>

#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/operators.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

[[noreturn]] void FailLength(Shell& shell, const syntax::Parameter& parameter) {
  Warn(shell, "{}: substring expression < 0", parameter.length->word.text);
  throw ShellError{ShellError::Reach::kStatement, /*is_arithmetic=*/true};
}

// A negative offset counts back from `end`. None if it lies outside.
std::optional<int64_t> EvaluateOffset(Shell& shell, const syntax::Parameter& parameter,
                                      uint64_t end) {
  auto offset = static_cast<uint64_t>(Evaluate(shell, *parameter.offset, parameter.name.text));
  if (static_cast<int64_t>(offset) < 0) offset += end;
  if (static_cast<int64_t>(offset) < 0 || offset > end) return std::nullopt;
  return offset;
}

size_t EvaluateCount(Shell& shell, const syntax::Parameter& parameter) {
  if (parameter.length == nullptr) return SIZE_MAX;
  const int64_t count = Evaluate(shell, *parameter.length, parameter.name.text);
  if (count < 0) FailLength(shell, parameter);
  return count;
}

// Takes the slice's count of the items from `start` on, of `size` in all.
template <typename ItemAt>
std::vector<std::string> Collect(size_t count, size_t start, size_t size, ItemAt item_at) {
  std::vector<std::string> items;
  LazyCharge charge;
  for (size_t position = start; position < size && items.size() < count; ++position) {
    charge.Add(sizeof(std::string) + items.emplace_back(item_at(position)).size());
  }
  return items;
}

}  // namespace

size_t Length(Shell& shell, const Text& text) {
  return text.IsAscii() || UsesBytes(shell) ? text.view().size() : CountRunes(text.view());
}

void SliceText(Shell& shell, const syntax::Parameter& parameter, Value& value) {
  if (!value.is_set) return;
  const auto size = static_cast<int64_t>(Length(shell, value.text));
  const std::optional<int64_t> start = EvaluateOffset(shell, parameter, size);
  if (!start.has_value()) return value.text.Set("");
  int64_t count =
      parameter.length == nullptr ? size : Evaluate(shell, *parameter.length, parameter.name.text);
  if (count < 0) count += size - *start;
  if (count < 0) FailLength(shell, parameter);
  std::string_view text = value.text.view();
  const bool is_bytes = text.size() == static_cast<size_t>(size);
  text.remove_prefix(is_bytes ? *start : RuneOffset(text, *start));
  value.text = Text(text.substr(0, is_bytes ? count : RuneOffset(text, count)));
}

std::vector<std::string> SlicePositionals(Shell& shell, const syntax::Parameter& parameter) {
  const std::span<const std::string> all = shell.positionals.all();
  const std::optional<int64_t> start = EvaluateOffset(shell, parameter, all.size() + 1);
  if (!start.has_value()) return {};
  return Collect(EvaluateCount(shell, parameter), *start, all.size() + 1,
                 [&](size_t position) { return position == 0 ? shell.name : all[position - 1]; });
}

std::vector<std::string> SliceArray(Shell& shell, const syntax::Parameter& parameter,
                                    const Variable& array) {
  if (array.Count() == 0) return {};
  // The arithmetic may change the variable.
  const Variable held = array;  // NOLINT(performance-unnecessary-copy-initialization)
  const bool is_indexed = held.Has(kIndexed);
  const uint64_t last = is_indexed ? held.indexed->last_index() : held.Count();
  const std::optional<int64_t> start = EvaluateOffset(shell, parameter, last + 1);
  if (!start.has_value()) return {};
  const size_t count = EvaluateCount(shell, parameter);
  if (is_indexed) {
    return Collect(count, held.indexed->LowerBound(*start), held.Count(),
                   [&](size_t position) { return held.indexed->elements()[position].value; });
  }
  // bash counts the items of an associative array from 1.
  const auto elements = held.associative->Elements();
  return Collect(count, std::max<int64_t>(*start - 1, 0), elements.size(),
                 [&](size_t position) { return elements[position]->value; });
}

}  // namespace shunt::shell
