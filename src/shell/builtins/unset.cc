#include "shell/builtins/arguments.h"
#include "shell/builtins/declarations.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

bool UnsetFunction(Invocation& call, const std::string& name) {
  const auto found = call.shell.functions->find(name);
  if (found == call.shell.functions->end()) return true;
  if (found->second.readonly) {
    call.Warn("{}: cannot unset: readonly function", name);
    return false;
  }
  call.shell.functions.Write().erase(name);
  return true;
}

bool UnsetOperand(Invocation& call, const BuiltinOptions& options, const std::string& operand) {
  Shell& shell = call.shell;
  if (options.Has('f')) return UnsetFunction(call, operand);
  if (options.Has('n')) {
    const Variable* variable = shell.variables.Find(operand).variable;
    return variable == nullptr || !variable->Has(kNameref) || Unset(shell, {.name = operand});
  }
  const std::optional<Place> place = LocateReference(shell, operand);
  if (options.Has('v')) return place.has_value() ? Unset(shell, *place) : CheckName(call, operand);
  if (!place.has_value() || shell.variables.Find(place->name).variable == nullptr) {
    return UnsetFunction(call, operand);
  }
  return Unset(shell, *place);
}

}  // namespace

int UnsetBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "fnv");
  if (!options.has_value()) return kUsageStatus;
  if (options->Has('f') && options->Has('v')) {
    call.Warn("cannot simultaneously unset a function and a variable");
    return 1;
  }
  int status = 0;
  for (const std::string& operand : options->operands) {
    CheckBudget();
    if (!UnsetOperand(call, *options, operand)) status = 1;
  }
  return status;
}

}  // namespace shunt::shell
