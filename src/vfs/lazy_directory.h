#pragma once

// Directories that the first thread to need them enters. If that fails, so do their operations.

#include <cstdint>
#include <memory>
#include <string_view>

#include "vfs/backend.h"

namespace shunt {

// What is known of such a one.
enum class Listed : std::uint8_t {
  kNo,
  // It has just been listed, and so may be searched. These few entries are opened from above it.
  kWithFew,
  kWithMany,
};

std::shared_ptr<BackendDirectory> EnterLazily(const std::shared_ptr<BackendDirectory>& parent,
                                              std::string_view name, Listed listed);

}  // namespace shunt
