#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/error.h"
#include "workspace/file/value.h"

// The types of mount and runtime, and what the `config` of each may hold.

namespace shunt::workspace::file {

struct Setting {
  std::string_view key;
  std::string (Value::*read)() const;
  Value::Need need = Value::Need::kOptional;
};

struct Type {
  std::string_view name;
  std::vector<Setting> settings;
  // Judges the settings together.
  Expected<void> (*check)(const std::map<std::string, std::string>&) = nullptr;
};

// `place` is where a mistake is reported.
const Type& FindMountType(std::string_view name, const Value& place);
const Type& FindRuntimeType(std::string_view name, const Value& place);

std::map<std::string, std::string> ReadSettings(const Type& type, const Value& config);

}  // namespace shunt::workspace::file
