#include "commands/text/random_source.h"

#include "base/random_id.h"
#include "base/text/text.h"
#include "commands/text/operands.h"
#include "toolkit/quote.h"

namespace shunt::commands {

RandomSource::RandomSource(Context& ctx, const std::optional<std::string>& path) {
  if (path) {
    path_ = *path;
    file_.emplace(OpenOrDie(ctx, path_));
  } else {
    state_ = ParseInteger<std::uint64_t>(RandomHex(sizeof state_), 16).value_or(0);
  }
}

std::uint8_t RandomSource::NextByte() {
  if (file_) {
    const std::string_view byte = file_->NextBytes(1);
    if (byte.empty()) Die("{}: end of file", QuoteValue(path_));
    return byte.front();
  }
  // SplitMix64.
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed >> 56;
}

std::uint64_t RandomSource::Below(std::uint64_t count) {
  while (true) {
    while (spare_most_ < count - 1) {
      spare_ = spare_ << 8 | NextByte();
      spare_most_ = spare_most_ << 8 | 0xff;
    }
    const std::uint64_t excess = spare_most_ - (count - 1);
    const std::uint64_t biased = excess % count;
    const std::uint64_t drawn = spare_ % count;
    if (spare_ <= spare_most_ - biased) {
      spare_ /= count;
      spare_most_ = excess / count;
      return drawn;
    }
    spare_ = drawn;
    spare_most_ = biased - 1;
  }
}

}  // namespace shunt::commands
