#pragma once

// The part of jq's language that runs in-process, as a tree.

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/jq/engine/json.h"

namespace shunt::commands::jq {

class Pattern;

// A builtin without an argument gets null for it. An operator gets its left and right side.
using Function = Json (*)(Pool& pool, Json input, Json argument);

struct Filter {
  // Each is shown with its `parts`, as a, b and c.
  enum class Op : std::uint8_t {
    kIdentity,     // .
    kEmpty,        // empty
    kInputs,       // inputs, which SplitOffPerInput() takes out
    kConstant,     // 7
    kVariable,     // $x
    kBind,         // a as $x | b
    kReduce,       // reduce a as $x (b; c)
    kPipe,         // a | b
    kComma,        // a, b
    kAlternative,  // a // b
    kIf,           // if a then b else c end
    kLimit,        // limit(a; b)
    kIndex,        // a[b]
    kIterate,      // a[]
    kArray,        // [a]
    kObject,       // {(a): b, ...}
    kUpdate,       // a |= b
    kCall,         // function(a, b)
    kTest,         // test(pattern)
    kCapture,      // capture(pattern)
    kSubstitute,   // sub(pattern; a)
  };

  Op op = Op::kIdentity;
  std::vector<Filter> parts;
  Json constant;
  std::size_t variable = 0;  // Each `as` has a number of its own.
  bool is_optional = false;  // a[b]? or a[]?
  Function function = nullptr;
  std::shared_ptr<const Pattern> pattern;
};

struct Program {
  Filter filter;
  std::size_t variable_count = 0;
  std::optional<Filter> per_input;  // If the inputs are collected first.
};

// It takes nothing that libjq would refuse. `source`, `arguments` and `pool` must outlive the
// result, which any thread may then run.
Program ParseFilter(Pool& pool, std::string_view source, std::span<const Member> arguments);

}  // namespace shunt::commands::jq
