// Finding and reading variables.
#include "shell/variables/access.h"

#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/expand.h"
#include "shell/shell.h"
#include "shell/variables/specials.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

constexpr int kLongestChain = 8;

bool Redirects(const Variable* variable) {
  return variable != nullptr && variable->Has(kNameref) && !variable->text.view().empty();
}

// Returns the subscript that the last nameref holds, if any.
const syntax::Subscript* FollowNamerefs(Shell& shell, Place& place, Variables::Found found) {
  const syntax::Name first = place.name;
  const Variable* const start = found.variable;
  place.arena = std::make_shared<syntax::Arena>();
  for (int links = 0; links < kLongestChain; ++links) {
    const syntax::Parameter* target =
        syntax::ParseReference(*place.arena, found.variable->text.view());
    if (target == nullptr || target->kind != syntax::ParameterKind::kVariable) break;
    const Variables::Found next = shell.variables.Find(target->name, place.from);
    place.name = target->name;
    if (next.variable == start || next.variable == found.variable) {
      Warn(shell, "warning: {}: circular name reference", first.text);
      // A local that names itself stands for the global of that name.
      if (next.level == Variables::kGlobal) break;
      place.from = Variables::kGlobal;
      return target->subscript;
    }
    if (target->subscript != nullptr || !Redirects(next.variable)) return target->subscript;
    found = next;
  }
  place.name = first;
  place.part = Place::Part::kNowhere;
  return nullptr;
}

int64_t LastIndex(const Variable* variable) {
  return variable != nullptr && variable->Has(kIndexed) ? variable->indexed->last_index() : -1;
}

// `variable` is the one that `place` names.
void SelectPart(Shell& shell, Place& place, const Variable* variable,
                const syntax::Subscript& subscript) {
  CheckStack();
  if (subscript.all != 0) {
    place.part = Place::Part::kAll;
    place.key = subscript.all;
    return;
  }
  if (variable != nullptr && variable->Has(kAssociative)) {
    place.part = Place::Part::kKey;
    place.key = ExpandKey(shell, subscript.word);
    if (!place.key.empty()) return;
  } else if (!subscript.word.text.empty()) {
    place.part = Place::Part::kIndex;
    place.index = EvaluateSubscript(shell, subscript);
    if (place.index < 0) place.index = place.index + LastIndex(Inspect(shell, place)) + 1;
    if (place.index >= 0) return;
  }
  place.part = Place::Part::kBadSubscript;
  place.key = subscript.word.text;
}

}  // namespace

Place Locate(Shell& shell, const syntax::Name& name, const syntax::Subscript* subscript,
             Variables::Level from) {
  Place place{.name = name, .from = from};
  const Variables::Found found = shell.variables.Find(name, from);
  if (!Redirects(found.variable)) {
    if (subscript != nullptr) SelectPart(shell, place, found.variable, *subscript);
    return place;
  }
  if (const syntax::Subscript* inner = FollowNamerefs(shell, place, found)) {
    if (subscript == nullptr) {
      subscript = inner;
    } else {
      place.part = Place::Part::kNowhere;
      place.key = fmt::format("{}[{}]", place.name.text, inner->word.text);
    }
  }
  if (subscript != nullptr && place.part == Place::Part::kWhole) {
    ApplySubscript(shell, place, *subscript);
  }
  return place;
}

std::optional<Place> LocateReference(Shell& shell, std::string_view reference) {
  if (syntax::IsName(reference)) return Locate(shell, reference);
  if (!IsReference(reference)) return std::nullopt;
  const size_t open = reference.find('[');
  Place place = Locate(shell, reference.substr(0, open));
  if (place.part != Place::Part::kWhole) return Place{.part = Place::Part::kNowhere};
  ApplySubscript(shell, place, reference.substr(open + 1, reference.size() - open - 2));
  return place;
}

void ApplySubscript(Shell& shell, Place& place, std::string_view text) {
  const Variable* variable = shell.variables.Find(place.name, place.from).variable;
  const bool is_associative = variable != nullptr && variable->Has(kAssociative);
  if (!is_associative || !shell.options.assoc_expand_once) {
    const auto arena = std::make_shared<syntax::Arena>();
    if (const auto parsed = syntax::ParseSubscript(*arena, text)) {
      return ApplySubscript(shell, place, **parsed);
    }
  }
  place.part = is_associative ? Place::Part::kKey : Place::Part::kBadSubscript;
  place.key = text;
}

void ApplySubscript(Shell& shell, Place& place, const syntax::Subscript& subscript) {
  SelectPart(shell, place, shell.variables.Find(place.name, place.from).variable, subscript);
}

const Variable* Inspect(Shell& shell, const syntax::Name& name, Variables::Level from) {
  const Variable* variable = shell.variables.Find(name, from).variable;
  if (variable == nullptr || variable->special == nullptr) return variable;
  Variable& computed = shell.variables.computed.Write();
  computed = *variable;
  computed.special->read(shell, computed);
  return &computed;
}

const Variable* Inspect(Shell& shell, const Place& place) {
  return place.part == Place::Part::kNowhere ? nullptr : Inspect(shell, place.name, place.from);
}

AssociativeArray* FindWritableAssociative(Shell& shell, const syntax::Name& name) {
  if (shell.services == nullptr || shell.services->judges_variables) return nullptr;
  const Variables::Found found = shell.variables.Find(name);
  const Variable* variable = found.variable;
  const bool is_plain = variable != nullptr && variable->is_set && variable->special == nullptr &&
                        variable->attributes == kAssociative;
  return is_plain ? &shell.variables.Modify(name, found).associative.Write() : nullptr;
}

std::optional<std::string_view> Read(const Variable* variable, const Place& place) {
  if (variable == nullptr) return std::nullopt;
  const std::string* element = nullptr;
  if (place.part == Place::Part::kKey) {
    element = variable->associative->Find(place.key);
  } else if (place.part == Place::Part::kIndex && place.index != 0) {
    element = variable->indexed->Find(place.index);
  } else if (place.part == Place::Part::kWhole || place.part == Place::Part::kIndex) {
    return variable->Scalar();
  } else if (place.part == Place::Part::kAll) {
    element = variable->associative->Find(place.key);
  }
  if (element == nullptr) return std::nullopt;
  return *element;
}

}  // namespace shunt::shell
