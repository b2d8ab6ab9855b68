#pragma once

// A socket's name as a program has it: the bytes of a sockaddr.

#include <algorithm>
#include <cstring>
#include <string>

#include "runtime/sandbox/broker/call.h"

namespace shunt::runtime::sandbox {

template <typename Name>
std::string BytesOf(const Name& name) {
  return {reinterpret_cast<const char*>(&name), sizeof name};
}

template <typename Name>
Name NameFrom(std::string_view bytes) {
  Name name{};
  std::memcpy(&name, bytes.data(), std::min(bytes.size(), sizeof name));
  return name;
}

enum class Reach : bool { kAny, kLoopback };

std::string MakeName(int family, Reach reach, std::uint16_t port);
std::uint16_t PortOf(std::string_view name);
// Empty for an abstract name.
std::string PathIn(const std::string& name);

Expected<std::string> ReadName(SystemCall& call, const Socket& socket, Address address, int size);
Expected<void> WriteName(SystemCall& call, std::string_view name, Address address, Address size);

// Null for one of a pair.
Expected<Socket*> FindAnySocket(SystemCall& call, int fd);
Expected<Socket*> FindSocket(SystemCall& call, int fd);

}  // namespace shunt::runtime::sandbox
