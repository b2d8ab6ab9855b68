// less and more, which only copy when there is no terminal.
#include "commands/text/follow.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> files;
};

// +G and +/pattern say where on a screen to start.
void AddOperand(Args& args, std::string_view word) {
  if (!word.starts_with('+')) args.files.emplace_back(word);
}

void Ignore(Args& /*args*/, std::string_view /*value*/) {}

template <bool kIsMore>
int Run(Context& ctx, const Args& args) {
  if (args.files.empty() || (kIsMore && ctx.in.stream().Info().type == FileType::kPipe))
    CopyRest(ctx.in, ctx.out);
  bool any_shown = args.files.empty();
  for (const std::string& path : args.files) {
    const Expected<StreamPtr> stream = ctx.OpenInput(path);
    if (!stream) {
      ctx.WriteError(fmt::format("{}{}: {}\n", kIsMore ? "more: cannot open " : "", path,
                                 stream.error().Message()));
    } else if ((*stream)->Info().is_directory()) {
      kIsMore ? ctx.out.Print("\n*** {}: directory ***\n\n", path)
              : ctx.WriteError(path + " is a directory\n");
    } else {
      if (kIsMore) ctx.out.Print("::::::::::::::\n{}\n::::::::::::::\n", path);
      Reader in(*stream);
      CopyRest(in, ctx.out);
      any_shown = true;
    }
  }
  return any_shown || kIsMore ? 0 : 1;
}

Spec<Args> PagerSpec(std::string_view name, std::string_view summary, std::string_view letters) {
  Spec<Args> spec(name, "[OPTION]... [FILE]...", summary);
  spec.Implied(letters.front(), kNoName, "these concern a screen, and have no effect");
  for (const char letter : letters.substr(1)) spec.Also(letter);
  spec.Operands(AddOperand, Role::kText).Inspect([](const Args& args, Usage& usage) {
    usage.reads = args.files;
  });
  return spec;
}

}  // namespace

Command Less() {
  return PagerSpec("less", "Print each FILE, as less does without a terminal.",
                   "EFGIKMNQRSXcefgimnqrsw")
      .Value('p', "pattern", "PATTERN", Ignore, "likewise")
      .Value('x', "tabs", "N", Ignore, "likewise")
      .Runs(Run<false>);
}

Command More() {
  return PagerSpec("more", "Print each FILE under its name, as more does without a terminal.",
                   "cdeflpsu")
      .Value('n', "lines", "N", Ignore, "likewise")
      .AlsoAsDashNumber()
      .Runs(Run<true>);
}

}  // namespace shunt::commands
