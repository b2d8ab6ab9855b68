#pragma once

// The public C++ API, with each call under a name. A call's first argument is its workspace or
// session. Those that may wait must not be made on the JavaScript thread.

#include "bridge.h"

namespace shunt::node {

Expected<Value> Perform(const std::string& name, const Value& arguments, const BridgePtr& bridge);
Expected<Value> PerformOnInvocation(const std::string& name, const Value& arguments,
                                    Invocation& call);

// Queues a line, to run or to explain, and settles `promise` at its end. It does not wait.
void StartLine(double promise, const Value& arguments, const BridgePtr& bridge);

}  // namespace shunt::node
