#pragma once

#include <string>
#include <vector>

namespace shunt::workspace::config {

// Thrown within this folder, and turned into an Error where the file's name is known.
struct Mistake {
  int line;
  std::string message;
};

// A YAML value with its aliases and merge keys resolved.
struct YamlNode {
  enum class Kind { kNull, kText, kList, kMap };

  Kind kind = Kind::kNull;
  int line = 1;
  std::string text;
  std::vector<YamlNode> keys;   // Of a map: distinct texts, one for each item.
  std::vector<YamlNode> items;  // Of a list or map.
};

// Throws Mistake, also for a duplicate key, and for a tree too deep or too large to be meant.
YamlNode ParseYaml(const std::string& source);

}  // namespace shunt::workspace::config
