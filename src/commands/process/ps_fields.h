// What ps can say of a process.
#pragma once

#include <string>
#include <string_view>

#include "base/formats/time_zone.h"
#include "toolkit/process_list.h"

namespace shunt::commands {

struct PsField {
  enum class Side : bool { kLeft, kRight };

  std::string_view names;  // With spaces between them.
  std::string_view header;
  std::size_t width;
  Side side;
  // One or both are set. The number is what it sorts by, and its text unless there is another.
  double (*number)(const ProcessInfo& process);
  std::string (*text)(const ProcessInfo& process, const TimeZone& zone) = nullptr;
};

// Dies if there is none.
const PsField& FindPsField(std::string_view name);

}  // namespace shunt::commands
