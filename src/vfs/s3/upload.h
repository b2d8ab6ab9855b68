#pragma once

#include <memory>
#include <string>

#include "vfs/s3/service.h"
#include "vfs/store/object_store.h"

namespace shunt::s3 {

// One request for a small object, and a multipart upload for a large one. Both paths of `target`
// are keys.
std::unique_ptr<store::Upload> StartUpload(std::shared_ptr<Service> service, store::Target target);

// The headers that give the object its traits.
Expected<Headers> TraitsFor(Service& service, const store::Target& target);
// The headers that make a write fail unless the object is still as expected.
Headers ConditionFor(const store::Target& target);

}  // namespace shunt::s3
