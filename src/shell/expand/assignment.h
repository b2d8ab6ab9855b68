// What assignments and the declaration builtins share. expand.h has Assign().
#pragma once

#include "shell/variables/values.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// The fields of one item without a key.
void ExpandItem(Shell& shell, const syntax::Word& word, std::vector<std::string>& items);

// The items of an associative array are neither split nor globbed.
ArrayLiteral ExpandArrayLiteral(Shell& shell, syntax::Nodes<syntax::ArrayElement> elements,
                                bool is_associative);

// What `set -x` shows for an argument name=(...).
void TraceArrayArgument(Shell& shell, const syntax::Assignment& assignment,
                        const ArrayLiteral& literal);

}  // namespace shunt::shell
