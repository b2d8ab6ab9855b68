#include "policy/catalog.h"

#include <algorithm>
#include <unordered_set>

#include "base/text/path.h"
#include "commands/table.h"
#include "runtime/interpreter_specs.h"
#include "shell/session_shell.h"

namespace shunt::policy {
namespace {

// The words after a builtin's options.
std::span<const std::string> BuiltinOperands(std::span<const std::string> words) {
  const bool is_exec = words.front() == "exec";
  words = words.subspan(1);
  while (!words.empty() && words.front().size() > 1 && words.front().starts_with('-')) {
    const std::string& option = words.front();
    const bool has_value = is_exec && option.ends_with('a') && words.size() > 1;
    words = words.subspan(has_value ? 2 : 1);
    if (option == "--") break;
  }
  return words;
}

Usage BuiltinUsage(std::span<const std::string> words) {
  const std::string& name = words.front();
  const std::span<const std::string> operands = BuiltinOperands(words);
  Usage usage;
  if (operands.empty()) return usage;
  if (name == "command" || name == "builtin" || name == "exec") {
    const auto options = words.subspan(1, words.size() - 1 - operands.size());
    const bool only_looks = std::ranges::any_of(options, [&](const std::string& option) {
      return name == "command" && option.find_first_of("vV") != std::string::npos;
    });
    if (!only_looks) usage.commands.emplace_back(operands.begin(), operands.end());
  } else if (name == "source" || name == ".") {
    usage.reads.push_back(operands.front());
    usage.runs_unseen = true;
  } else if ((name == "cd" || name == "pushd") && operands.front() != "-") {
    usage.reads.push_back(operands.front());
  } else if (name == "trap" && operands.size() > 1 && operands.front() != "-") {
    usage.scripts.push_back(operands.front());
  } else if (name == "eval") {
    std::string& script = usage.scripts.emplace_back();
    for (const std::string& operand : operands) script += operand + ' ';
  }
  return usage;
}

}  // namespace

const Command* FindProgram(std::string_view name) {
  if (name == "bash" || name == "sh") return &shell::BashSpec();
  return commands::Find(name);
}

const Command* FindSpec(std::string_view name) {
  if (name == "python3" || name == "python") return &runtime::PythonSpec();
  if (name == "node" || name == "js") return &runtime::NodeSpec();
  return FindProgram(name);
}

bool IsSystemDirectory(std::string_view directory) {
  if (directory.ends_with('/')) directory.remove_suffix(1);
  return directory == "/usr/bin" || directory == "/bin" || directory == "/usr/local/bin";
}

std::string_view ProgramName(std::string_view word) {
  return IsAbsolute(word) && IsSystemDirectory(DirName(word)) ? BaseName(word) : word;
}

Usage UsageOf(std::span<const std::string> words) {
  if (words.empty()) return {};
  const std::string_view name = ProgramName(words.front());
  if (const Command* spec = FindSpec(name)) return spec->Inspect(words);
  if (shell::IsBuiltin(name)) return BuiltinUsage(words);
  if (name.contains('/')) return {.reads = {words.front()}, .runs_unseen = true};
  return {};
}

void AddPaths(std::span<const std::string> words, const Usage& usage, std::string_view cwd,
              RouteCommand& command) {
  const auto resolve = [&](std::span<const std::string> typed, std::vector<std::string>& paths) {
    for (const std::string& word : typed) {
      if (!word.empty() && word.front() != kUnknownStart) paths.push_back(NormalizePath(cwd, word));
    }
  };
  resolve(usage.reads, command.reads);
  resolve(usage.writes, command.writes);

  std::unordered_set<std::string_view> declared(usage.reads.begin(), usage.reads.end());
  declared.insert(usage.writes.begin(), usage.writes.end());
  std::vector<std::string> named;
  for (const std::string& word : words) {
    const bool is_name = &word == words.data() && !word.contains('/');
    if (IsAbsolute(word) || (!is_name && declared.contains(word))) resolve({&word, 1}, named);
  }
  // These add the ones that are only part of a word, or implied.
  named.insert(named.end(), command.reads.begin(), command.reads.end());
  named.insert(named.end(), command.writes.begin(), command.writes.end());
  std::unordered_set<std::string_view> seen;
  for (const std::string& path : named) {
    if (seen.insert(path).second) command.paths.push_back(path);
  }
}

}  // namespace shunt::policy
