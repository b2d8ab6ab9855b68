#pragma once

#include <span>
#include <string>
#include <string_view>

#include "shunt/policy.h"
#include "toolkit/command.h"

// What the workspace knows about command names, and about the paths in a command's words.

namespace shunt::policy {

// The command that runs in-process under this name, or null.
const Command* FindProgram(std::string_view name);
// As FindProgram(), and also the specs of the interpreters that runtimes serve.
const Command* FindSpec(std::string_view name);

// Whether programs appear to live in this directory.
bool IsSystemDirectory(std::string_view directory);
// "rm" for "/bin/rm". Any other word stays as it is.
std::string_view ProgramName(std::string_view word);

// What the words of a program or a builtin would do. Empty for a name with no spec.
Usage UsageOf(std::span<const std::string> words);

// Adds the paths of a command to its `paths`, `reads` and `writes`, in the order of its words.
// Words that start with an unknown expansion name no path.
void AddPaths(std::span<const std::string> words, const Usage& usage, std::string_view cwd,
              RouteCommand& command);

// Stands for the unknown start of a word. No real word can hold it.
inline constexpr char kUnknownStart = '\0';

}  // namespace shunt::policy
