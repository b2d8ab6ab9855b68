// Arithmetic for expansions and assignments, in which an error is printed and thrown as a
// ShellError. expand.h has the forms that only fail their command.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// For $(( )) and slices. A message starts with `about`, if there is one.
int64_t Evaluate(Shell& shell, const syntax::Arithmetic& arithmetic, std::string_view about = "");
// After an error in these two, bash drops all that is left of a `bash -c` string.
int64_t EvaluateSubscript(Shell& shell, const syntax::Subscript& subscript);
int64_t EvaluateInteger(Shell& shell, std::string_view text);

// What += gives for an integer variable.
std::string AddIntegers(Shell& shell, std::string_view left, std::string_view right);

// The digits of a number, without an allocation.
class Decimal {
 public:
  explicit Decimal(int64_t number) : digits_(number) {}
  std::string_view view() const { return {digits_.data(), digits_.size()}; }

 private:
  fmt::format_int digits_;
};

}  // namespace shunt::shell
