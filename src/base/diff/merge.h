#pragma once

// The three-way merge of texts. Any thread may call it.

#include <optional>
#include <string>
#include <string_view>

namespace shunt::diff {

// `base` with the edits of both other texts. None if they change the same or neighbouring lines in
// different ways, which is also git's rule.
std::optional<std::string> Merge(std::string_view base, std::string_view ours,
                                 std::string_view theirs);

}  // namespace shunt::diff
