#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace shunt::runtime::remote {

// A byte pipe to a /bin/sh script at the far end. It is all that differs between remote runtimes.
class Transport {
 public:
  virtual ~Transport() = default;

  // A socket. What is sent on it is the script's stdin.
  virtual int fd() const = 0;
  // Whether Receive() has something even though fd() is not readable.
  virtual bool HasBuffered() const { return false; }
  // The next of the script's stdout, which may be empty, or none at the end. Valid until the next
  // call.
  virtual std::optional<std::string_view> Receive() = 0;
  // Why the pipe has ended, in one line, or empty if that is not known. Asked once.
  virtual std::string ExplainEnd() = 0;
};

// The script is one line, with no single quote or backslash.
using Dialer = std::function<std::unique_ptr<Transport>(const std::string& script)>;

// Uploads the helper for the far end's architecture, and starts it. Returns the pipe to it, or why
// it cannot run there. Throws Unreachable if the far end cannot be reached at all.
Expected<std::unique_ptr<Transport>> StartHelper(const Dialer& dial,
                                                 const std::string& worker_directory);

}  // namespace shunt::runtime::remote
