#pragma once

// Reading a file from a server that speaks HTTP.

#include <functional>
#include <memory>
#include <string>

#include "base/http/connection.h"
#include "vfs/store/object_store.h"

namespace shunt::store {

using ConnectionPtr = std::unique_ptr<http::Connection>;

// Thread-safe.
class RangeServer {
 public:
  virtual ~RangeServer() = default;

  // One attempt, for the version in `info`. `range` is the header's value. On success, the
  // connection holds the start of the body.
  virtual Expected<ConnectionPtr> BeginRange(const std::string& path, const ObjectInfo& info,
                                             const std::string& range) = 0;
  // Keeps a connection whose response is complete for another request.
  virtual void Release(ConnectionPtr connection) = 0;
  // Counts a failed attempt, and waits before the next. Fails if there should be none.
  virtual Expected<void> BackOff(const Error& error, int& failures) = 0;
};

// It streams, resumes where a broken connection left off, and fails unless the server has exactly
// as many bytes as `info` says.
std::unique_ptr<Source> OpenRanged(std::shared_ptr<RangeServer> server, std::string path,
                                   const ObjectInfo& info);

}  // namespace shunt::store
