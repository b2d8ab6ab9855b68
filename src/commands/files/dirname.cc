#include "base/text/path.h"
#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  char line_end = '\n';
  std::vector<std::string> names;
};

int Run(Context& ctx, const Args& args) {
  return ForEachOperand(args.names, [&](std::string_view name) {
    ctx.out.WriteLine(DirName(name), args.line_end);
    return true;
  });
}

}  // namespace

Command Dirname() {
  return Spec<Args>("dirname", "[OPTION] NAME...", "Print each NAME without its last component.")
      .Flag('z', "zero", &Args::line_end, '\0', "end each name with a NUL byte")
      .Operands(&Args::names, Role::kText)
      .Runs(Run);
}

}  // namespace shunt::commands
