#include "runtime/sandbox/broker/own_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/layout.h"
#include "vfs/disk/disk_file.h"
#include "vfs/disk/system_files.h"
#include "vfs/ram/ram.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::string_view kGitSettingsPath = "/etc/gitconfig";
constexpr std::string_view kHostsPath = "/etc/hosts";
constexpr std::string_view kSystemCertificatesPath = "/etc/ssl/certs/ca-certificates.crt";

class WrappedDescriptor final : public Stream, public Lendable {
 public:
  explicit WrappedDescriptor(UniqueFd fd) : fd_(std::move(fd)) {}

  FileInfo Info() override { return {.type = FileType::kCharDevice}; }
  Expected<UniqueFd> Lend(int flags) override {
    SHUNT_TRY(Checked(fcntl(fd_.get(), F_SETFL, flags)));
    return std::move(fd_);
  }

 private:
  UniqueFd fd_;
};

// These are git's lowest settings, so a repository's or the agent's own come first.
std::string GitSettings(std::string_view agent_id, bool has_network) {
  std::string name;
  std::string mailbox;
  for (const char c : agent_id.empty() ? kUserName : agent_id) {
    if (c == '"' || c == '\\') name += '\\';
    name += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    mailbox += IsAlnum(c) || c == '.' || c == '_' ? c : '-';
  }
  // What git leaves in the background would be killed with the command, and leave its locks.
  return fmt::format(
      "[user]\n\tname = \"{}\"\n\temail = {}@{}\n[safe]\n\tdirectory = *\n"
      "[gc]\n\tautoDetach = false\n[maintenance]\n\tautoDetach = false\n{}",
      name, mailbox, kHostName,
      has_network ? fmt::format("[http]\n\tsslCAInfo = {}\n", kCertificatesPath) : "");
}

// For a resolver that asks only over UDP, such as musl's.
std::string ListHosts(const net::Network& network) {
  std::string text = LocalHosts();
  for (const std::string& name : network.gate.KnownNames()) {
    if (name != "localhost")
      text += fmt::format("{} {}\n", network.local.stand_ins().AddressOf({name}).Text(), name);
  }
  return text;
}

Mount Ungoverned(std::string_view path, BackendPtr backend, bool read_only = true) {
  return {std::string(path), std::move(backend), read_only, /*is_governed=*/false};
}

Mount MakeTextFile(std::initializer_list<std::string_view> paths, const std::string& text) {
  SystemEntries entries;
  for (const std::string_view path : paths)
    entries.emplace(path, SystemEntry{SystemEntry::Kind::kText, text});
  return Ungoverned("/", MakeSystemFiles(entries));
}

}  // namespace

OwnFiles::OwnFiles(const Sources& sources, const net::Network& network, std::string_view agent_id,
                   const std::shared_ptr<StorageAccount>& storage)
    : system_(sources.system),
      network_(network),
      proc_(Ungoverned("/proc", MakeProcFiles(sources))),
      devices_(Ungoverned("/dev", MakeDeviceFiles())),
      shared_memory_(Ungoverned(kSharedMemoryPath, MakeRamBackend(storage), /*read_only=*/false)),
      git_settings_(
          MakeTextFile({kGitSettingsPath}, GitSettings(agent_id, network.gate.is_open()))) {}

const Mount* OwnFiles::Above(std::string_view path) {
  for (const Mount* mount : {&proc_, &shared_memory_, &devices_}) {
    if (IsWithin(path, mount->path)) return mount;
  }
  return path == kGitSettingsPath ? &git_settings_ : nullptr;
}

const Mount* OwnFiles::Below(std::string_view path, std::size_t /*reached*/) {
  if (path == kHostsPath && network_.gate.is_open())
    return hosts_ ? &*hosts_ : &hosts_.emplace(MakeTextFile({path}, ListHosts(network_)));
  if ((path == kCertificatesPath || path == kSystemCertificatesPath) && network_.gate.is_open()) {
    if (!certificates_)
      certificates_.emplace(MakeTextFile({kCertificatesPath, kSystemCertificatesPath},
                                         network_.uplink.settings->trust().Bundle()));
    return &*certificates_;
  }
  if (absent_ != nullptr) {
    const Expected<Reached> host = system_.backend->Lookup({}, path.substr(1));
    if (host && host->is_passage && host->length + 1 < path.size()) absent_->emplace_back(path);
  }
  return &system_;
}

StreamPtr WrapDescriptor(UniqueFd fd) { return std::make_shared<WrappedDescriptor>(std::move(fd)); }

int AccessFlags(OpenMode mode) { return !mode.write ? O_RDONLY : mode.read ? O_RDWR : O_WRONLY; }

FileInfo DescribeMadeUp(FileType type) {
  const std::uint32_t mode = type == FileType::kDirectory ? 0555
                             : type == FileType::kSymlink ? 0777
                                                          : 0444;
  return {.type = type, .mode = mode};
}

}  // namespace shunt::runtime::sandbox
