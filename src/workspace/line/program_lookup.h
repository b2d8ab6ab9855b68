#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/process.h"

// Finding what a command's name stands for, and how a script file is run.

namespace shunt::workspace {

// Where `name` is found in `search_path`, best first. If `is_known`, it also appears to be in each
// system directory.
std::vector<std::string> SearchPath(std::string_view name, bool is_known,
                                    std::string_view search_path, const Files& files);

// The same search, which stops at the first. Empty if that is the known command itself.
Expected<std::string> FindInPath(std::string_view name, bool is_known, std::string_view search_path,
                                 const Files& files);

// The words that run the script at `path`, up to the path itself: those of its #! line, or bash.
// The errors are those of execve(2), with ENOEXEC for a binary file or one of the system's.
Expected<std::vector<std::string>> ReadInterpreter(const std::string& path, const Files& files);

}  // namespace shunt::workspace
