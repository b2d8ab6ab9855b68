#pragma once

#include "base/pattern.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// Expands `word` to a pattern. A loop that meets the same text again does not compile it again.
Pattern CompilePattern(Shell& shell, const syntax::Word& word, PatternOptions options);

}  // namespace shunt::shell
