#pragma once

#include <cstddef>

namespace shunt {

// The whole pages of large RAM files. They are cut from the processor's huge pages, since faulting
// in small ones takes several times as long as filling them. Any thread may call these.
inline constexpr std::size_t kPooledPageSize = 256 << 10;

char* TakePooledPage();
void GiveBackPooledPage(char* page);

}  // namespace shunt
