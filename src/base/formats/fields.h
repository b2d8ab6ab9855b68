#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

// What shunt's own workers put in a frame: byte strings, each behind a 4-byte little-endian length.
// Workers do not link the library, so this is all inline.

namespace shunt {

inline constexpr std::size_t kLengthSize = 4;

inline void AppendField(std::string& frame, std::string_view field) {
  for (std::size_t i = 0; i < kLengthSize; ++i) frame += static_cast<char>(field.size() >> (8 * i));
  frame += field;
}

// `bytes` holds at least kLengthSize of them.
inline std::size_t ReadLength(std::string_view bytes) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < kLengthSize; ++i) {
    length |= std::size_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  }
  return length;
}

inline std::string PackFields(std::initializer_list<std::string_view> fields) {
  std::string frame;
  for (const std::string_view field : fields) AppendField(frame, field);
  return frame;
}

// Takes fields off the front of a frame. One that is missing or cut short is empty.
class FieldReader {
 public:
  explicit FieldReader(std::string_view frame) : rest_(frame) {}

  bool done() const { return rest_.empty(); }

  std::string_view Next() {
    if (rest_.size() < kLengthSize || ReadLength(rest_) > rest_.size() - kLengthSize) {
      return rest_ = {};
    }
    const std::string_view field = rest_.substr(kLengthSize, ReadLength(rest_));
    rest_.remove_prefix(kLengthSize + field.size());
    return field;
  }

 private:
  std::string_view rest_;
};

}  // namespace shunt
