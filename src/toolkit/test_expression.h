#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "toolkit/services.h"
#include "vfs/files.h"

// The expressions of `test`, for the builtin and for GNU's program.

namespace shunt {

// Whether -LETTER asks about a file.
bool IsFileTest(char letter);
bool TestFile(const Files& files, CommandCatalog& catalog, char letter, std::string_view path);
// `op` is -nt, -ot or -ef.
bool CompareFiles(const Files& files, std::string_view op, std::string_view left,
                  std::string_view right);

// Answers -o, -v and -R, which only a shell can.
using ShellTest = std::function<bool(char letter, std::string_view operand)>;

// With `shell_test`, the operators and messages are bash's; without, GNU's. The error is a message.
Expected<bool> EvaluateTest(std::span<const std::string> words, const Files& files,
                            CommandCatalog& catalog, const ShellTest& shell_test = {});

}  // namespace shunt
