#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vfs/gate.h"

namespace shunt {

class RefusesSevens final : public Gate {
 public:
  bool Hides(std::string_view /*path*/) override { return false; }
  bool hides_paths() const override { return false; }
  Expected<void> Admit(const Caller& caller, FileOp /*op*/, std::string_view path,
                       bool /*probing*/) override {
    asked.emplace_back(path);
    return WouldAdmitRead(caller, path) ? Expected<void>() : Fail(EACCES);
  }
  bool WouldAdmitRead(const Caller& /*caller*/, std::string_view path) override {
    return !path.ends_with('7');
  }
  void Changed(FileOp /*op*/, std::string_view /*path*/) override {}

  std::vector<std::string> asked;
};

}  // namespace shunt
