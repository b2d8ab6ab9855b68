#pragma once

#include <string>
#include <string_view>

// Work on the text of paths. Nothing here looks at a filesystem.

namespace shunt {

inline bool IsAbsolute(std::string_view path) { return path.starts_with('/'); }

// `name` below `directory`, with no doubled slash. An absolute `name` stands alone.
std::string JoinPath(std::string_view directory, std::string_view name);

// Absolute, with no ".", "..", doubled or trailing slash. `cwd` is absolute.
std::string NormalizePath(std::string_view cwd, std::string_view path);

// The root keeps its slash.
std::string_view WithoutTrailingSlashes(std::string_view path);

// As the tools of these names.
std::string_view BaseName(std::string_view path);
std::string_view DirName(std::string_view path);

// Whether `path` is `directory` or lies below it. Both are normalised.
bool IsWithin(std::string_view path, std::string_view directory);

// Removes and returns the first component of `rest`. Empty when none is left.
inline std::string_view TakeComponent(std::string_view& rest) {
  const char* start = rest.begin();
  while (start != rest.end() && *start == '/') ++start;
  const char* end = start;
  while (end != rest.end() && *end != '/') ++end;
  rest = {end, rest.end()};
  return {start, end};
}

}  // namespace shunt
