#pragma once

// Showing the changes of a workspace's overlays, and holding an apply to what was shown. These run
// in a task.

#include <span>
#include <string>
#include <vector>

#include "shunt/results.h"
#include "shunt/workspace.h"
#include "workspace/review/selection.h"

namespace shunt::workspace {

// It has no diff or id. What could run on the host comes first, then the files, then an entry for
// each .git directory.
Expected<Review> ListChanges(std::span<const Selection> selections, const Scope& scope);
Expected<std::string> DiffChanges(std::span<const Selection> selections, const Scope& scope);
// The overlays keep what it shows under its id.
Expected<Review> MakeReview(std::span<const Selection> selections, const Scope& scope,
                            const ReviewOptions& options);
// Fails with ESTALE, naming the paths that are not as that review showed them.
Expected<void> RequireAsReviewed(std::span<const Selection> selections, const Scope& scope,
                                 const std::string& review);

// The paths in the scope that are not as the review showed them.
Expected<std::vector<std::string>> FindUnreviewed(const Selection& selection, const Scope& scope,
                                                  const std::string& review);
// If the review showed conflicts: those whose host side it did not show as it is now.
std::vector<std::string> FindUnseenConflicts(const Selection& selection, const std::string& review);

}  // namespace shunt::workspace
