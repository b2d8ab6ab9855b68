#pragma once

#include <linux/fuse.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

// The kernel's FUSE messages: structures of <linux/fuse.h>, followed by names or data.

namespace shunt::runtime::fuse {

class Request {
 public:
  explicit Request(std::string_view bytes) : rest_(bytes), header_(Take<fuse_in_header>()) {}

  // The fields that an older kernel does not send are zero.
  template <typename Struct>
  Struct Take() {
    Struct value{};
    const std::size_t size = std::min(sizeof value, rest_.size());
    std::memcpy(&value, rest_.data(), size);
    rest_.remove_prefix(size);
    return value;
  }

  std::string_view TakeName() {
    const std::string_view name = rest_.substr(0, rest_.find('\0'));
    rest_.remove_prefix(std::min(name.size() + 1, rest_.size()));
    return name;
  }

  const fuse_in_header& header() const { return header_; }
  std::uint64_t node() const { return header_.nodeid; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  fuse_in_header header_;
};

template <typename Struct>
std::string BytesOf(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace shunt::runtime::fuse
