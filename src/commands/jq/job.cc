// The worker is built with this file too.

#include "commands/jq/job.h"

#include <array>
#include <bit>

#include "base/formats/fields.h"

namespace shunt::commands::jq {
namespace {

using SwitchBytes = std::array<char, sizeof(Switches)>;

std::string PackList(const std::vector<std::string>& strings) {
  std::string packed;
  for (const std::string& text : strings) AppendField(packed, text);
  return packed;
}

std::string PackList(const std::vector<Argument>& arguments) {
  std::string packed;
  for (const Argument& argument : arguments) {
    AppendField(packed, static_cast<char>(argument.kind) + argument.name);
    AppendField(packed, argument.value);
  }
  return packed;
}

std::vector<std::string> UnpackStrings(std::string_view packed) {
  std::vector<std::string> strings;
  for (FieldReader fields(packed); !fields.done();) strings.emplace_back(fields.Next());
  return strings;
}

std::vector<Argument> UnpackArguments(std::string_view packed) {
  std::vector<Argument> arguments;
  for (FieldReader fields(packed); !fields.done();) {
    const std::string_view head = fields.Next();
    arguments.push_back({static_cast<Argument::Kind>(head.front()), std::string(head.substr(1)),
                         std::string(fields.Next())});
  }
  return arguments;
}

}  // namespace

std::string Job::Pack() const {
  const auto bytes = std::bit_cast<SwitchBytes>(switches);
  return PackFields({std::string_view(bytes.data(), bytes.size()), filter, PackList(inputs),
                     PackList(libraries), PackList(variables), PackList(named),
                     PackList(positional), std::to_string(done_lines)});
}

Job Job::Unpack(std::string_view frame) {
  FieldReader fields(frame);
  SwitchBytes bytes{};
  fields.Next().copy(bytes.data(), bytes.size());
  return {.switches = std::bit_cast<Switches>(bytes),
          .filter = std::string(fields.Next()),
          .inputs = UnpackStrings(fields.Next()),
          .libraries = UnpackStrings(fields.Next()),
          .variables = UnpackStrings(fields.Next()),
          .named = UnpackArguments(fields.Next()),
          .positional = UnpackArguments(fields.Next()),
          .done_lines = std::stoull(std::string(fields.Next()))};
}

}  // namespace shunt::commands::jq
