// Assigning and removing variables: the second half of access.h.
#include <algorithm>

#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/specials.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

using Part = Place::Part;

unsigned AttributesAt(const Shell& shell, const Place& place) {
  const Variable* variable = shell.variables.Find(place.name, place.from).variable;
  return variable == nullptr ? 0 : variable->attributes;
}

Variable& Modify(Shell& shell, const Place& place) {
  return shell.variables.Modify(place.name, shell.variables.Find(place.name, place.from));
}

bool IsWritable(Shell& shell, const Place& place, unsigned attributes) {
  if (place.part == Part::kNowhere) {
    if (!place.key.empty()) Warn(shell, "`{}': not a valid identifier", place.key);
  } else if (place.part == Part::kBadSubscript ||
             (place.part == Part::kAll && (attributes & kAssociative) == 0)) {
    Warn(shell, "{}[{}]: bad array subscript", place.name.text, place.key);
  } else if ((attributes & kReadOnly) != 0) {
    Warn(shell, "{}: readonly variable", place.name.text);
  } else {
    return true;
  }
  return false;
}

std::string Capitalize(std::string_view text) {
  const size_t first = RuneOffset(text, 1);
  return ToUpper(text.substr(0, first)) + ToLower(text.substr(first));
}

// Turns `value` into all that the place will hold, as the attributes ask.
void Convert(Shell& shell, const Place& place, unsigned attributes, std::string& value,
             Write& write) {
  std::string old;
  if (write == Write::kAppend) old = Read(Inspect(shell, place), place).value_or("");
  write = Write::kReplace;
  if ((attributes & kInteger) != 0) {
    value = AddIntegers(shell, old, value);
    return;
  }
  value.insert(0, old);
  if ((attributes & kUpperCase) != 0) value = ToUpper(value);
  if ((attributes & kLowerCase) != 0) value = ToLower(value);
  if ((attributes & kCapitalized) != 0) value = Capitalize(value);
}

bool IsJudged(const Shell& shell) {
  return shell.services != nullptr && shell.services->judges_variables;
}

// Writes a value that has been converted and admitted.
void Commit(Shell& shell, const Place& place, Variable& variable, std::string&& value,
            Write write) {
  const bool append = write == Write::kAppend;
  const bool has_key = !place.key.empty();
  if (const Special* special = variable.special) {
    if (special->write == nullptr) return;
    return special->write(shell, has_key ? place.key : std::to_string(place.index), value);
  }
  if (variable.Has(kAssociative)) {
    variable.associative.Write().Set(has_key ? std::string_view(place.key) : "0", std::move(value),
                                     append);
  } else if (variable.Has(kIndexed) || place.part != Part::kWhole) {
    variable.MakeArray(kIndexed);
    variable.attributes &= ~kNameref;
    variable.indexed.Write().Set(place.index, std::move(value), append);
  } else {
    append ? variable.text.Append(value) : variable.text.Adopt(std::move(value));
    if (shell.options.allexport) {
      variable.attributes = (variable.attributes | kExported) & ~kFromLogin;
      shell.variables.environment.reset();
    }
  }
  variable.is_set = true;
  if (variable.Has(kWatched)) OnChange(shell, place.name.text);
}

void StoreItem(Shell& shell, const Place& place, unsigned attributes, std::string value,
               Write write) {
  CheckBudget();
  if ((attributes & (kInteger | kAnyCase)) != 0) Convert(shell, place, attributes, value, write);
  Commit(shell, place, Modify(shell, place), std::move(value), write);
}

void StoreIndexed(Shell& shell, Place place, unsigned attributes, ArrayLiteral& literal) {
  const auto after = [](int64_t index) {
    return static_cast<int64_t>(static_cast<uint64_t>(index) + 1);
  };
  const auto end = [&] { return after(Modify(shell, place).indexed->last_index()); };
  place.part = Part::kIndex;
  int64_t next = end();
  auto key = literal.keys.begin();
  for (size_t position = 0; position < literal.values.size(); ++position) {
    std::string& value = literal.values[position];
    std::string_view subscript;
    Write write = Write::kReplace;
    place.index = next;
    if (key != literal.keys.end() && key->position == position) {
      subscript = key->text;
      write = static_cast<Write>(key->append);
      ++key;
      place.index = EvaluateInteger(shell, subscript);
      if (place.index < 0 && end() >= 0) place.index += end();
    }
    if (place.index < 0) {
      Warn(shell, "[{}]={}: bad array subscript", subscript, value);
      continue;
    }
    next = after(place.index);
    StoreItem(shell, place, attributes, std::move(value), write);
  }
}

// Items without keys alternate between keys and values, unless the first has one.
void StoreAssociative(Shell& shell, Place place, unsigned attributes, ArrayLiteral& literal) {
  place.part = Part::kKey;
  std::vector<std::string>& values = literal.values;
  auto key = literal.keys.begin();
  const bool has_keys = key != literal.keys.end() && key->position == 0;
  if (!has_keys && values.size() % 2 != 0) values.emplace_back();
  for (size_t position = 0; position < values.size(); ++position) {
    Write write = Write::kReplace;
    if (!has_keys) {
      place.key = std::move(values[position++]);
    } else if (key != literal.keys.end() && key->position == position) {
      place.key = std::move(key->text);
      write = static_cast<Write>(key->append);
      ++key;
    } else {
      Warn(shell, "{}: {}: must use subscript when assigning associative array", place.name.text,
           SingleQuote(values[position]));
      continue;
    }
    if (place.key.empty()) {
      Warn(shell, "[]={}: bad array subscript", values[position]);
    } else {
      StoreItem(shell, place, attributes, std::move(values[position]), write);
    }
  }
}

