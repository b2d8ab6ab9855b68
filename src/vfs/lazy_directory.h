#pragma once

#include <memory>
#include <string>

#include "vfs/backend.h"

namespace shunt {

// Whether it has just been found to be a directory that may be searched.
enum class IsChecked : bool { kNo, kYes };

// A directory in `parent` that the first thread to need it enters. If that fails, so do its
// operations.
std::shared_ptr<BackendDirectory> EnterLazily(std::shared_ptr<BackendDirectory> parent,
                                              std::string name, IsChecked is_checked);

}  // namespace shunt
