#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/network.h"
#include "runtime/sandbox/broker/open_files.h"
#include "vfs/ram/storage.h"
#include "vfs/surroundings.h"

namespace shunt::runtime::sandbox {

inline constexpr std::string_view kSharedMemoryPath = "/dev/shm";

// What one command sees beside the workspace: the system's files, and a /proc, a /dev, a git
// identity, hosts and certificates of its own.
class OwnFiles final : public Surroundings {
 public:
  // What /proc is made from.
  struct Sources {
    const Guests& guests;
    OpenFiles& open_files;
    const Mount& system;
    const pid_t& asker;  // The thread whose call is being answered.
  };

  OwnFiles(const Sources& sources, const net::Network& network, std::string_view agent_id,
           const std::shared_ptr<StorageAccount>& storage);

  const Mount* Above(std::string_view path) override;
  const Mount* Below(std::string_view path, std::size_t reached) override;

  // From now on, adds to `paths` each one that neither the workspace nor the system has.
  void RecordAbsent(std::vector<std::string>& paths) { absent_ = &paths; }

 private:
  const Mount& system_;
  const net::Network network_;
  const Mount proc_;
  const Mount devices_;
  const Mount shared_memory_;
  const Mount git_settings_;
  std::optional<Mount> hosts_;  // These two are made when they are first looked at.
  std::optional<Mount> certificates_;
  std::vector<std::string>* absent_ = nullptr;
};

BackendPtr MakeProcFiles(const OwnFiles::Sources& sources);
BackendPtr MakeDeviceFiles();

// One of the host's devices or pipes, on its way to a program.
StreamPtr WrapDescriptor(UniqueFd fd);
int AccessFlags(OpenMode mode);
// A file of /proc or /dev that the broker makes up.
FileInfo DescribeMadeUp(FileType type);

}  // namespace shunt::runtime::sandbox
