// The table of builtins, and those of them that neither the interpreter nor the variables own.
#pragma once

#include <span>
#include <string_view>

#include "shell/builtins/builtin.h"

namespace shunt::shell {

struct BuiltinEntry {
  Builtin builtin;
  std::string_view synopsis;  // What follows the name in the usage line.
  std::string_view summary;
};

// Sorted by name.
std::span<const BuiltinEntry> AllBuiltins();
// Null if there is none. It may be disabled.
const BuiltinEntry* FindBuiltinEntry(std::string_view name);
bool IsEnabled(const Shell& shell, const BuiltinEntry& entry);
void SetEnabled(Shell& shell, const BuiltinEntry& entry, bool enabled);

// As `help NAME` prints it.
void PrintHelp(Output& out, const BuiltinEntry& entry);
std::string UsageLine(const BuiltinEntry& entry);

int AliasBuiltin(Invocation& call);
int BracketBuiltin(Invocation& call);
int CdBuiltin(Invocation& call);
int CompgenBuiltin(Invocation& call);
int DirsBuiltin(Invocation& call);
int EchoBuiltin(Invocation& call);
int EnableBuiltin(Invocation& call);
int GetoptsBuiltin(Invocation& call);
int HashBuiltin(Invocation& call);
int HelpBuiltin(Invocation& call);
int HistoryBuiltin(Invocation& call);
int MapfileBuiltin(Invocation& call);
int PopdBuiltin(Invocation& call);
int PrintfBuiltin(Invocation& call);
int PushdBuiltin(Invocation& call);
int PwdBuiltin(Invocation& call);
int ReadBuiltin(Invocation& call);
int SetBuiltin(Invocation& call);
int ShiftBuiltin(Invocation& call);
int ShoptBuiltin(Invocation& call);
int TestBuiltin(Invocation& call);
int TimesBuiltin(Invocation& call);
int TypeBuiltin(Invocation& call);
int UlimitBuiltin(Invocation& call);
int UmaskBuiltin(Invocation& call);
int UnaliasBuiltin(Invocation& call);

}  // namespace shunt::shell
