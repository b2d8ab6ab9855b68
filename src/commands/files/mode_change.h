#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shunt::commands {

inline constexpr std::uint32_t kAllModeBits = 07777;
inline constexpr std::uint32_t kSetIdBits = 06000;

// A mode as chmod takes it: octal, or clauses such as "u+x,go=rX".
class ModeChange {
 public:
  static std::optional<ModeChange> Parse(std::string_view text);
  static ModeChange Exactly(std::uint32_t mode);

  // `umask` restrains the clauses that name nobody.
  std::uint32_t Apply(std::uint32_t mode, bool is_directory, std::uint32_t umask) const;

 private:
  struct Step {
    char operation = '=';
    std::uint32_t who = 0;  // The bits of those whom the clause names.
    std::uint32_t bits = 0;
    std::uint32_t copied = 0;           // The bits of the class after the operation, as in "g=u".
    bool execute_if_any = false;        // X
    bool clears_directory_ids = false;  // Else a directory keeps set-ID bits that are not named.
  };

  bool ParseClause(std::string_view clause);

  std::vector<Step> steps_;
};

}  // namespace shunt::commands
