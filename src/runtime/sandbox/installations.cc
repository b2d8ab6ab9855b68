#include "runtime/sandbox/installations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/processes/child.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/host_files.h"

namespace shunt::runtime::sandbox {
namespace {

std::string PrefixOf(std::string_view program) { return std::string(DirName(DirName(program))); }

// The value of a key in a pyvenv.cfg.
std::string ValueIn(std::string_view text, std::string_view key) {
  for (const std::string_view line : Split(text, '\n')) {
    const std::size_t sign = line.find('=');
    if (sign != std::string_view::npos && TrimSpace(line.substr(0, sign)).ends_with(key))
      return std::string(TrimSpace(line.substr(sign + 1)));
  }
  return {};
}

// The name of the folder in which an interpreter finds its standard library, as "python3.11".
std::string FindLibraryName(const std::string& interpreter) {
  const std::string prefix = PrefixOf(interpreter);
  std::vector<std::string> names = ListOnHost(JoinPath(prefix, "lib"));
  names.emplace(names.begin(), BaseName(interpreter));
  for (const std::string& name : names) {
    for (const char* lib : {"lib", "lib64"}) {
      if (name.starts_with("python3.") &&
          ExistsOnHost(fmt::format("{}/{}/{}/os.py", prefix, lib, name)))
        return name;
    }
  }
  return {};
}

void ShowEach(const std::string& folder, std::initializer_list<std::string_view> names,
              SystemEntries& entries) {
  for (const std::string_view name : names) Show(JoinPath(folder, name), entries);
}

template <typename Test>
void ShowThose(const std::string& folder, Test is_wanted, SystemEntries& entries) {
  for (const std::string& name : ListOnHost(folder)) {
    if (is_wanted(name)) Show(JoinPath(folder, name), entries);
  }
}

void ShowSharedLibraries(const std::string& prefix, SystemEntries& entries) {
  const auto is_library = [](const std::string& name) {
    return name.ends_with(".so") || name.contains(".so.");
  };
  ShowThose(JoinPath(prefix, "lib"), is_library, entries);
}

// A prefix that other software shares gives only what names Python in its #! line.
void ShowScripts(const std::string& prefix, SystemEntries& entries) {
  const std::string bin = JoinPath(prefix, "bin");
  if (ExistsOnHost(JoinPath(prefix, "conda-meta")))
    return ShowEach(prefix, {"bin", "lib", "libexec", "include", "share", "ssl"}, entries);
  if (prefix != "/usr/local") return Show(bin, entries);
  const auto is_script = [&](const std::string& name) {
    const std::string head = ReadHeadOnHost(JoinPath(bin, name));
    return head.starts_with("#!") && head.substr(0, head.find('\n')).contains("python");
  };
  ShowThose(bin, is_script, entries);
}

void ShowBase(const std::string& base, const std::string& name, bool with_packages,
              Python& python) {
  std::string prefix = PrefixOf(base);
  SystemEntries& entries = python.entries;
  const auto add_packages = [&](const std::string& folder) {
    if (ExistsOnHost(folder)) python.package_folders.push_back(folder);
  };
  if (prefix == "/usr") {
    add_packages("/usr/lib/python3/dist-packages");
    for (const char* lib : {"lib", "lib64"})
      add_packages(fmt::format("/usr/{}/{}/site-packages", lib, name));
    if (!with_packages) return;
    prefix = "/usr/local";  // Where pip installs for it.
  }
  for (const char* lib : {"lib", "lib64"}) {
    const std::string library = fmt::format("{}/{}/{}", prefix, lib, name);
    if (RealPathOnHost(library) != library) continue;
    Show(library, entries);
    for (const char* packages : {"site-packages", "dist-packages"}) {
      const std::string folder = JoinPath(library, packages);
      if (with_packages) add_packages(folder);
      if (!with_packages) entries.emplace(folder, SystemEntry{SystemEntry::Kind::kMasked});
    }
  }
  if (!IsWithin(base, prefix)) return;
  ShowEach(prefix, {"include/" + name, "share/zoneinfo", "share/terminfo"}, entries);
  ShowSharedLibraries(prefix, entries);
  const auto is_interpreter = [](const std::string& file) { return file.starts_with("python"); };
  ShowThose(JoinPath(prefix, "bin"), is_interpreter, entries);
}

// pyenv's shim is a long shell script, and what it would choose is in one small file.
std::string FindPyenvChoice(const std::string& shim) {
  const std::string root = PrefixOf(shim);
  const char* const named = std::getenv("PYENV_VERSION");
  const std::string version = named != nullptr ? named : ReadHeadOnHost(JoinPath(root, "version"));
  return RealPathOnHost(
      fmt::format("{}/versions/{}/bin/{}", root, TrimSpace(version), BaseName(shim)));
}

}  // namespace

Expected<Python> InspectPython(const std::string& program, Packages packages) {
  const std::string environment = PrefixOf(program);
  const std::string settings = ReadHeadOnHost(JoinPath(environment, "pyvenv.cfg"));
  const std::string home = ValueIn(settings, "home");
  std::string base = RealPathOnHost(program);
  // An environment may hold a copy in place of a link.
  if (IsAbsolute(home) && IsWithin(base, environment))
    base = RealPathOnHost(JoinPath(home, "python3"));
  const std::string name = BaseName(base).starts_with("python") ? FindLibraryName(base) : "";
  if (name.empty()) return Fail("{} is not CPython 3 with its standard library", program);

  const bool is_whole = packages == Packages::kOfEnvironment;
  const bool is_virtual = is_whole && IsAbsolute(home);
  Python python{is_whole ? program : base, name.substr(name.find('3'))};
  const bool has_base_packages =
      is_whole && (!is_virtual || ValueIn(settings, "include-system-site-packages") == "true");
  ShowBase(base, name, has_base_packages, python);
  if (is_virtual) {
    if (!has_base_packages) python.package_folders.clear();
    python.package_folders.push_back(fmt::format("{}/lib/{}/site-packages", environment, name));
    ShowEach(environment, {"bin", "lib", "lib64", "include", "share", "etc", "pyvenv.cfg"},
             python.entries);
    if (RealPathOnHost(JoinPath(home, "python3")) == base)
      ShowWithLinks(JoinPath(home, "python3"), python.entries);
  } else if (is_whole) {
    ShowScripts(PrefixOf(base) == "/usr" ? "/usr/local" : PrefixOf(base), python.entries);
  }
  ShowWithLinks(python.program, python.entries);
  for (const char* alias : {"python", "python3"}) {
    const std::string path = JoinPath(DirName(python.program), alias);
    if (RealPathOnHost(path) == RealPathOnHost(python.program)) {
      ShowWithLinks(path, python.entries);
    } else if (!is_virtual || !ExistsOnHost(path)) {
      python.entries[path] = {SystemEntry::Kind::kLink, std::string(BaseName(python.program))};
    }
  }
  return python;
}

std::vector<std::string> ListPackages(const Python& python) {
  std::vector<std::string> packages;
  for (const std::string& folder : python.package_folders) {
    for (std::string& name : ListOnHost(folder)) {
      if (!name.ends_with(".dist-info") && !name.ends_with(".egg-info")) continue;
      name.resize(std::min(name.find('-'), name.rfind('.')));
      for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      packages.push_back(std::move(name));
    }
  }
  std::ranges::sort(packages);
  packages.erase(std::ranges::unique(packages).begin(), packages.end());
  return packages;
}

std::string ShowNode(const std::string& program, SystemEntries& entries) {
  std::string real = RealPathOnHost(program);
  if (!BaseName(real).starts_with("node")) return {};
  if (const std::string prefix = PrefixOf(real); prefix != "/usr") {
    Show(real, entries);
    ShowEach(prefix, {"bin/node", "bin/npm", "bin/npx", "lib/node_modules/npm", "include/node"},
             entries);
    ShowSharedLibraries(prefix, entries);
  }
  return real;
}

std::string AskShim(const std::string& program, const std::vector<std::string>& words) {
  const bool is_script = ReadHeadOnHost(program).starts_with("#!");
  if (!is_script && BaseName(DirName(program)) != "shims") return program;
  if (std::string chosen = FindPyenvChoice(program); !chosen.empty()) return chosen;
  // From the root, since a file in the working directory could choose the version.
  Child::Options options{{"/bin/sh", "-c", R"(cd / && exec "$0" "$@")", program}};
  options.argv.insert(options.argv.end(), words.begin(), words.end());
  for (char** variable = environ; *variable != nullptr; ++variable)
    options.env.emplace_back(*variable);
  const Expected<std::unique_ptr<Child>> shim = Child::Start(options);
  if (!shim) return program;
  std::string answer;
  std::array<char, 1024> piece;
  while (const std::size_t size = answer.contains('\n') ? 0 : (*shim)->Read(piece))
    answer.append(piece.data(), size);
  return IsAbsolute(answer) ? answer.substr(0, answer.find('\n')) : program;
}

}  // namespace shunt::runtime::sandbox
