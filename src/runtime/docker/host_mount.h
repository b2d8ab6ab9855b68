#pragma once

#include <memory>
#include <string>

#include "base/io/unique_fd.h"
#include "base/processes/child.h"

namespace shunt::runtime::docker {

// A FUSE mount in a private folder of the host, where the engine can bind from. The folder goes
// with this object, or with this process if that is killed first. Binds outlive it.
class HostMount {
 public:
  // Throws Unreachable.
  HostMount();
  ~HostMount();
  HostMount(const HostMount&) = delete;
  HostMount& operator=(const HostMount&) = delete;

  UniqueFd TakeDevice() { return std::move(device_); }
  const std::string& path() const { return path_; }

 private:
  std::unique_ptr<Child> helper_;
  UniqueFd device_;
  std::string path_;
};

}  // namespace shunt::runtime::docker
