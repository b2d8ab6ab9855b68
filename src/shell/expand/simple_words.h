#pragma once

#include <string>

#include "shell/shell.h"
#include "syntax/tree.h"

// Most words only join text, numbers and short variables. They need none of the expander.

namespace shunt::shell {

bool IsSimple(const Shell& shell, const syntax::Word& word);
// `word` IsSimple().
std::string JoinSimple(Shell& shell, const syntax::Word& word);

}  // namespace shunt::shell
