#include "commands/table.h"

#include <algorithm>
#include <array>

#include "base/text/short_names.h"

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
  if (name.empty()) return nullptr;
  // Most names with the same letter differ in length, which is quicker to compare.
  const auto first_letter = [](const Entry& entry) { return entry.name.front(); };
  const auto* entry = std::ranges::lower_bound(kTable, name.front(), {}, first_letter);
  for (; entry != kTable.end() && first_letter(*entry) == name.front(); ++entry) {
    if (IsSameShort(entry->name, name)) return &entry->get();
  }
  return nullptr;
}

std::vector<std::string_view> Names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : kTable) names.push_back(entry.name);
  return names;
}

}  // namespace shunt::commands
