// The operators of ${ } that turn one value into another.
#pragma once

#include "shell/expand/expander.h"
#include "shell/variables/store.h"

namespace shunt::shell {

// Removal, replacement and changes of case.
void ApplyPatternOperator(Shell& shell, const syntax::Parameter& parameter, Value& value);

// ${x@letter}. `variable` is null if the value comes from none.
void ApplyTransform(Shell& shell, char letter, const Variable* variable, Value& value);

// ${x:offset:length}
void SliceText(Shell& shell, const syntax::Parameter& parameter, Value& value);
std::vector<std::string> SlicePositionals(Shell& shell, const syntax::Parameter& parameter);
std::vector<std::string> SliceArray(Shell& shell, const syntax::Parameter& parameter,
                                    const Variable& array);

// In characters, or in bytes in the C locale.
size_t Length(Shell& shell, const Text& text);

// Replaces the string, or each item of the list, by `change` of it.
template <typename Change>
void ChangeEach(Value& value, Change change) {
  if (value.list == 0 && value.is_set) value.text.Adopt(change(value.text.view()));
  LazyCharge charge;
  for (std::string& item : value.items) {
    item = change(item);
    charge.Add(sizeof(item) + item.size());
  }
}

}  // namespace shunt::shell
