// yq's expressions, which jq's engine evaluates.
#pragma once

#include "commands/yq/document.h"
#include "toolkit/context.h"

namespace shunt::commands::yq {

// For each document, a list of its results. Dies if the expression fails.
NodePtr Evaluate(Context& ctx, std::string_view expression, std::span<const Document> documents);

// Whether it only names a part of its input, as .a[0].b does.
bool IsPath(std::string_view expression);
// Whether its result is its input, changed.
bool IsEdit(std::string_view expression);

}  // namespace shunt::commands::yq
