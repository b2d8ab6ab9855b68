#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "toolkit/context.h"

namespace shunt::commands {

// Passes over at most `count` bytes, without reading those of a regular file. Returns how many.
std::uint64_t SkipBytes(Reader& in, std::uint64_t count);

// Several files read as one, or stdin if there are none. One that fails is reported and left out.
class JoinedInput {
 public:
  JoinedInput(Context& ctx, std::span<const std::string> paths);

  // Returns how many bytes there were to skip.
  std::uint64_t Skip(std::uint64_t count);
  // The input ends after this many more bytes.
  void Limit(std::uint64_t count) { left_ = count; }
  // Exactly `count` bytes, or fewer at the end. They are valid until the next call.
  std::string_view Next(std::size_t count);

  bool opened_any() const { return opened_any_; }
  bool failed() const { return failed_; }

 private:
  void OpenNext();
  void Report(const Error& error);

  Context& ctx_;
  std::span<const std::string> waiting_;
  std::string_view name_;
  std::optional<Reader> in_;
  std::uint64_t left_ = UINT64_MAX;
  std::string block_;
  MemoryCharge charge_;
  bool opened_any_ = false;
  bool failed_ = false;
};

}  // namespace shunt::commands
