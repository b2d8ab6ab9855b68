#pragma once

#include <functional>
#include <memory>
#include <string>

#include "vfs/s3/service.h"
#include "vfs/store/object_store.h"

namespace shunt::s3 {

// Streams the version in `info`, and resumes where a broken connection left off.
std::unique_ptr<store::Source> Download(std::shared_ptr<Service> service, std::string key,
                                        const store::ObjectInfo& info);

// One request for a small object, and a multipart upload for a large one. `on_finish` is called
// whenever the object may have changed.
std::unique_ptr<store::Upload> StartUpload(std::shared_ptr<Service> service, std::string key,
                                           std::function<void()> on_finish);

}  // namespace shunt::s3
