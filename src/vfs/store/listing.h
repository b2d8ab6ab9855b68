#pragma once

#include <map>

#include "base/tasks/budget.h"
#include "vfs/store/object_store.h"

namespace shunt::store {

// Collects a directory's entries as they arrive. They count towards the line's memory.
class Listing {
 public:
  const ObjectInfo* Find(const std::string& name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }

  void Put(const std::string& name, ObjectInfo info) {
    charge_.Add(2 * (sizeof(ObjectEntry) + name.size() + info.version.size()));
    entries_[name] = std::move(info);
  }

  std::vector<ObjectEntry> Take() {
    std::vector<ObjectEntry> entries;
    entries.reserve(entries_.size());
    for (auto& [name, info] : entries_) entries.push_back({name, std::move(info)});
    return entries;
  }

 private:
  std::map<std::string, ObjectInfo> entries_;
  MemoryCharge charge_;
};

}  // namespace shunt::store
