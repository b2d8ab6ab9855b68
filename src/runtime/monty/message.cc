#include "runtime/monty/message.h"

#include <bit>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/processes/unreachable.h"

namespace shunt::runtime::monty {
namespace {

[[noreturn]] void Malformed() { throw Unreachable{"the worker sent a malformed message"}; }

Message::Field ReadField(protozero::pbf_reader& reader) {
  using Type = protozero::pbf_wire_type;
  Message::Field field{.tag = static_cast<int>(reader.tag())};
  if (reader.wire_type() == Type::varint) {
    field.number = reader.get_uint64();
  } else if (reader.wire_type() == Type::fixed64) {
    field.number = reader.get_fixed64();
  } else if (reader.wire_type() == Type::length_delimited) {
    const protozero::data_view view = reader.get_view();
    field.bytes = {view.data(), view.size()};
  } else {
    Malformed();
  }
  return field;
}

}  // namespace

Message::Message(std::string_view bytes) {
  try {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    while (reader.next()) fields_.push_back(ReadField(reader));
  } catch (const protozero::exception&) {
    Malformed();
  }
}

double Message::Double(int tag) const { return std::bit_cast<double>(Number(tag)); }

std::vector<std::string_view> Message::RepeatedBytes(int tag) const {
  std::vector<std::string_view> values;
  for (const Field& field : fields_) {
    if (field.tag == tag) values.push_back(field.bytes);
  }
  return values;
}

std::vector<std::uint32_t> Message::RepeatedNumbers(int tag) const {
  std::vector<std::uint32_t> values;
  for (const Field& field : fields_) {
    if (field.tag != tag) continue;
    if (field.bytes.data() == nullptr) values.push_back(field.number);  // It is not packed.
    const char* next = field.bytes.data();
    const char* const end = next + field.bytes.size();
    try {
      while (next != end) values.push_back(protozero::decode_varint(&next, end));
    } catch (const protozero::exception&) {
      Malformed();
    }
  }
  return values;
}

Message::Field Message::Arm(int lowest, int highest) const {
  for (const Field& field : fields_) {
    if (field.tag >= lowest && field.tag <= highest) return field;
  }
  return {};
}

MessageBuilder& MessageBuilder::Number(int tag, std::uint64_t value) {
  protozero::pbf_writer(bytes_).add_uint64(tag, value);
  return *this;
}

MessageBuilder& MessageBuilder::Signed(int tag, std::int64_t value) {
  protozero::pbf_writer(bytes_).add_sint64(tag, value);
  return *this;
}

MessageBuilder& MessageBuilder::Double(int tag, double value) {
  protozero::pbf_writer(bytes_).add_double(tag, value);
  return *this;
}

MessageBuilder& MessageBuilder::Bytes(int tag, std::string_view value) {
  protozero::pbf_writer(bytes_).add_bytes(tag, value.data(), value.size());
  return *this;
}

}  // namespace shunt::runtime::monty
