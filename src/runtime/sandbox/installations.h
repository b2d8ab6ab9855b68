#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "vfs/disk/system_files.h"

// Finds what belongs to the host's Python and node, from their files alone: an environment may lie
// where the agent can write, so nothing in it may run outside the sandbox.

namespace shunt::runtime::sandbox {

struct Python {
  std::string program;
  std::string version;                       // As "3.11".
  std::vector<std::string> package_folders;  // Those that it may import from.
  SystemEntries entries;
};

enum class Packages : bool { kOfDistribution, kOfEnvironment };

// `program` is absolute. The error says what it is instead.
Expected<Python> InspectPython(const std::string& program, Packages packages);

// The names of its installed packages, in lower case and sorted.
std::vector<std::string> ListPackages(const Python& python);

// Shows node, with its npm. Returns the real program's path, or nothing if it is no node.
std::string ShowNode(const std::string& program, SystemEntries& entries);

// If `program` is a version manager's script, runs it with `words` to have it print the real
// program's path. Only for what shunt's own PATH names.
std::string AskShim(const std::string& program, const std::vector<std::string>& words);

}  // namespace shunt::runtime::sandbox
