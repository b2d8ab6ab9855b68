#pragma once

// What an object has beside its bytes, as the headers of a request that would make it so.

#include <string>
#include <string_view>

#include "vfs/s3/service.h"

namespace shunt::s3 {

// Its content type and the like, metadata, tags, storage class and encryption.
Expected<Headers> ReadTraits(Service& service, const std::string& key);

// For a new object: a content type, from its name.
Headers GuessTraits(std::string_view key);

// Drops an encoding that new content, which starts with `start`, does not have.
void FitEncoding(Headers& traits, std::string_view start);

}  // namespace shunt::s3
