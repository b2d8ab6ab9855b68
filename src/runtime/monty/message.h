#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Protocol buffers by field number.

namespace shunt::runtime::monty {

// A received message. It refers to `bytes`. A missing field is empty or zero, and a malformed
// message throws Unreachable.
class Message {
 public:
  struct Field {
    int tag = 0;
    std::uint64_t number = 0;  // Also the bits of a double.
    std::string_view bytes;
  };

  explicit Message(std::string_view bytes = {});

  bool Has(int tag) const { return Find(tag).tag != 0; }
  std::uint64_t Number(int tag) const { return Find(tag).number; }
  double Double(int tag) const;
  std::string_view Bytes(int tag) const { return Find(tag).bytes; }
  Message Inner(int tag) const { return Message(Bytes(tag)); }
  std::vector<std::string_view> RepeatedBytes(int tag) const;
  std::vector<std::uint32_t> RepeatedNumbers(int tag) const;
  // The arm of a oneof whose tags lie in this range.
  Field Arm(int lowest, int highest) const;

 private:
  Field Find(int tag) const { return Arm(tag, tag); }

  std::vector<Field> fields_;
};

// A message to send.
class MessageBuilder {
 public:
  MessageBuilder& Number(int tag, std::uint64_t value);
  MessageBuilder& Signed(int tag, std::int64_t value);
  MessageBuilder& Double(int tag, double value);
  MessageBuilder& Bytes(int tag, std::string_view value);
  MessageBuilder& Inner(int tag, const MessageBuilder& value) { return Bytes(tag, value.bytes_); }
  MessageBuilder& Unit(int tag) { return Bytes(tag, ""); }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace shunt::runtime::monty
