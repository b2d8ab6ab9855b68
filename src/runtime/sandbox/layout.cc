#include "runtime/sandbox/layout.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "base/processes/workers.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/editable_installs.h"
#include "runtime/sandbox/host_files.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

using Kind = SystemEntry::Kind;

// Each is at the top, in /usr, or both.
constexpr std::array kSoftwareFolders{"bin", "sbin", "lib", "lib32", "lib64", "libx32"};
constexpr std::array kOtherUsrFolders{"games", "include", "libexec", "share"};
// What programs need of /etc in order to start. None of it is about the host or its users.
constexpr std::array kSettings{
    "alternatives", "crypto-policies", "fonts",         "ld.so.cache",      "ld.so.conf",
    "ld.so.conf.d", "localtime",       "magic",         "matplotlibrc",     "mime.types",
    "os-release",   "pki/ca-trust",    "pki/tls/certs", "pki/tls/cert.pem", "protocols",
    "services",     "ssl/cert.pem",    "ssl/certs",     "ssl/openssl.cnf",  "terminfo",
    "timezone",     "debian_version"};
// Packages link to these from /usr.
constexpr std::array kVersionedSettings{"java-", "python3."};
// For programs that bring their own list of authorities.
constexpr std::array kCertificateVariables{
    "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",   "NODE_EXTRA_CA_CERTS",
    "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO",  "HTTPLIB2_CA_CERTS"};

SystemEntries SystemSoftware() {
  SystemEntries entries;
  const auto add = [&](std::string_view folder, std::string_view name) {
    std::string path = JoinPath(folder, name);
    if (ExistsOnHost(path)) entries.emplace(std::move(path), SystemEntry{Kind::kPackaged});
  };
  for (const char* name : kSoftwareFolders) {
    add("/", name);
    add("/usr", name);
  }
  for (const char* name : kOtherUsrFolders) add("/usr", name);
  for (const char* name : kSettings) add("/etc", name);
  for (const std::string& name : ListOnHost("/etc")) {
    const auto starts = [&](const char* start) { return name.starts_with(start); };
    if (std::ranges::any_of(kVersionedSettings, starts)) add("/etc", name);
  }
  entries["/etc/passwd"] = {Kind::kText, fmt::format("root:x:0:0:root:/root:/bin/bash\n"
                                                     "{0}:x:{1}:{1}:{0}:/:/bin/bash\n",
                                                     kUserName, kUserId)};
  entries["/etc/group"] = {Kind::kText, fmt::format("root:x:0:\n{}:x:{}:\n", kUserName, kUserId)};
  entries["/etc/hosts"] = {Kind::kText, LocalHosts()};
  entries["/etc/nsswitch.conf"] = {Kind::kText, "passwd: files\ngroup: files\nhosts: files dns\n"};
  entries["/etc/resolv.conf"] = {Kind::kText,
                                 fmt::format("nameserver {}\noptions use-vc\n", kNameServer)};
  return entries;
}

// A shim takes a tenth of a second, so an engine asks each only once.
class ShimAnswers {
 public:
  std::string Find(std::string_view name, const std::vector<std::string>& question) {
    const std::string found = FindOnHostPath(name);
    if (found.empty()) return {};
    if (const std::lock_guard lock(mutex_); answers_.contains(found)) return answers_[found];
    std::string answer = AskShim(found, question);
    const std::lock_guard lock(mutex_);
    return answers_[found] = std::move(answer);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;
};

std::string FindInHostPaths(const SandboxOptions& options, std::string_view name) {
  for (const std::string& folder : options.host_paths) {
    std::string path = fmt::format("{}/bin/{}", folder, name);
    if (ExistsOnHost(path)) return path;
  }
  return {};
}

Expected<Python> FindPython(const SandboxOptions& options, Workers& workers) {
  if (!options.python.empty()) return InspectPython(options.python, Packages::kOfEnvironment);
  if (const std::string listed = FindInHostPaths(options, "python3"); !listed.empty())
    return InspectPython(listed, Packages::kOfEnvironment);
  std::string usual = options.default_python;
  if (const char* named = std::getenv("SHUNT_PYTHON"); usual.empty() && named != nullptr)
    usual = named;
  if (usual.empty()) {
    usual = workers.Shared<ShimAnswers>().Find("python3",
                                               {"-ISc", "import sys; print(sys.executable)"});
  }
  if (usual.empty()) return Fail("there is no CPython on shunt's PATH");
  return InspectPython(usual, Packages::kOfDistribution);
}

}  // namespace

std::string LocalHosts() {
  return fmt::format("127.0.0.1 localhost {}\n::1 ip6-localhost\n", kHostName);
}

bool IsInSystemDirectory(std::string_view path) {
  const std::string_view top = TakeComponent(path);
  return top == "usr" || top == "etc" || std::ranges::count(kSoftwareFolders, top) > 0;
}

