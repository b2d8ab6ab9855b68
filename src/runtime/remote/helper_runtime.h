#pragma once

#include "runtime/remote/far_side.h"
#include "runtime/runtime.h"

namespace shunt::runtime::remote {

// A runtime that cannot do without the resident helper.
class HelperRuntime : public Runtime {
 public:
  HelperRuntime(std::string name, Options options, Dialer dial)
      : far_side_(std::move(name), std::move(options), std::move(dial)) {}

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  bool has_own_files() const override { return true; }

  int Run(Context& ctx, const Call& call) override {
    return far_side_.Run(Connect(), ctx, ctx.process.argv, call.for_policy);
  }

  int RunLine(Context& ctx, std::string_view line, const Call& /*call*/) override {
    return far_side_.Run(Connect(), ctx, ShellWords(line), false);
  }

  Expected<std::string> Probe() override {
    try {
      Connect();
      return far_side_.name() + " answers, and the helper runs there";
    } catch (const Unreachable& failure) {
      return Fail("{}", failure.cause);
    }
  }

 private:
  std::shared_ptr<Link> Connect() {
    const auto link = far_side_.Connect();
    if (!link) throw Unreachable{link.error().message};
    return *link;
  }

  FarSide far_side_;
};

}  // namespace shunt::runtime::remote
