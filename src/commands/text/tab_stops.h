#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shunt::commands {

// The -t option of expand and unexpand.
class TabStops {
 public:
  static constexpr std::string_view kHelp =
      "LIST is a tab width, or columns separated by commas. Its last item may be /N, for a stop\n"
      "at every further multiple of N, or +N, for one every N columns from there.";

  // Dies if `list` is invalid.
  void Add(std::string_view list);
  // The first stop after `column`, if one is left.
  std::optional<std::uint64_t> After(std::uint64_t column) const;

 private:
  void AddItem(char prefix, std::uint64_t value);

  std::vector<std::uint64_t> stops_;
  std::uint64_t multiple_ = 0;
  std::uint64_t increment_ = 0;
};

}  // namespace shunt::commands
