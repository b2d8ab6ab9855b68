#pragma once

// State that belongs with the process's threads. Any thread may ask for it.

#include <pthread.h>

namespace shunt {

// The one T of this process. It is never destroyed, which lets the host exit while threads use it.
// The child of a fork has none of those threads, and gets a new one.
template <typename T>
T& PerProcess() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T; });
    return new T;
  }();
  return *instance;
}

}  // namespace shunt
