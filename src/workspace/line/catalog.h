#pragma once

#include "policy/decision.h"
#include "toolkit/services.h"

namespace shunt::workspace {

// Finds what would run under one line's placement and profile. `decider` must outlive it.
class LineCatalog final : public CommandCatalog {
 public:
  explicit LineCatalog(const policy::Decider& decider) : decider_(decider) {}

  std::vector<std::string> Locate(std::string_view name, std::string_view search_path,
                                  const Files& files) override;
  const Command* FindSpec(std::string_view name) override;
  std::vector<std::string> CommandNames() override;

 private:
  bool IsListed(std::string_view name) const {
    return decider_.admission().profile().rules.ListsName(name);
  }

  const policy::Decider& decider_;
};

}  // namespace shunt::workspace
