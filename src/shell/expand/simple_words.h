#pragma once

#include <string>

#include "shell/shell.h"
#include "syntax/tree.h"

// Most words only join text, numbers and short variables. They need none of the expander.

namespace shunt::shell {

// The text of `part`, if that is a bare variable with a short and plain value. Else null.
const Text* FindShortVariable(const Shell& shell, const syntax::Part& part);
bool IsSimple(const Shell& shell, const syntax::Word& word);
// `word` IsSimple().
std::string JoinSimple(Shell& shell, const syntax::Word& word);

}  // namespace shunt::shell
