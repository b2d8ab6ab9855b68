#include "runtime/sandbox/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::array kMainPrograms{"git", "make",    "cmake", "gcc",   "g++",  "clang",
                                   "go",  "cargo",   "java",  "npm",   "perl", "ruby",
                                   "php", "sqlite3", "pip",   "pytest"};
// Of a long list, these are named first.
constexpr std::array kMainPackages{"matplotlib",   "numpy",   "openpyxl", "pandas", "pillow",
                                   "polars",       "pyarrow", "pytest",   "pyyaml", "requests",
                                   "scikit_learn", "scipy",   "torch"};

std::string DescribePython(const Python& python) {
  constexpr std::size_t kMostNamed = 15;
  std::vector<std::string> packages = ListPackages(python);
  const std::string start = "python3 is CPython " + python.version;
  if (packages.empty()) return start + " with the standard library and no packages";
  std::ranges::stable_partition(packages, [](const std::string& name) {
    return std::ranges::count(kMainPackages, name) > 0;
  });
  const std::size_t count = packages.size();
  packages.resize(std::min(count, kMostNamed));
  return fmt::format("{} with the packages {}{}", start, Join(packages, ", "),
                     count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "");
}

bool HasProgram(const Layout& layout, std::string_view name) {
  const std::string search_path = layout.SearchPath(kDefaultSearchPath);
  return std::ranges::any_of(Split(search_path, ':'), [&](std::string_view folder) {
    const std::string path = JoinPath(folder, name);
    const Expected<Reached> shown = layout.mount().backend->Lookup({}, path.substr(1));
    return shown && shown->length + 1 == path.size();
  });
}

}  // namespace

std::string Summarize(const Layout& layout) {
  std::vector<std::string> programs;
  if (layout.has_node()) programs.emplace_back("node");
  for (const char* name : kMainPrograms) {
    if (HasProgram(layout, name)) programs.emplace_back(name);
  }
  return fmt::format("real programs{}; {}",
                     programs.empty() ? "" : ", such as " + Join(programs, ", "),
                     layout.python() ? DescribePython(*layout.python()) : "there is no CPython");
}

}  // namespace shunt::runtime::sandbox
