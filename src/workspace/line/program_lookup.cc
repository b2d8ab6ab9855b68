#include "workspace/line/program_lookup.h"

#include "base/io/reader.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/catalog.h"

namespace shunt::workspace {
namespace {

// As much of a file as Linux looks at.
constexpr std::size_t kHeadSize = 256;

std::string PathIn(std::string_view directory, std::string_view name) {
  return JoinPath(directory.empty() ? "." : directory, name);
}

bool IsProgramFile(const std::string& path, Permission wanted, const Files& files) {
  return files.Access(path, wanted) && !files.IsDirectory(path);
}

std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

Expected<std::vector<std::string>> ParseShebang(std::string_view line) {
  if (line.ends_with('\r')) {
    return Fail(ENOENT,
                "cannot execute: its #! line ends in a carriage return (CRLF line endings)");
  }
  line = TrimBlanks(line);
  if (line.empty()) return std::vector<std::string>{"bash"};
  const std::size_t blank = std::min(line.find_first_of(" \t"), line.size());
  const std::string interpreter(line.substr(0, blank));
  const std::string argument(TrimBlanks(line.substr(blank)));
  if (argument.empty()) return std::vector{interpreter};
  // Spares a profile from having to allow env.
  if (policy::ProgramName(interpreter) == "env" && !argument.starts_with('-') &&
      !argument.contains('='))
    return std::vector{argument};
  return std::vector{interpreter, argument};
}

}  // namespace

std::vector<std::string> SearchPath(std::string_view name, bool is_known,
                                    std::string_view search_path, const Files& files) {
  std::vector<std::string> paths;
  for (const std::string_view directory : Split(search_path, ':')) {
    std::string path = PathIn(directory, name);
    const bool is_virtual = is_known && policy::IsSystemDirectory(directory) &&
                            (paths.empty() || directory != "/usr/local/bin");
    if (is_virtual || IsProgramFile(path, Permission::kExecute, files))
      paths.push_back(std::move(path));
  }
  return paths;
}

Expected<std::string> FindInPath(std::string_view name, bool is_known, std::string_view search_path,
                                 const Files& files) {
  std::optional<std::string> not_executable;
  for (std::size_t start = 0; start <= search_path.size();) {
    const std::string_view directory =
        search_path.substr(start, search_path.find(':', start) - start);
    start += directory.size() + 1;
    if (is_known && policy::IsSystemDirectory(directory)) return std::string();
    std::string path = PathIn(directory, name);
    if (IsProgramFile(path, Permission::kExecute, files)) return path;
    if (!not_executable && IsProgramFile(path, Permission::kRead, files)) not_executable = path;
  }
  if (not_executable) return *not_executable;
  return Fail(ENOENT);
}

Expected<std::vector<std::string>> ReadInterpreter(const std::string& path, const Files& files) {
  const FileInfo info = SHUNT_TRY(files.Stat(path));
  if (info.is_directory()) return Fail(EISDIR);
  if (!info.is_regular()) return Fail(EACCES);
  const Expected<void> executable = files.Access(path, Permission::kExecute);
  if (!info.lacks_modes) SHUNT_TRY(executable);
  if (info.is_system) return Fail(ENOEXEC, "cannot execute: no runtime runs the host's programs");
  try {
    Reader reader(SHUNT_TRY(files.Open(path)));
    const std::string_view head = reader.NextBytes(kHeadSize);
    const std::string_view line = head.substr(0, head.find('\n'));
    if (!head.starts_with("\177ELF")) SHUNT_TRY(executable);
    if (line.contains('\0')) return Fail(ENOEXEC, "cannot execute binary file: Exec format error");
    return ParseShebang(line.starts_with("#!") ? line.substr(2) : "");
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

}  // namespace shunt::workspace
