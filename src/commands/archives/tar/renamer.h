#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/archives.h"
#include "commands/sed/script.h"

namespace shunt::commands::tar {

// The expressions of --transform.
class Renamer {
 public:
  // It may Die().
  explicit Renamer(std::span<const std::string> expressions);

  // Changes the name, and the target of a link.
  void Apply(ArchiveMember& member) const;

 private:
  struct Rule {
    sed::Substitution substitution;
    std::string scope;  // r for names, s for the targets of symbolic links and h of hard ones.
  };

  void TakeRule(std::string_view& text);

  std::vector<Rule> rules_;
  std::string usual_scope_ = "rsh";
};

}  // namespace shunt::commands::tar