Layout::Layout(const SandboxOptions& options, Workers& workers) {
  SystemEntries entries = SystemSoftware();
  if (!options.python.empty()) AddProgramFolder(DirName(options.python));
  for (const std::string& path : options.host_paths) {
    entries[path] = {Kind::kChosen};
    if (ExistsOnHost(JoinPath(path, "bin"))) AddProgramFolder(JoinPath(path, "bin"));
  }
  AddPython(options, workers, entries);
  has_node_ = !FindInHostPaths(options, "node").empty();
  if (!has_node_) {
    const std::string node =
        ShowNode(workers.Shared<ShimAnswers>().Find("node", {"-p", "process.execPath"}), entries);
    has_node_ = !node.empty();
    if (has_node_) AddProgramFolder(DirName(node));
  }

  for (const auto& [path, entry] : entries) {
    if (entry.kind == Kind::kPackaged || entry.kind == Kind::kChosen) shown_paths_.push_back(path);
    // Landlock holds on to a folder itself, so one that was made anew needs another box.
    if (entry.kind == Kind::kChosen)
      fingerprint_ += std::to_string(StatAt(AT_FDCWD, path.c_str()).value_or(FileInfo()).inode);
    // A warm interpreter has read what an editable install was changed to.
    fingerprint_.append(path).append(entry.text).push_back('\0');
  }
  mount_ = {"/", MakeSystemFiles(entries), /*read_only=*/true, /*is_governed=*/false};
}

void Layout::AddPython(const SandboxOptions& options, Workers& workers, SystemEntries& entries) {
  python_ = FindPython(options, workers);
  if (!python_) {
    python_.error().message +=
        ". Install python3, or name an interpreter with `python` in the sandbox's config; or list "
        "`monty` first in `runtimes` for a subset of Python";
    return;
  }
  AddProgramFolder(DirName(python_->program));
  is_python_fixed_ = true;
  std::vector<std::string> writable;
  for (const MountedFolder& folder : options.mounted_folders) {
    if (folder.is_written) writable.push_back(RealPathOnHost(folder.root));
  }
  for (const auto& [path, entry] : python_->entries) {
    const auto covers = [&](const std::string& folder) { return IsWithin(path, folder); };
    const auto overlaps = [&](const std::string& folder) {
      return covers(folder) || IsWithin(folder, path);
    };
    if (std::ranges::any_of(writable, overlaps)) is_python_fixed_ = false;
    if (entry.kind != Kind::kMasked || std::ranges::none_of(options.host_paths, covers))
      entries.emplace(path, entry);
  }
  RedirectEditableInstalls(*python_, options.mounted_folders, entries);
}

void Layout::AddProgramFolder(std::string_view folder) {
  if (folder != "/usr/bin" && std::ranges::count(program_folders_, folder) == 0)
    program_folders_.emplace_back(folder);
}

std::string Layout::SearchPath(std::string_view session_path) const {
  std::vector<std::string> folders;
  for (const std::string_view folder : Split(session_path, ':')) folders.emplace_back(folder);
  const auto system = std::ranges::find_if(
      folders, [](const std::string& folder) { return folder == "/usr/bin" || folder == "/bin"; });
  if (system != folders.end())
    folders.insert(system, program_folders_.begin(), program_folders_.end());
  return Join(folders, ":");
}

std::vector<std::string> Layout::Variables(const Environment& env, bool has_network) const {
  Environment whole = env.With("PATH", SearchPath(env.SearchPath()));
  for (const auto& [name, value] : kDefaultVariables) {
    if (!whole.Get(name)) whole = whole.With(name, value);
  }
  for (const char* name : kCertificateVariables) {
    if (has_network && !whole.Get(name)) whole = whole.With(name, kCertificatesPath);
  }
  // The in-process stdbuf only says what it wants. This library carries that out.
  constexpr const char* kStdbuf = "/usr/libexec/coreutils/libstdbuf.so";
  if ((env.Get("_STDBUF_O") || env.Get("_STDBUF_E") || env.Get("_STDBUF_I")) &&
      access(kStdbuf, R_OK) == 0) {
    const std::optional<std::string_view> others = env.Get("LD_PRELOAD");
    whole = whole.With("LD_PRELOAD", others ? fmt::format("{}:{}", *others, kStdbuf) : kStdbuf);
  }
  std::vector<std::string> variables;
  for (const auto& [name, value] : whole.variables())
    variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

// An interpreter that the agent could change would carry its code from one command to the next.
bool Layout::MayKeepWarm(std::string_view program) const {
  if (!is_python_fixed_ || DirName(program) != DirName(python_->program)) return false;
  return program == python_->program || BaseName(program) == "python3" ||
         BaseName(program) == "python";
}

std::string Layout::Fingerprint(std::string_view warm_program) const {
  if (!MayKeepWarm(warm_program)) return fingerprint_;
  std::string print = fingerprint_ + std::string(warm_program);
  const auto add = [&](const std::string& path) {
    const FileTime changed = StatAt(AT_FDCWD, path.c_str()).value_or(FileInfo()).changed;
    print += fmt::format(" {}.{}", changed.seconds, changed.nanoseconds);
  };
  add(python_->program);
  std::ranges::for_each(python_->package_folders, add);
  return print;
}

}  // namespace shunt::runtime::sandbox
