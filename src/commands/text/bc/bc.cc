#include "base/text/text.h"
#include "commands/text/bc/compiler.h"
#include "commands/text/bc/machine.h"
#include "commands/text/bc/math_library.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr std::int64_t kUsualLineLength = 70;
constexpr bc::Scale kMathScale = 20;

struct Args {
  bool math = false;
  std::vector<std::string> files;
};

std::size_t LineLength(const Environment& env) {
  const auto text = env.Get("BC_LINE_LENGTH");
  const std::int64_t length = text ? ParseInteger(*text).value_or(0) : kUsualLineLength;
  return length == 0 || length >= 3 ? length : kUsualLineLength;
}

// The words of BC_ENV_ARGS come before those that were typed.
Args WithEnvironment(const Environment& env, const Args& typed) {
  Args args{typed.math, {}};
  for (const std::string_view word : Split(env.Get("BC_ENV_ARGS").value_or(""), ' ')) {
    if (!word.starts_with('-')) {
      if (!word.empty()) args.files.emplace_back(word);
    } else if (word == "--mathlib" || word.find_first_not_of("lq", 1) == std::string_view::npos) {
      args.math = args.math || word.contains('l');
    } else if (word != "--quiet") {
      Die("option '{}' in BC_ENV_ARGS is not supported", word);
    }
  }
  args.files.insert(args.files.end(), typed.files.begin(), typed.files.end());
  return args;
}

int Run(Context& ctx, const Args& typed) {
  const Args args = WithEnvironment(ctx.env, typed);
  bc::Program program;
  if (args.math) {
    bc::DefineMathLibrary(program);
    program[bc::kScale].value = bc::Number::Of(kMathScale);
  }
  bc::Machine machine(ctx, program, LineLength(ctx.env));
  const auto interpret = [&](Reader& in, std::string_view name) {
    bc::Lexer lexer(ctx, in, name);
    bc::Compiler compiler(lexer, program);
    while (const std::optional<bc::Code> code = compiler.CompileNext()) {
      if (!machine.Run(*code)) throw bc::Quit();
      ctx.out.Flush();  // Whoever writes the next line may be waiting for this answer.
    }
  };
  try {
    for (const std::string& path : args.files) {
      Expected<StreamPtr> stream = ctx.files.Open(path);
      if (!stream) {
        ctx.WriteError(fmt::format("File {} is unavailable.\n", path));
        return 1;
      }
      Reader in(std::move(*stream));
      interpret(in, path);
    }
    interpret(ctx.in, "(standard_in)");
  } catch (const bc::Quit&) {
    return 0;
  }
  return 0;
}

}  // namespace

Command Bc() {
  return Spec<Args>("bc", "[OPTION]... [FILE]...",
                    "Calculate with any precision: run each FILE, then standard input.")
      .Flag('l', "mathlib", &Args::math, "define s, c, a, l, e and j, and set scale to 20")
      .Implied('q', "quiet", "print no greeting, which is always so")
      .Operands(&Args::files, Role::kRead)
      .Details(
          "The language is that of GNU bc, without limits, warranty and random(). As there, a\n"
          "mistake is reported and ends only its line, and the status stays 0.")
      .Runs(Run);
}

}  // namespace shunt::commands
