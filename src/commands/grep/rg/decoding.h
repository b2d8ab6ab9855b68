// What rg does to a file's bytes before it searches them.
#pragma once

#include <optional>
#include <string>

#include "toolkit/context.h"

namespace shunt::commands::rg {

// For -z: the contents of a file that is compressed, by its name. Reading may throw StreamError.
StreamPtr Unzipped(Context& ctx, std::string_view path, StreamPtr stream);

// Takes a byte-order mark off `in`. If what follows is not UTF-8, returns all of it as UTF-8.
std::optional<std::string> Transcode(Reader& in, const std::string& encoding);

}  // namespace shunt::commands::rg
