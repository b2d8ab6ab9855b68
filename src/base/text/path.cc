#include "base/text/path.h"

#include <algorithm>

#include "base/text/short_names.h"

namespace shunt {
namespace {

void AppendComponents(std::string& normal, std::string_view path) {
  for (std::string_view name; !(name = TakeComponent(path)).empty();) {
    if (name == "..") {
      if (!normal.empty()) normal.resize(normal.rfind('/'));
    } else if (name != ".") {
      normal += '/';
      normal += name;
    }
  }
}

}  // namespace

std::string JoinPath(std::string_view directory, std::string_view name) {
  if (directory.empty() || IsAbsolute(name)) return std::string(name);
  std::string joined;
  joined.reserve(directory.size() + 1 + name.size());
  joined += directory;
  if (!directory.ends_with('/')) joined += '/';
  joined += name;
  return joined;
}

std::string NormalizePath(std::string_view cwd, std::string_view path) {
  std::string normal;
  if (!IsAbsolute(path)) AppendComponents(normal, cwd);
  AppendComponents(normal, path);
  if (normal.empty()) normal = "/";
  return normal;
}

std::string_view WithoutTrailingSlashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string_view BaseName(std::string_view path) {
  path = WithoutTrailingSlashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string_view DirName(std::string_view path) {
  path = WithoutTrailingSlashes(path);
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return WithoutTrailingSlashes(path.substr(0, slash + 1));
}

bool IsWithin(std::string_view path, std::string_view directory) {
  const std::size_t size = directory.size();
  const bool ends_there =
      path.size() == size || IsOneOf(directory, "/") || (path.size() > size && path[size] == '/');
  return ends_there && IsSameShort(path.substr(0, size), directory);
}

}  // namespace shunt
