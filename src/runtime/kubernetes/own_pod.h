#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/processes/child.h"

namespace shunt::runtime::kubernetes {

struct PodOptions {
  std::vector<std::string> kubectl;  // With the options that pick the cluster and the namespace.
  std::string image;
  std::string node;
  std::string cpu;
  std::string memory;
  std::int64_t user = 0;
  std::vector<std::string> writable_folders;
};

// A pod that lives as long as this object, or this process if that is killed first. One task uses
// it at a time.
class OwnPod {
 public:
  // Throws Unreachable.
  explicit OwnPod(const PodOptions& options);
  ~OwnPod();
  OwnPod(const OwnPod&) = delete;
  OwnPod& operator=(const OwnPod&) = delete;

  const std::string& name() const { return name_; }
  // Waits while it starts. False if it has ended or is gone. Throws Unreachable if it cannot start.
  bool AwaitRunning();
  // Why it has ended, if the cluster says.
  const std::string& ending() const { return ending_; }

 private:
  const std::vector<std::string> kubectl_;
  const std::string name_;
  std::unique_ptr<Child> keeper_;
  bool is_made_ = false;
  std::string ending_;
};

}  // namespace shunt::runtime::kubernetes
