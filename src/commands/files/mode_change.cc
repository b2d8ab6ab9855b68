#include "commands/files/mode_change.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::commands {
namespace {

constexpr std::uint32_t kRead = 0444;
constexpr std::uint32_t kWrite = 0222;
constexpr std::uint32_t kExecute = 0111;

std::uint32_t ClassBits(char letter) {
  switch (letter) {
    case 'u': return 04700;
    case 'g': return 02070;
    case 'o': return 01007;
    case 'a': return kAllModeBits;
    default: return 0;
  }
}

std::uint32_t PermissionBits(char letter) {
  switch (letter) {
    case 'r': return kRead;
    case 'w': return kWrite;
    case 'x': return kExecute;
    case 's': return kSetIdBits;
    case 't': return 01000;
    default: return 0;
  }
}

std::optional<std::uint32_t> ParseOctal(std::string_view text) {
  const std::optional<std::uint32_t> mode = ParseInteger<std::uint32_t>(text, 8);
  return mode && *mode <= kAllModeBits ? mode : std::nullopt;
}

}  // namespace

ModeChange ModeChange::Exactly(std::uint32_t mode) {
  ModeChange change;
  change.steps_.push_back({.who = kAllModeBits, .bits = mode, .clears_directory_ids = true});
  return change;
}

std::optional<ModeChange> ModeChange::Parse(std::string_view text) {
  if (const std::optional<std::uint32_t> mode = ParseOctal(text)) {
    ModeChange change = Exactly(*mode);
    change.steps_.front().clears_directory_ids = text.size() > 4;
    return change;
  }
  ModeChange change;
  for (const std::string_view clause : Split(text, ',')) {
    if (!change.ParseClause(clause)) return std::nullopt;
  }
  return change;
}

bool ModeChange::ParseClause(std::string_view clause) {
  constexpr std::string_view kOperations = "+-=";
  std::uint32_t who = 0;
  for (; !clause.empty() && ClassBits(clause.front()) != 0; clause.remove_prefix(1)) {
    who |= ClassBits(clause.front());
  }
  if (clause.empty() || !kOperations.contains(clause.front())) return false;
  while (!clause.empty()) {
    Step& step = steps_.emplace_back(Step{clause.front(), who});
    const std::string_view letters = clause.substr(1, clause.find_first_of(kOperations, 1) - 1);
    clause.remove_prefix(1 + letters.size());
    if (const std::optional<std::uint32_t> mode = ParseOctal(letters)) {
      step = {step.operation, kAllModeBits, *mode, 0, false, true};
      return who == 0 && clause.empty();
    }
    if (letters == "u" || letters == "g" || letters == "o") {
      step.copied = ClassBits(letters.front());
      continue;
    }
    for (const char letter : letters) {
      if (letter != 'X' && PermissionBits(letter) == 0) return false;
      step.execute_if_any |= letter == 'X';
      step.bits |= PermissionBits(letter);
    }
  }
  return true;
}

std::uint32_t ModeChange::Apply(std::uint32_t mode, bool is_directory, std::uint32_t umask) const {
  for (const Step& step : steps_) {
    std::uint32_t bits = step.bits;
    for (const std::uint32_t permission : {kRead, kWrite, kExecute}) {
      if ((mode & step.copied & permission) != 0) bits |= permission;
    }
    if (step.execute_if_any && (is_directory || (mode & kExecute) != 0)) bits |= kExecute;
    bits &= step.who != 0 ? step.who : ~umask;
    if (step.operation == '=') {
      std::uint32_t kept = step.who != 0 ? ~step.who : 0;
      if (is_directory && !step.clears_directory_ids) kept |= kSetIdBits;
      mode &= kept;
    }
    mode = step.operation == '-' ? mode & ~bits : mode | bits;
  }
  return mode;
}

}  // namespace shunt::commands
