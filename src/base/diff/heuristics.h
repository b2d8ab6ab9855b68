#pragma once

#include <cstddef>
#include <span>

#include "base/diff/edit_search.h"

// Of the many edit scripts between two texts, these pick the one that GNU diff prints.

namespace shunt::diff {

// The lines to take as edited without a search: those that `other` lacks, and very common ones in
// the midst of those. Every id is below `id_count`.
Marks SetAside(std::span<const LineId> lines, std::span<const LineId> other, std::size_t id_count);

// Moves each run of marks over equal lines: to join its neighbours, else to face a run in `other`,
// else as far down as it goes.
void SlideRuns(std::span<const LineId> lines, Marks& marks, const Marks& other);

}  // namespace shunt::diff
