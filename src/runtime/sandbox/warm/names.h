#pragma once

// The names that shunt and the warm interpreter agree on.

namespace shunt::runtime::sandbox {

// Where an interpreter that is being warmed finds the library of this folder, and its script.
inline constexpr const char* kWarmLibrary = "/dev/shm/warm.so";
inline constexpr const char* kWarmScript = "/dev/shm/warm.py";

}  // namespace shunt::runtime::sandbox
