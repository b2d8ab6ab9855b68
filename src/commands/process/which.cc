#include "toolkit/programs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool all = false;
  bool silent = false;
  std::vector<std::string> names;
};

int Run(Context& ctx, const Args& args) {
  int status = args.names.empty() ? 1 : 0;
  for (const std::string& name : args.names) {
    std::vector<std::string> paths = FindPrograms(ctx.services.catalog, name, ctx.env, ctx.files);
    if (paths.empty()) status = 1;
    if (args.silent) continue;
    if (!args.all && paths.size() > 1) paths.resize(1);
    for (const std::string& path : paths) ctx.out.WriteLine(path);
  }
  return status;
}

}  // namespace

Command Which() {
  return Spec<Args>("which", "[-as] NAME...", "Print the path of the program that each NAME runs.")
      .Flag('a', "all", &Args::all, "print every match in PATH")
      .Flag('s', kNoName, &Args::silent, "print nothing; only set the status")
      .Operands(&Args::names, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .FailsWith(2)
      .Runs(Run);
}

}  // namespace shunt::commands
