#include "base/text/path.h"
#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool multiple = false;
  std::optional<std::string> suffix;
  char line_end = '\n';
  std::vector<std::string> operands;
};

int Run(Context& ctx, const Args& args) {
  std::span<const std::string> names = args.operands;
  std::string suffix = args.suffix.value_or("");
  if (!args.multiple && !args.suffix && names.size() > 1) {
    if (names.size() > 2) DieWithUsage("extra operand {}", QuoteValue(names[2]));
    suffix = names.back();
    names = names.first(1);
  }
  return ForEachOperand(names, [&](std::string_view path) {
    std::string_view name = BaseName(path);
    if (name != suffix && name.ends_with(suffix)) name.remove_suffix(suffix.size());
    ctx.out.WriteLine(name, args.line_end);
    return true;
  });
}

}  // namespace

Command Basename() {
  return Spec<Args>("basename", "[OPTION]... NAME [SUFFIX]",
                    "Print the last component of NAME, without SUFFIX.")
      .Flag('a', "multiple", &Args::multiple, "take every operand as a NAME")
      .Value('s', "suffix", "SUFFIX", &Args::suffix, "remove SUFFIX; implies -a")
      .Flag('z', "zero", &Args::line_end, '\0', "end each name with a NUL byte")
      .Operands(&Args::operands, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Runs(Run);
}

}  // namespace shunt::commands
