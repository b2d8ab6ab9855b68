// GNU's programs that have the name of a builtin. They are what a path or a wrapper reaches.
#include "toolkit/echo.h"
#include "toolkit/inputs.h"
#include "toolkit/printf.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"
#include "toolkit/test_expression.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> words;
  bool logical = false;
};

Spec<Args> WithoutOptions(std::string_view name, std::string_view synopsis,
                          std::string_view summary) {
  Spec<Args> spec(name, synopsis, summary);
  spec.Operands(&Args::words, Role::kText).ParsedAs(Command::Parsing::kNone);
  return spec;
}

int RunEcho(Context& ctx, const Args& args) {
  WriteEcho(ctx.out, args.words, {Dialect::kGnu});
  return 0;
}

class ProgramPrintfHost final : public PrintfHost {
 public:
  explicit ProgramPrintfHost(Context& ctx) : ctx_(ctx) {}

  void Warn(std::string_view message) override { ctx_.Warn("{}", message); }

  std::string Quote(std::string_view text) override { return QuoteForShell(text); }

  bool UsesBytes() override { return UsesByteLocale(ctx_.env); }

 private:
  Context& ctx_;
};

int RunPrintf(Context& ctx, const Args& args) {
  std::span<const std::string> words = args.words;
  if (!words.empty() && words.front() == "--") words = words.subspan(1);
  if (words.empty()) DieWithUsage("missing operand");
  ProgramPrintfHost host(ctx);
  return WritePrintf(ctx.out, words.front(), words.subspan(1), Dialect::kGnu, host);
}

int RunTest(Context& ctx, const Args& args) {
  std::span<const std::string> words = args.words;
  if (ctx.name == "[") {
    if (words.empty() || words.back() != "]") Die("missing ‘]’");
    words = words.first(words.size() - 1);
  }
  const Expected<bool> result = EvaluateTest(words, ctx.files, ctx.services.catalog);
  if (!result) Die("{}", result.error().message);
  return *result ? 0 : 1;
}

void InspectTest(const Args& args, Usage& usage) {
  for (std::size_t i = 1; i < args.words.size(); ++i) {
    const std::string& op = args.words[i - 1];
    const bool compares = op == "-nt" || op == "-ot" || op == "-ef";
    if (compares && i >= 2) usage.reads.push_back(args.words[i - 2]);
    const bool asks = op.size() == 2 && op[0] == '-' && op[1] != 'a' && IsFileTest(op[1]);
    if (compares || asks) usage.reads.push_back(args.words[i]);
  }
}

Spec<Args> TestSpec(std::string_view name, std::string_view synopsis) {
  Spec<Args> spec = WithoutOptions(name, synopsis, "Succeed if EXPRESSION is true.");
  spec.FailsWith(2).Inspect(InspectTest).Details(R"(
Logic:     ( E )   ! E   E -a E   E -o E
Strings:   -n S   -z S   S = S   S != S
Integers:  N -eq N, and likewise -ne -lt -le -gt -ge
Files:     -e -f -d -L -p -b -c -S (type)   -r -w -x (access)   -s (not empty)
           -u -g -k (mode)   -O -G (owner)   -N (changed since read)   F -nt F   F -ot F   F -ef F)");
  return spec;
}

int RunPwd(Context& ctx, const Args& args) {
  if (!args.words.empty()) ctx.Warn("ignoring non-option arguments");
  const Expected<std::string> path = args.logical ? ctx.process.cwd : ctx.files.RealPath(".");
  if (!path) Die("cannot get current directory: {}", path.error().Message());
  ctx.out.WriteLine(*path);
  return 0;
}

}  // namespace

Command Echo() {
  return WithoutOptions("echo", "[-neE] [STRING]...", "Print the STRINGs.")
      .Details("-n omits the newline. -e decodes backslash escapes, and -E does not.")
      .Runs(RunEcho);
}

Command Printf() {
  return WithoutOptions("printf", "FORMAT [ARGUMENT]...", "Print the ARGUMENTs under FORMAT.")
      .Details(
          "FORMAT has C's conversions and escapes, %b (decode escapes) and %q (quote for the "
          "shell).\n"
          "It is used again while arguments are left.")
      .Runs(RunPrintf);
}

Command Test() {
  return TestSpec("test", "EXPRESSION").ParsedAs(Command::Parsing::kLiteral).Runs(RunTest);
}

Command Bracket() { return TestSpec("[", "EXPRESSION ]").Runs(RunTest); }

Command True() {
  return WithoutOptions("true", "", "Do nothing, and succeed.").Runs([](Context&, const Args&) {
    return 0;
  });
}

Command False() {
  return WithoutOptions("false", "", "Do nothing, and fail.").Runs([](Context&, const Args&) {
    return 1;
  });
}

Command Pwd() {
  return Spec<Args>("pwd", "[OPTION]...", "Print the working directory.")
      .Flag('L', "logical", &Args::logical, "keep symbolic links")
      .Flag('P', "physical", &Args::logical, false, "resolve symbolic links (the default)")
      .Operands(&Args::words, Role::kText)
      .Runs(RunPwd);
}

}  // namespace shunt::commands
