#include "commands/table.h"

#include <algorithm>
#include <array>

namespace shunt::commands {

#define SHUNT_COMMAND(name, make) Command make();
#include "commands/table.inc"
#undef SHUNT_COMMAND

namespace {

template <Command (*Make)()>
const Command& Built() {
  // Never destroyed: a job may still be running when the host exits.
  static const Command& command = *new Command(Make());
  return command;
}

struct Entry {
  std::string_view name;
  const Command& (*get)();
};

constexpr auto kTable = [] {
  std::array entries = {
#define SHUNT_COMMAND(name, make) Entry{name, Built<make>},
#include "commands/table.inc"
#undef SHUNT_COMMAND
  };
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}();

}  // namespace

const Command* Find(std::string_view name) {
  const auto* const entry = std::ranges::lower_bound(kTable, name, {}, &Entry::name);
  return entry != kTable.end() && entry->name == name ? &entry->get() : nullptr;
}

std::vector<std::string_view> Names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : kTable) names.push_back(entry.name);
  return names;
}

}  // namespace shunt::commands
