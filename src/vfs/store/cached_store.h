#pragma once

#include <memory>

#include "vfs/store/object_store.h"

namespace shunt::store {

// For a store that is far away. Within a line it believes what a listing showed, and fetches small
// files ahead of a command that reads them in order.
std::shared_ptr<ObjectStore> WithCache(std::shared_ptr<ObjectStore> store);

}  // namespace shunt::store
