#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/formats/time_zone.h"
#include "commands/files/colors.h"
#include "commands/files/tree/scan.h"

namespace shunt::commands::tree {

// Prints trees as text or as JSON, and then a count of what they held.
class Drawing {
 public:
  Drawing(Output& out, const Args& args, const Environment& env);

  void Add(const Node& root);
  void Finish();
  bool failed() const { return failed_; }

 private:
  void Count(const Node& node);
  std::string_view NameOf(const Node& node, bool is_root) const;
  std::string Size(std::uint64_t bytes) const;
  std::string Time(const FileInfo& info) const;

  std::string Fields(const FileInfo& info) const;
  std::string Label(std::string_view name, const FileInfo& info) const;
  void Draw(const Node& node, const std::string& indent, bool is_root);

  std::string JsonFields(const FileInfo& info) const;
  void JsonBreak(std::size_t depth);
  void WriteJson(const Node& node, std::size_t depth);

  Output& out_;
  const Args& args_;
  const TimeZone zone_;
  std::optional<Colors> colors_;

  std::uint64_t roots_ = 0;
  std::uint64_t directories_ = 0;
  std::uint64_t files_ = 0;
  std::uint64_t bytes_ = 0;
  bool failed_ = false;
};

}  // namespace shunt::commands::tree
