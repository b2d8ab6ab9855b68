#pragma once

#include <functional>

#include "commands/jq/engine/json.h"

namespace shunt::commands::jq {

struct JsonWriter {
  void Write(Json value, std::size_t depth = 0) const;

  Pool& pool;
  PoolText& out;
  std::string_view indent;  // For each level. Without any, all is on one line.
  bool sorts_keys = false;
  // It is called between the elements of a container, and may empty `out`.
  std::function<void()> make_room;

 private:
  void StartLine(std::size_t depth) const;
  void StartElement(bool is_first, std::size_t depth) const;
};

}  // namespace shunt::commands::jq
