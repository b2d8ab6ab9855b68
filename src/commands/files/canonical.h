#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vfs/files.h"

namespace shunt::commands {

enum class MustExist : std::uint8_t { kAll, kAllButLast, kNone };

// The absolute name of `path`, without "." and "..", and if `follow` says so without links.
Expected<std::string> Canonicalize(const Files& files, std::string_view path, MustExist must_exist,
                                   Follow follow = Follow::kYes);

// The way from `directory` to `path`. Both are canonical.
std::string RelativePath(std::string_view path, std::string_view directory);

}  // namespace shunt::commands
