#include "shell/variables.h"

#include <algorithm>

#include "base/io/file_info.h"
#include "base/io/output.h"
#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/listing.h"
#include "shell/variables/plain_text.h"
#include "shell/variables/specials.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

Variable& Initialize(Shell& shell, const syntax::Name& name, std::string_view value) {
  Variable& variable = shell.variables.Modify(name, Variables::kGlobal);
  if (variable.special == nullptr) variable.text.Set(value);
  variable.is_set = true;
  return variable;
}

void ImportOptions(Shell& shell, std::span<const OptionName> options, std::string_view names) {
  for (const std::string_view name : Split(names, ':')) {
    if (const OptionName* option = FindOption(options, name)) shell.options.*option->member = true;
  }
}

void Import(Shell& shell, std::string_view name, std::string value, bool is_from_login) {
  if (name == "IFS" || name == "OPTIND") value = DefaultVariables().Find(name)->text.view();
  if (name == "SHLVL") value = std::to_string(int64_t{ParseInteger<int>(value).value_or(0)} + 1);
  if (name == "SHELLOPTS") ImportOptions(shell, SetOptions(), value);
  if (name == "BASHOPTS") ImportOptions(shell, ShoptOptions(), value);
  if (is_from_login && PeekVariable(shell, name) == value) return;
  uint16_t& attributes = Initialize(shell, name, value).attributes;
  attributes = (attributes & ~kFromLogin) | kExported | (is_from_login ? kFromLogin : 0);
  OnChange(shell, name);
}

// What a session exports until it changes any of it. All such sessions share the one.
const Environment& LoginEnvironment() {
  static const Environment kLogin = [] {
    std::vector<Environment::Variable> exported;
    for (const Variable& variable : DefaultVariables().all()) {
      if (variable.Has(kFromLogin) && variable.is_set)
        exported.emplace_back(variable.name, variable.text.view());
    }
    return Environment(exported, std::string(kDefaultSearchPath), exported.size());
  }();
  return kLogin;
}

// An unexported or unset local leaves the exported variable that it hides in the environment.
bool IsInnermostExport(const Variables& variables, const Variable& variable) {
  for (Variables::Found found = variables.Find(variable.name); found.variable != &variable;
       found = variables.Find(variable.name, found.level - 1)) {
    if (found.variable->Has(kExported) && found.variable->is_set) return false;
  }
  return true;
}

}  // namespace

void InitializeVariables(Shell& shell, const Environment& environment) {
  shell.variables.start_time = FileTime::Now().seconds;
  if (environment.SearchPath() != kDefaultSearchPath) {
    Initialize(shell, "PATH", environment.SearchPath());
  }
  size_t position = 0;
  for (const auto& [name, value] : environment.variables()) {
    const bool is_from_login = position++ < environment.from_login();
    if (syntax::IsName(name) && name != "_") Import(shell, name, value, is_from_login);
  }
  if (PeekVariable(shell, "PWD") != shell.cwd) Initialize(shell, "PWD", shell.cwd);
}

void DropLoginVariables(Shell& shell, const Environment& environment) {
  if (!environment.Get("HOME")) shell.variables.Remove("HOME", Variables::kGlobal);
  if (!environment.Get("PATH"))
    shell.variables.Modify("PATH", Variables::kGlobal).attributes &= ~(kExported | kFromLogin);
}

std::optional<std::string> GetVariable(Shell& shell, syntax::Name name) {
  if (const Text* text = FindPlainText(shell, name)) return std::string(text->view());
  const Place place = Locate(shell, name);
  const std::optional<std::string_view> value = Read(Inspect(shell, place), place);
  if (!value.has_value()) return std::nullopt;
  return std::string(*value);
}

std::optional<std::string> PeekVariable(const Shell& shell, syntax::Name name) {
  const Text* text = FindPlainText(shell, name);
  if (text == nullptr) return std::nullopt;
  return std::string(text->view());
}

bool SetVariable(Shell& shell, syntax::Name name, std::string_view value) {
  if (Text* text = FindWritableText(shell, name)) {
    text->Set(value);
    return true;
  }
  std::string copy(value);
  return Store(shell, Locate(shell, name), std::move(copy));
}

bool SetLoopVariable(Shell& shell, syntax::Name name, std::string_view value) {
  if (!IsNameref(shell, name)) return SetVariable(shell, name, value);
  return Store(shell, {.name = name}, std::string(value));
}

bool SetArray(Shell& shell, syntax::Name name, std::vector<std::string> values) {
  return StoreArray(shell, Locate(shell, name), {.values = std::move(values)});
}

bool SetElement(Shell& shell, syntax::Name name, int64_t index, std::string value) {
  Place place = Locate(shell, name);
  if (place.part == Place::Part::kWhole) {
    place.part = Place::Part::kIndex;
    place.index = index;
  }
  return Store(shell, place, std::move(value));
}

bool UnsetVariable(Shell& shell, syntax::Name name) { return Unset(shell, Locate(shell, name)); }

