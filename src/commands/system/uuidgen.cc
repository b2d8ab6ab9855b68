#include "base/random_id.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool by_time = false;
  std::uint64_t count = 1;
};

std::string RandomUuid() {
  std::string text = RandomHex(18);
  text[8] = text[13] = text[18] = text[23] = '-';
  text[14] = '4';
  text[19] = "89ab"[*ParseInteger(text.substr(19, 1), 16) % 4];
  return text;
}

int Run(Context& ctx, const Args& args) {
  for (std::uint64_t i = 0; i < args.count; ++i) {
    CheckBudget();
    ctx.out.WriteLine(args.by_time ? NewUuid() : RandomUuid());
  }
  return 0;
}

}  // namespace

Command Uuidgen() {
  return Spec<Args>("uuidgen", "[OPTION]...", "Print a new UUID.")
      .Flag('r', "random", &Args::by_time, false, "of version 4, the default")
      .Flag('7', "time-v7", &Args::by_time, "of version 7, which starts with the time")
      .Value(
          'C', "count", "N",
          [](Args& args, std::string_view text) {
            args.count = ParseCountOrDie(text, "invalid count");
          },
          "print N of them")
      .Runs(Run);
}

}  // namespace shunt::commands
