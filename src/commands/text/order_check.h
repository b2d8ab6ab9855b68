#pragma once

#include <array>
#include <string_view>

#include "toolkit/context.h"

namespace shunt::commands {

// How comm and join watch that their two inputs, 0 and 1, are sorted.
class OrderCheck {
 public:
  enum class Mode { kOnceUnpaired, kAlways, kNever };

  OrderCheck(Context& ctx, Mode mode) : ctx_(ctx), mode_(mode) {}

  void NoteUnpaired() { unpaired_ = true; }
  bool Watches(int input) const {
    return !reported_[input] && (mode_ == Mode::kAlways || (mode_ != Mode::kNever && unpaired_));
  }
  void Report(int input, std::string_view message) {
    if (mode_ == Mode::kAlways) Die("{}", message);
    ctx_.Warn("{}", message);
    reported_[input] = true;
  }
  void DieIfReported() const {
    if (reported_[0] || reported_[1]) Die("input is not in sorted order");
  }

 private:
  Context& ctx_;
  const Mode mode_;
  bool unpaired_ = false;
  std::array<bool, 2> reported_{};
};

}  // namespace shunt::commands
