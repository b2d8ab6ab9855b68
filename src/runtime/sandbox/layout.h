#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/sandbox/installations.h"
#include "runtime/sandbox/options.h"
#include "toolkit/process.h"
#include "vfs/mount_table.h"

namespace shunt::runtime::sandbox {

// What a program gets unless the session exports its own.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kDefaultVariables{
    {{"HOME", "/"}, {"LANG", "C.UTF-8"}, {"TZ", "UTC"}}};

// Where programs look names up. The broker answers there, over TCP.
inline constexpr std::string_view kNameServer = "127.0.0.53";
// With a network: the authorities that the host trusts, and shunt's own.
inline constexpr std::string_view kCertificatesPath = "/etc/shunt-certificates.pem";

// The start of /etc/hosts.
std::string LocalHosts();

// Whether `path` lies in one of the top directories that hold the system's software.
bool IsInSystemDirectory(std::string_view path);

// What one sandbox runtime shows of the host, and where its programs are. Making one looks at the
// host; afterwards it is immutable.
class Layout {
 public:
  Layout(const SandboxOptions& options, Workers& workers);

  const Mount& mount() const { return mount_; }
  const std::vector<std::string>& shown_paths() const { return shown_paths_; }
  // The error says how to get one.
  const Expected<Python>& python() const { return python_; }
  bool has_node() const { return has_node_; }

  // The session's PATH, with the folders of Python, node and `host_paths` ahead of the system's.
  std::string SearchPath(std::string_view session_path) const;
  // NAME=VALUE.
  std::vector<std::string> Variables(const Environment& env, bool has_network) const;

  bool MayKeepWarm(std::string_view program) const;
  // Boxes with the same fingerprint can stand in for each other. For a warm interpreter, it changes
  // when a package is installed.
  std::string Fingerprint(std::string_view warm_program) const;

 private:
  void AddPython(const SandboxOptions& options, Workers& workers, SystemEntries& entries);
  void AddProgramFolder(std::string_view folder);

  Mount mount_;
  std::vector<std::string> shown_paths_;
  std::vector<std::string> program_folders_;
  std::string fingerprint_;
  Expected<Python> python_;
  bool is_python_fixed_ = false;  // No agent can change it through a disk mount.
  bool has_node_ = false;
};

}  // namespace shunt::runtime::sandbox
