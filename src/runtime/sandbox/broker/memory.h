#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/result.h"

namespace shunt::runtime::sandbox {

using Address = std::uint64_t;

// A program's memory, through its /proc/PID/mem. All that is read is a copy, which its other
// threads cannot change. A bad address gives EFAULT.
class Memory {
 public:
  explicit Memory(int fd) : fd_(fd) {}

  Expected<std::string> Read(Address address, std::size_t size) const;
  Expected<void> Write(Address address, std::string_view bytes) const;
  Expected<std::string> ReadPath(Address address) const;
  // The strings of an array that ends in a null pointer, as execve takes it.
  Expected<std::vector<std::string>> ReadWords(Address array) const;

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  Expected<T> Load(Address address) const {
    T value;
    if (ReadSome(address, reinterpret_cast<char*>(&value), sizeof value) < sizeof value)
      return Fail(EFAULT);
    return value;
  }

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  Expected<void> Store(Address address, const T& value) const {
    return Write(address, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  // Stops where the mapping does.
  std::size_t ReadSome(Address address, char* buffer, std::size_t size) const;

 private:
  Expected<std::string> ReadString(Address address, std::size_t longest, int too_long) const;

  int fd_;
};

}  // namespace shunt::runtime::sandbox
