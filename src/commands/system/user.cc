// id and whoami. Every session is the same ordinary user, in one group of the same name.
#include <algorithm>

#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool user = false;
  bool group = false;
  bool groups = false;
  bool as_name = false;
  bool real = false;
  char terminator = '\n';
  std::vector<std::string> users;
};

std::string Describe(const Args& args) {
  const auto choices = std::ranges::count(std::array{args.user, args.group, args.groups}, true);
  if (choices > 1) Die("cannot print \"only\" of more than one choice");
  if (choices == 1) return args.as_name ? std::string(kUserName) : std::to_string(kUserId);
  if (args.as_name || args.real) Die("cannot print only names or real IDs in default format");
  if (args.terminator == '\0') Die("option --zero not permitted in default format");
  return fmt::format("uid={0}({1}) gid={0}({1}) groups={0}({1})", kUserId, kUserName);
}

int RunId(Context& ctx, const Args& args) {
  const std::string description = Describe(args);
  if (args.users.empty()) ctx.out.WriteLine(description, args.terminator);
  int status = 0;
  for (const std::string& user : args.users) {
    if (user == kUserName || user == std::to_string(kUserId)) {
      ctx.out.WriteLine(description, args.terminator);
    } else {
      ctx.Warn("{}: no such user", QuoteValue(user));
      status = 1;
    }
  }
  return status;
}

int RunWhoami(Context& ctx, const Args& /*args*/) {
  ctx.out.WriteLine(kUserName);
  return 0;
}

}  // namespace

Command Id() {
  return Spec<Args>("id", "[OPTION]... [USER]...", "Print the session's user and group.")
      .Flag('u', "user", &Args::user, "print only the user")
      .Flag('g', "group", &Args::group, "print only the main group")
      .Flag('G', "groups", &Args::groups, "print only the groups")
      .Flag('n', "name", &Args::as_name, "with one of those, print a name, not a number")
      .Flag('r', "real", &Args::real, "with one of those, print the real id, which is the same")
      .Flag('z', "zero", &Args::terminator, '\0', "with one of those, end with NUL")
      .Implied('a', kNoName, "has no effect, as in GNU's")
      .Operands(&Args::users, Role::kText)
      .Runs(RunId);
}

Command Whoami() {
  return Spec<Args>("whoami", "", "Print the name of the session's user.").Runs(RunWhoami);
}

}  // namespace shunt::commands
