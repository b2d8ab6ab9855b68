#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/io/output.h"
#include "toolkit/escapes.h"

namespace shunt {

// What the printf builtin and GNU's program each do in their own way.
class PrintfHost {
 public:
  virtual void Warn(std::string_view message) = 0;
  // For %q and %Q.
  virtual std::string Quote(std::string_view text) = 0;
  // Whether the locale makes each byte a character.
  virtual bool UsesBytes() = 0;
  // For bash's %(FORMAT)T. A time of -1 is now, and -2 is when the shell started.
  virtual std::string FormatTime(std::string_view /*format*/, std::int64_t /*time*/) { return {}; }
  // For bash's %n. False if it failed and has said why.
  virtual bool StoreCount(std::string_view /*name*/, std::uint64_t /*count*/) { return false; }

 protected:
  ~PrintfHost() = default;
};

// Writes `arguments` under `format`, again and again while some are left. Returns the status.
int WritePrintf(Output& out, std::string_view format, std::span<const std::string> arguments,
                Dialect dialect, PrintfHost& host);

}  // namespace shunt
