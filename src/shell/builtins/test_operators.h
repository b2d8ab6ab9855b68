// The operators that `test` and [[ ]] share.
#pragma once

#include <string_view>

namespace shunt::shell {

struct Shell;

// `op` is a valid unary operator, such as -f, -z, -o or -v.
bool UnaryTest(Shell& shell, std::string_view op, std::string_view operand);

// `op` is -nt, -ot or -ef.
bool CompareFiles(Shell& shell, std::string_view op, std::string_view left, std::string_view right);

}  // namespace shunt::shell