// In m=([k]+=x), bash appends to what the array held before.
void AppendToOldValues(Shell& shell, const Place& place, unsigned attributes,
                       ArrayLiteral& literal) {
  for (ArrayLiteral::Key& key : literal.keys) {
    if (!std::exchange(key.append, false)) continue;
    const std::string* found = Inspect(shell, place)->associative->Find(key.text);
    const std::string old = found != nullptr ? *found : "";
    std::string& value = literal.values[key.position];
    RequireMemory(old.size() + value.size());
    value = (attributes & kInteger) != 0 ? AddIntegers(shell, old, value) : old + value;
  }
}

bool AdmitAll(Shell& shell, std::string_view name, const ArrayLiteral& literal) {
  if (!IsJudged(shell)) return true;
  if (literal.values.empty()) return Admit(shell, name, "");
  return std::ranges::all_of(literal.values,
                             [&](const std::string& value) { return Admit(shell, name, value); });
}

void UnsetElement(Variable& variable, const Place& place) {
  if (variable.Has(kAssociative)) {
    variable.associative.Write().Remove(place.key);
  } else if (place.part == Part::kAll) {
    variable.indexed = {};
  } else {
    variable.indexed.Write().Remove(place.index);
  }
}

// A local of the running function stays local. One of a caller goes, and uncovers what it hid.
void UnsetWhole(Shell& shell, const syntax::Name& name, Variables::Level level) {
  Variables& variables = shell.variables;
  const bool is_local = level != Variables::kGlobal && !variables.IsTemporary(level);
  if (is_local && (level == variables.FunctionLevel() || shell.options.localvar_unset)) {
    Variable& variable = variables.Modify(name, level);
    variable.Clear();
    variable.attributes &= kWatched;
  } else {
    variables.Remove(name, level);
  }
  OnChange(shell, name.text);
}

}  // namespace

bool Admit(Shell& shell, std::string_view name, std::optional<std::string_view> value) {
  if (!IsJudged(shell)) return true;
  const std::optional<std::string> refusal = shell.services->gate.AdmitVariable(name, value);
  if (refusal.has_value()) Warn(shell, "{}: policy denied: {}", name, *refusal);
  return !refusal.has_value();
}

bool Store(Shell& shell, const Place& place, std::string value, Write write) {
  Variables::Found found = shell.variables.Find(place.name, place.from);
  const unsigned attributes = found.variable == nullptr ? 0 : found.variable->attributes;
  if (!IsWritable(shell, place, attributes)) return false;
  if ((attributes & (kInteger | kAnyCase | kNameref)) != 0 || IsJudged(shell)) {
    Convert(shell, place, attributes, value, write);
    if ((attributes & kNameref) != 0 && place.part == Part::kWhole && !IsReference(value)) {
      Warn(shell, "`{}': not a valid identifier", value);
      return false;
    }
    if (!Admit(shell, place.name.text, value)) return false;
    found = shell.variables.Find(place.name, place.from);
  }
  Commit(shell, place, shell.variables.Modify(place.name, found), std::move(value), write);
  return true;
}

bool StoreArray(Shell& shell, const Place& place, ArrayLiteral literal, Write write) {
  const unsigned attributes = AttributesAt(shell, place);
  if (!IsWritable(shell, place, attributes)) return false;
  if (place.part != Part::kWhole) {
    Warn(shell, "{}: cannot assign list to array member", place.name.text);
    return false;
  }
  if (write == Write::kReplace && (attributes & kAssociative) != 0)
    AppendToOldValues(shell, place, attributes, literal);
  if (!AdmitAll(shell, place.name.text, literal)) return false;
  Variable& variable = Modify(shell, place);
  if (variable.special == nullptr) {
    if (write == Write::kReplace) variable.Clear();
    variable.MakeArray(kIndexed);
    variable.attributes &= ~kNameref;
    variable.is_set = true;
  }
  if (variable.Has(kAssociative)) {
    StoreAssociative(shell, place, attributes, literal);
  } else {
    StoreIndexed(shell, place, attributes, literal);
  }
  return true;
}

bool Unset(Shell& shell, const Place& place) {
  const auto [variable, level] = shell.variables.Find(place.name, place.from);
  if (variable == nullptr || place.part == Part::kNowhere) return true;
  const std::string_view name = place.name.text;
  const bool is_array = variable->Has(kAnyArray);
  if (variable->Has(kReadOnly)) {
    Warn(shell, "unset: {}: cannot unset: readonly variable", name);
  } else if (variable->special != nullptr && variable->special->is_permanent) {
    Warn(shell, "unset: {}: cannot unset", name);
  } else if (!is_array && place.part != Part::kWhole &&
             (place.part != Part::kIndex || place.index != 0)) {
    Warn(shell, "unset: {}: not an array variable", name);
  } else if (place.part == Part::kBadSubscript) {
    Warn(shell, "unset: [{}]: bad array subscript", place.key);
  } else if (Admit(shell, name, std::nullopt)) {
    if (is_array && place.part != Part::kWhole) {
      UnsetElement(shell.variables.Modify(place.name, level), place);
    } else {
      UnsetWhole(shell, place.name, level);
    }
    return true;
  }
  return false;
}

}  // namespace shunt::shell
