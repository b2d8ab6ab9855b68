#include "base/io/file_info.h"

#include <ctime>

namespace shunt {

FileTime FileTime::Now() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return {now.tv_sec, static_cast<std::int32_t>(now.tv_nsec)};
}

}  // namespace shunt
