#include "commands/files/dialogue.h"
#include "commands/files/remover.h"
#include "toolkit/choice.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

enum class Asking { kNever, kOnce, kAlways };

struct Args : RemoveOptions {
  bool ask_once = false;
  std::vector<std::string> paths;
};

void SetAsking(Args& args, Asking asking) {
  args.ask = asking == Asking::kAlways;
  args.ask_once = asking == Asking::kOnce;
  if (asking != Asking::kNever) args.ignore_missing = false;
}

void SetForce(Args& args) {
  SetAsking(args, Asking::kNever);
  args.ignore_missing = true;
}

void SetInteractive(Args& args, std::optional<std::string_view> when) {
  using enum Asking;
  SetAsking(args, Choose<Asking>("--interactive", when.value_or("always"),
                                 {{"never", kNever},
                                  {"no", kNever},
                                  {"none", kNever},
                                  {"once", kOnce},
                                  {"always", kAlways},
                                  {"yes", kAlways}}));
}

void SetPreserveRoot(Args& args, std::optional<std::string_view> scope) {
  if (scope && scope != "all") Die("unrecognized --preserve-root argument: {}", QuoteName(*scope));
  args.preserve_root = true;
  args.preserve_mounts = scope.has_value();
}

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  const std::size_t count = args.paths.size();
  if (count == 0 && args.ignore_missing) return 0;
  if (args.ask_once && count > (args.recursive ? 0 : 3) &&
      !Confirm(ctx, fmt::format("remove {} argument{}{}", count, count == 1 ? "" : "s",
                                args.recursive ? " recursively" : ""))) {
    return 0;
  }
  return ForEachOperand(args.paths,
                        [&](std::string_view path) { return RemovePath(ctx, path, args); });
}

}  // namespace

Command Rm() {
  return Spec<Args>("rm", "[OPTION]... [FILE]...", "Remove files.")
      .Flag('f', "force", SetForce, "pass over missing files, and never ask")
      .Flag(
          'i', kNoName, [](Args& args) { SetAsking(args, Asking::kAlways); }, "ask for each file")
      .Flag(
          'I', kNoName, [](Args& args) { SetAsking(args, Asking::kOnce); },
          "ask once, if there is -r or more than three FILEs")
      .OptionalValue(kNoLetter, "interactive", "WHEN", SetInteractive, "ask never, once or always")
      .Flag(kNoLetter, "one-file-system", &Args::one_file_system, "do not enter other mounts")
      .Flag<bool>(kNoLetter, "no-preserve-root", &Args::preserve_root, false, "accept /")
      .OptionalValue(kNoLetter, "preserve-root", "all", SetPreserveRoot,
                     "refuse / (the default); with 'all', any mount point")
      .Flag('r', "recursive", &Args::recursive, "remove directories with all that they hold")
      .Also('R')
      .Flag('d', "dir", &Args::empty_directories, "remove empty directories")
      .Flag('v', "verbose", &Args::verbose, "name each file that is removed")
      .Operands(&Args::paths, Role::kWrite)
      .Runs(Run);
}

}  // namespace shunt::commands