bool SetReference(Shell& shell, std::string_view reference, std::string_view value) {
  if (syntax::IsName(reference)) return SetVariable(shell, reference, value);
  const std::optional<Place> place = LocateReference(shell, reference);
  if (!place.has_value()) Warn(shell, "`{}': not a valid identifier", reference);
  return place.has_value() && Store(shell, *place, std::string(value));
}

bool IsReference(std::string_view text) {
  const size_t open = text.find('[');
  return syntax::IsName(text.substr(0, open)) &&
         (open == std::string_view::npos || (text.ends_with(']') && text.size() > open + 2));
}

bool IsReferenceSet(Shell& shell, std::string_view reference) {
  if (const auto position = ParseInteger<size_t>(reference)) {
    return *position <= shell.positionals.size();
  }
  const std::optional<Place> place = LocateReference(shell, reference);
  const Variable* variable = place.has_value() ? Inspect(shell, *place) : nullptr;
  if (variable == nullptr) return false;
  if (place->part == Place::Part::kBadSubscript) {
    Warn(shell, "{}: bad array subscript", place->name.text);
  }
  if (place->part == Place::Part::kAll && !variable->Has(kAssociative)) {
    return variable->Count() > 0;
  }
  return Read(variable, *place).has_value();
}

bool IsNameref(Shell& shell, syntax::Name name) {
  const Variable* variable = shell.variables.Find(name).variable;
  return variable != nullptr && variable->is_set && variable->Has(kNameref);
}

std::optional<unsigned> GetAttributes(Shell& shell, syntax::Name name) {
  const Variable* variable = Inspect(shell, Locate(shell, name));
  if (variable == nullptr) return std::nullopt;
  return variable->attributes;
}

std::vector<std::string> VariableNames(Shell& shell) {
  std::vector<std::string> names = shell.variables.Names();
  std::erase_if(names, [&](const std::string& name) {
    if (name == "FUNCNAME") return !shell.in_function();
    if (name == "BASH_EXECUTION_STRING") return shell.options.input != 'c';
    return !shell.variables.Find(name).variable->is_set;
  });
  return names;
}

void PrintVariables(Shell& shell, Output& out) {
  for (const std::string& name : VariableNames(shell)) {
    out.WriteLine(FormatAssignment(*Inspect(shell, name)));
  }
}

bool UsesBytes(Shell& shell) {
  for (const syntax::Name name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const Text* locale = FindPlainText(shell, name);
    if (locale == nullptr || locale->view().empty()) continue;
    return locale->view() == "C" || locale->view() == "POSIX";
  }
  return false;
}

bool SetTemporary(Shell& shell, syntax::Name name, std::string_view value) {
  Place place = Locate(shell, name);
  if (place.part != Place::Part::kWhole) place.name = name;
  const Variable* hidden = shell.variables.Find(place.name).variable;
  if (hidden != nullptr && hidden->Has(kReadOnly)) {
    Warn(shell, "{}: readonly variable", place.name.text);
    return false;
  }
  if (!Admit(shell, place.name.text, value)) return false;
  Variable& variable = shell.variables.Modify(place.name, shell.variables.innermost());
  variable.text.Set(value);
  variable.is_set = true;
  variable.attributes |= kExported;
  shell.variables.environment.reset();
  return true;
}

void PopFunctionScope(Shell& shell) {
  if (const Options* saved = shell.variables.saved_options()) {
    for (const OptionName& option : SetOptions()) {
      shell.options.*option.member = saved->*option.member;
    }
  }
  shell.variables.PopScope();
}

Environment ExportedVariables(Shell& shell) {
  Variables& variables = shell.variables;
  if (variables.environment.has_value()) return *variables.environment;
  std::vector<Environment::Variable> exported;
  bool is_stable = true;
  size_t bytes = 0;
  size_t from_login = 0;
  const auto add = [&](const Variable& variable, Variables::Level level) {
    if (!variable.Has(kExported) || !variable.is_set || variable.Has(kAnyArray)) return;
    if (!IsInnermostExport(variables, variable)) return;
    is_stable = is_stable && variable.special == nullptr;
    const std::string_view value = Inspect(shell, variable.name, level)->text.view();
    RequireMemory(bytes += value.size());
    const size_t place = variable.Has(kFromLogin) ? from_login++ : exported.size();
    exported.emplace(exported.begin() + static_cast<std::ptrdiff_t>(place), variable.name, value);
  };
  for (const auto& [name, value] : LoginEnvironment().variables()) {
    if (variables.TableAt(Variables::kGlobal).Find(name) == nullptr)
      add(*DefaultVariables().Find(name), Variables::kGlobal);
  }
  for (Variables::Level level = Variables::kGlobal; level <= variables.innermost(); ++level) {
    for (const Variable& variable : variables.TableAt(level).all()) add(variable, level);
  }
  const bool is_usual =
      from_login == exported.size() && std::ranges::equal(exported, LoginEnvironment().variables());
  const Environment environment =
      is_usual
          ? LoginEnvironment()
          : Environment(std::move(exported), GetVariable(shell, "PATH").value_or(""), from_login);
  if (is_stable) variables.environment = environment;
  return environment;
}

}  // namespace shunt::shell
