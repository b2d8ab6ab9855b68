#pragma once

#include <optional>
#include <string>

#include "runtime/docker/container.h"

namespace shunt::runtime::docker {

// A container that lives as long as this object, or this process if that is killed first.
class OwnContainer {
 public:
  // Throws Unreachable.
  OwnContainer(std::string host, const std::string& image, const std::string& network,
               const std::optional<Binds>& binds = {});
  ~OwnContainer() { Remove(); }
  OwnContainer(const OwnContainer&) = delete;
  OwnContainer& operator=(const OwnContainer&) = delete;

  const Container& container() const { return container_; }
  bool IsRunning() const;

 private:
  void Remove() noexcept;

  const Container container_;
  std::optional<Socket> lifeline_;  // The stdin of its first process.
};

}  // namespace shunt::runtime::docker
