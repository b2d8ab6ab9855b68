#include "results.h"

#include <nanobind/stl/string.h>

#include <array>

#include "interpreter.h"

namespace shunt::python {
namespace {

constexpr std::array kFields{"exit_code", "stdout_bytes", "stderr_bytes", "runtimes",
                             "refusal",   "changes",      "diff"};

// The GIL guards these, and they are never released.
PyTypeObject* result_type = nullptr;
PyObject* complete_result = nullptr;
std::array<PyObject*, kFields.size()> slots;
descrsetfunc set_slot = nullptr;

// Calling the class would take a twentieth of a short line's time.
nb::object MakeResult(const std::array<nb::object, kFields.size()>& values) {
  nb::object result = nb::steal(PyType_GenericAlloc(result_type, 0));
  if (!result) throw nb::python_error();
  for (std::size_t i = 0; i < values.size(); ++i) set_slot(slots[i], result.ptr(), values[i].ptr());
  return result;
}

nb::object RefusalOf(const LineResult& result) {
  const std::optional<Refusal>& why = result.refusal;
  if (!why) return nb::none();
  return nb::make_tuple(ToString(why->kind), ToText(why->reason), ToText(why->policy),
                        ToText(why->ask_id));
}

nb::object ForeseenBy(const LineResult& result) {
  if (!result.changes) return nb::none();
  nb::list changes;
  for (const Change& change : *result.changes) changes.append(change.ToJson());
  return nb::make_tuple(changes, ToText(result.diff));
}

}  // namespace

void SetResultType(nb::handle type, nb::handle complete) {
  result_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
  complete_result = complete.inc_ref().ptr();
  for (std::size_t i = 0; i < kFields.size(); ++i)
    slots[i] = nb::getattr(type, kFields[i]).release().ptr();
  set_slot = reinterpret_cast<descrsetfunc>(PyType_GetSlot(Py_TYPE(slots[0]), Py_tp_descr_set));
}

nb::object ToPython(const LineResult& result) {
  nb::dict runtimes;
  for (const auto& [command, runtime] : result.runtimes)
    runtimes[ToText(command)] = ToText(runtime);
  nb::object made =
      MakeResult({nb::int_(result.exit_code), AsBytes(result.out), AsBytes(result.err),
                  std::move(runtimes), nb::none(), nb::none(), nb::none()});
  if (result.refusal || result.changes)
    nb::handle{complete_result}(made, RefusalOf(result), ForeseenBy(result));
  return made;
}

}  // namespace shunt::python
