#pragma once

#include "runtime/sandbox/preloaded/shortcut_page.h"

namespace shunt::runtime::sandbox {

// This process's page, which it asks for if it has none yet. Null if the broker gives it none.
ShortcutPage* SharePage();

}  // namespace shunt::runtime::sandbox
