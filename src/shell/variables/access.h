// Reading and writing variables as a script does: through namerefs and subscripts, with attributes
// and admission. A function that returns false has printed the reason.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "shell/variables/store.h"
#include "syntax/arena.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// A variable or a part of one, with namerefs followed and the subscript evaluated.
struct Place {
  enum class Part : uint8_t {
    kWhole,
    kIndex,         // `index`, which is not negative.
    kKey,           // `key`, which is not empty.
    kAll,           // `key` is @ or *.
    kBadSubscript,  // `key` is the subscript as typed.
    kNowhere,       // The namerefs lead to no variable.
  };

  syntax::Name name;
  Variables::Level from = SIZE_MAX;  // The scope in which the search for `name` starts.
  Part part = Part::kWhole;
  int64_t index = 0;
  std::string key;
  std::shared_ptr<syntax::Arena> arena;  // Holds `name` if a nameref gave it.
};

Place Locate(Shell& shell, const syntax::Name& name, const syntax::Subscript* subscript = nullptr,
             Variables::Level from = SIZE_MAX);
// For a name or name[subscript] that is only known at run time. None if it is neither.
std::optional<Place> LocateReference(Shell& shell, std::string_view reference);
// Narrows a place that is a whole variable to one of its elements.
void ApplySubscript(Shell& shell, Place& place, const syntax::Subscript& subscript);
// The same for text that has been expanded once.
void ApplySubscript(Shell& shell, Place& place, std::string_view text);

// The variable itself, even if it is a nameref, with its value computed if it is special. Null if
// there is none. It is valid until the next look-up or change.
const Variable* Inspect(Shell& shell, const syntax::Name& name, Variables::Level from = SIZE_MAX);
const Variable* Inspect(Shell& shell, const Place& place);
// Null if an attribute or a hook would act on a change.
AssociativeArray* FindWritableAssociative(Shell& shell, const syntax::Name& name);

// The value at `place`, given its variable or null.
std::optional<std::string_view> Read(const Variable* variable, const Place& place);

enum class Write : bool { kReplace, kAppend };

bool Store(Shell& shell, const Place& place, std::string value, Write write = Write::kReplace);
// Assigns to a whole variable, which becomes an indexed array unless it is an associative one.
bool StoreArray(Shell& shell, const Place& place, ArrayLiteral literal,
                Write write = Write::kReplace);
bool Unset(Shell& shell, const Place& place);

// Asks the policy whether a script may set `name` or, with no value, unset it.
bool Admit(Shell& shell, std::string_view name, std::optional<std::string_view> value);

}  // namespace shunt::shell
