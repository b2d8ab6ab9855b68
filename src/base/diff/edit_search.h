#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shunt::diff {

// Equal lines have equal numbers.
using LineId = std::uint32_t;
// For each line of one side, whether it is absent from the other.
using Marks = std::vector<char>;

// Myers's search for a shortest edit script, in linear space. Unless `minimal`, it settles for a
// longer script where the shortest would take quadratic time. The marks start as all false.
void MarkEdits(std::span<const LineId> before, std::span<const LineId> after, bool minimal,
               Marks& deleted, Marks& inserted);

}  // namespace shunt::diff
