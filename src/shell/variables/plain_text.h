// The quick way to a variable that is just a string. It is inline, since each turn of a loop takes
// it several times.
#pragma once

#include "shell/line_services.h"
#include "shell/shell.h"

namespace shunt::shell {

// A set string that needs no nameref followed and no value computed, or else null.
inline const Text* FindPlainText(const Shell& shell, const syntax::Name& name) {
  const Variable* variable = shell.variables.Find(name).variable;
  const bool is_plain = variable != nullptr && variable->is_set && variable->special == nullptr &&
                        !variable->Has(kAnyArray | kNameref);
  return is_plain ? &variable->text : nullptr;
}

// The same, unless it is so long that a copy has to be charged for.
inline const Text* FindShortText(const Shell& shell, const syntax::Name* name) {
  const Text* text = name != nullptr ? FindPlainText(shell, *name) : nullptr;
  return text != nullptr && text->view().size() <= Text::kLongestUnshared ? text : nullptr;
}

// For a change that no attribute, option or hook acts on, as most are. Else null.
inline Text* FindWritableText(Shell& shell, const syntax::Name& name) {
  if (shell.options.allexport || shell.services == nullptr || shell.services->judges_variables)
    return nullptr;
  const Variables::Found found = shell.variables.Find(name);
  const Variable* variable = found.variable;
  const bool is_plain = variable != nullptr && variable->is_set && variable->special == nullptr &&
                        (variable->attributes & ~(kExported | kFromLogin)) == 0;
  return is_plain ? &shell.variables.Modify(name, found).text : nullptr;
}

}  // namespace shunt::shell
