#include "toolkit/services.h"

namespace shunt {

Services Services::OnlyFiles(FileSystem& files) {
  static struct NoCommands final : Launcher, CommandCatalog {
    Expected<int> RunHashed(const Process&, std::string&) override { return Fail(EACCES); }
    std::vector<std::string> Locate(std::string_view, std::string_view, const Files&) override {
      return {};
    }
    const Command* FindSpec(std::string_view) override { return nullptr; }
    std::vector<std::string> CommandNames() override { return {}; }
  } none;
  return {none, none, files, nullptr};
}

}  // namespace shunt
