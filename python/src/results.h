#pragma once

#include <nanobind/nanobind.h>

#include "shunt/session.h"

namespace shunt::python {

// `type` is the class Result. `complete(result, refusal, foreseen)` adds what few lines have.
void SetResultType(nanobind::handle type, nanobind::handle complete);

nanobind::object ToPython(const LineResult& result);

}  // namespace shunt::python
