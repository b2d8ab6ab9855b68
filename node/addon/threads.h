#pragma once

#include <functional>

namespace shunt::node {

// Runs `work` on a thread that has nothing else to do. libuv's few would not serve: the work may
// wait for a callback that needs one of them. False if no thread can be started.
bool RunAside(std::move_only_function<void()> work);

}  // namespace shunt::node
