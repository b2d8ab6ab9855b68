// The options and listings of declare and its kin.
#include "shell/builtins/declare.h"

#include "shell/builtins/arguments.h"
#include "shell/builtins/declarations.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/listing.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

bool ReadLetter(Declaration& declaration, char sign, char letter) {
  if (const size_t bit = kAttributeLetters.find(letter); bit != std::string_view::npos) {
    (sign == '-' ? declaration.on : declaration.off) |= 1U << bit;
    return true;
  }
  if (letter == 'f' || letter == 'F') declaration.functions = sign == '-';
  if (letter == 'F') declaration.only_names = true;
  if (letter == 'p') declaration.print = true;
  if (letter == 'g') declaration.global = sign == '-';
  if (letter == 'I') declaration.inherit = true;
  return std::string_view("fFpgI").contains(letter);
}

// Unlike other builtins' options, these may start with a plus sign.
std::optional<Declaration> ParseDeclaration(Invocation& call) {
  Declaration declaration{.operands = call.args};
  while (!declaration.operands.empty()) {
    const std::string_view word = declaration.operands.front();
    if (word.size() < 2 || (word[0] != '-' && word[0] != '+')) break;
    declaration.operands = declaration.operands.subspan(1);
    if (word == "--") break;
    for (const char letter : word.substr(1)) {
      if (ReadLetter(declaration, word[0], letter)) continue;
      if (word != "--help") call.Warn("{}{}: invalid option", word[0], letter);
      PrintUsage(call);
      return std::nullopt;
    }
  }
  return declaration;
}

unsigned AttributesOf(const Function& function) {
  return (function.readonly ? kReadOnly : 0) | (function.traced ? kTraced : 0) |
         (function.exported ? kExported : 0);
}

void PrintFunction(Invocation& call, const Declaration& declaration, std::string_view name,
                   const Function& function) {
  const unsigned attributes = AttributesOf(function);
  const bool shows_attributes = declaration.print || declaration.operands.empty();
  if (!declaration.only_names) call.out.WriteLine(syntax::PrintFunction(*function.definition));
  if (shows_attributes && (declaration.only_names || attributes != 0)) {
    call.out.Print("declare -f{} {}\n", AttributeLetters(attributes), name);
  } else if (declaration.only_names && call.shell.options.extdebug) {
    call.out.Print("{} {} {}\n", name, function.definition->line, function.source);
  } else if (declaration.only_names) {
    call.out.WriteLine(name);
  }
}

void ListFunctions(Invocation& call, const Declaration& declaration) {
  for (const auto& [name, function] : *call.shell.functions) {
    if (declaration.on == 0 || (AttributesOf(function) & declaration.on) != 0) {
      PrintFunction(call, declaration, name, function);
    }
  }
}

bool DeclareFunction(Invocation& call, const Declaration& declaration, const std::string& name) {
  const auto found = call.shell.functions->find(name);
  if (found == call.shell.functions->end()) {
    if (declaration.in_place) {
      call.Warn("{}: not a function", name);
    } else if (declaration.print) {
      call.Warn("{}: not found", name);
    } else if (name.contains('=')) {
      call.Warn("cannot use `-f' to make functions");
    }
    return false;
  }
  if (declaration.print || (declaration.on | declaration.off) == 0) {
    PrintFunction(call, declaration, name, found->second);
    return true;
  }
  if (found->second.readonly && (declaration.off & kReadOnly) != 0) {
    call.Warn("{}: readonly function", name);
    return false;
  }
  Function& function = call.shell.functions.Write().find(name)->second;
  const unsigned attributes = (AttributesOf(function) | declaration.on) & ~declaration.off;
  function.readonly = (attributes & kReadOnly) != 0;
  function.traced = (attributes & kTraced) != 0;
  function.exported = (attributes & kExported) != 0;
  return true;
}

void ListVariables(Invocation& call, const Declaration& declaration) {
  const unsigned kind = declaration.on & kAnyArray;
  const unsigned others = declaration.on & ~kAnyArray;
  for (const std::string& name : call.shell.variables.Names()) {
    const Variable& stored = *call.shell.variables.Find(name).variable;
    if ((kind != 0 && !stored.Has(kind)) || (others != 0 && !stored.Has(others))) continue;
    std::string line = FormatDeclaration(*Inspect(call.shell, name));
    if (declaration.in_place && call.shell.options.posix) {
      line.replace(0, line.find(' ', line.find('-')), call.name);
    }
    call.out.WriteLine(line);
  }
}

void ListLocals(Invocation& call) {
  const Variables::Level level = call.shell.variables.FunctionLevel();
  for (const std::string& name : call.shell.variables.NamesIn(level)) {
    call.out.WriteLine(FormatDeclaration(*Inspect(call.shell, name, level)));
  }
}

void List(Invocation& call, const Declaration& declaration) {
  if (declaration.functions) return ListFunctions(call, declaration);
  if (call.name == "local") return ListLocals(call);
  if (declaration.print || declaration.on != 0) return ListVariables(call, declaration);
  PrintVariables(call.shell, call.out);
  ListFunctions(call, declaration);
}

bool PrintVariable(Invocation& call, const std::string& name) {
  const Variables& variables = call.shell.variables;
  const Variable* variable = Inspect(call.shell, name);
  if (variable == nullptr ||
      (call.name == "local" && variables.Find(name).level < variables.FunctionLevel())) {
    call.Warn("{}: not found", name);
    return false;
  }
  call.out.WriteLine(FormatDeclaration(*variable));
  return true;
}

bool DeclareOperand(Invocation& call, const Declaration& declaration, const std::string& operand) {
  if (declaration.functions) return DeclareFunction(call, declaration, operand);
  if (declaration.print) return PrintVariable(call, operand);
  if (operand == "-" && !declaration.in_place && call.shell.in_function()) {
    call.shell.variables.SaveOptions(call.shell.options);
    return true;
  }
  return DeclareVariable(call, declaration, operand);
}

int Declare(Invocation& call, const Declaration& declaration) {
  if (declaration.operands.empty()) List(call, declaration);
  int status = 0;
  for (const std::string& operand : declaration.operands) {
    if (!DeclareOperand(call, declaration, operand)) status = 1;
  }
  return status;
}

int GiveAttribute(Invocation& call, Attribute attribute) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "aAfnp");
  if (!options.has_value()) return kUsageStatus;
  Declaration declaration{
      .functions = options->Has('f'), .in_place = true, .operands = options->operands};
  if (!options->Has('n') || declaration.operands.empty()) {
    declaration.on = attribute;
  } else if (attribute == kExported) {
    declaration.off = attribute;
  }
  if (options->Has('a')) declaration.on |= kIndexed;
  if (options->Has('A')) declaration.on |= kAssociative;
  return Declare(call, declaration);
}

}  // namespace

int DeclareBuiltin(Invocation& call) {
  const std::optional<Declaration> declaration = ParseDeclaration(call);
  return declaration.has_value() ? Declare(call, *declaration) : kUsageStatus;
}

int LocalBuiltin(Invocation& call) {
  if (call.shell.in_function()) return DeclareBuiltin(call);
  call.Warn("can only be used in a function");
  return 1;
}

int ExportBuiltin(Invocation& call) { return GiveAttribute(call, kExported); }

int ReadonlyBuiltin(Invocation& call) { return GiveAttribute(call, kReadOnly); }

}  // namespace shunt::shell
