#include <algorithm>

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

// Whether the subscript's own brackets and quotes are paired.
bool IsClosedAtEnd(std::string_view reference) {
  int depth = 0;
  for (size_t i = reference.find('['); i < reference.size(); ++i) {
    const char c = reference[i];
    if (c == '\\') ++i;
    if ((c == '\'' || c == '"') && (i = reference.find(c, i + 1)) == std::string_view::npos) break;
    if (c == '[') ++depth;
    if (c == ']' && --depth == 0) return i + 1 == reference.size();
  }
  return false;
}

// bash takes any key from a word typed as name[...], but reads a quoted word's text afresh.
bool NamesElement(const Shell& shell, std::string_view operand) {
  if (shell.options.assoc_expand_once || IsClosedAtEnd(operand)) return true;
  if (shell.command == nullptr || shell.command->kind != syntax::CommandKind::kSimple) return true;
  const std::string_view start = operand.substr(0, operand.find('[') + 1);
  return std::ranges::any_of(
      shell.command->As<syntax::SimpleCommand>().words,
      [&](const syntax::Word& word) { return word.text.starts_with(start); });
}

bool UnsetOperand(Invocation& call, const BuiltinOptions& options, const std::string& operand) {
  Shell& shell = call.shell;
  if (options.Has('f')) return UnsetFunction(call, operand);
  if (options.Has('n')) {
    const Variable* variable = shell.variables.Find(operand).variable;
    return variable == nullptr || !variable->Has(kNameref) || Unset(shell, {.name = operand});
  }
  const bool is_valid = !operand.contains('[') || NamesElement(shell, operand);
  const std::optional<Place> place = is_valid ? LocateReference(shell, operand) : std::nullopt;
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
