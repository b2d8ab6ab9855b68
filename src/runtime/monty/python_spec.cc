#include "runtime/monty/python_spec.h"

#include "runtime/interpreter_specs.h"
#include "toolkit/option_parser.h"
#include "toolkit/spec.h"

namespace shunt::runtime {
namespace monty {
namespace {

// What follows the value of -c or -m belongs to the program.
void EndOptionsAtProgram(std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-') || word == "-" || word == "--") return;
    const std::size_t letter = word.starts_with("--") ? word.size() : word.find_first_of("cmWX");
    if (letter >= word.size()) continue;
    if (letter + 1 == word.size()) ++i;
    if (i < words.size() && (word[letter] == 'c' || word[letter] == 'm')) {
      words.insert(words.begin() + static_cast<std::ptrdiff_t>(i) + 1, "--");
      return;
    }
  }
}

void RequireIgnore(PythonArgs& /*args*/, std::string_view action) {
  if (!action.starts_with("ignore")) throw CommandError{"Monty has only -W ignore", kUsageStatus};
}

void RequireUtf8(PythonArgs& /*args*/, std::string_view option) {
  if (option != "utf8") throw CommandError{"Monty has only -X utf8", kUsageStatus};
}

void ListReads(const PythonArgs& args, Usage& usage) {
  if (!args.code && !args.module && !args.operands.empty()) usage.reads.push_back(args.operands[0]);
}

int RunWithoutRuntime(Context& /*ctx*/, const PythonArgs& /*args*/) {
  throw CommandError{"no runtime of this workspace captures this command", 127};
}

class ArgsSink final : public WordSink {
 public:
  void OnOption(const Option& option, Setter::Value value) override {
    if (option.setter.apply != nullptr) option.setter.apply(option.setter, &args, value);
  }
  void OnOperand(std::string_view word) override { args.operands.emplace_back(word); }
  void OnMistake(std::string message) override {
    throw CommandError{std::move(message), kUsageStatus, true};
  }

  PythonArgs args;
};

}  // namespace

PythonArgs ParsePythonArgs(std::span<const std::string> argv) {
  ArgsSink sink;
  const shunt::Request request = ParseWords(PythonSpec(), argv.subspan(1), sink);
  if (request == shunt::Request::kHelp) sink.args.help = true;
  return std::move(sink.args);
}

}  // namespace monty

const Command& PythonSpec() {
  using Args = monty::PythonArgs;
  static const Command kSpec =
      Spec<Args>("python3", "[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARG]...",
                 "Run a Python program, by default the one on standard input.")
          .Value('c', kNoName, "CODE", &Args::code, "run CODE")
          .Value('m', kNoName, "MODULE", &Args::module, "run MODULE; Monty has only json.tool")
          .Implied('B', kNoName, "write no .pyc files, as is always so")
          .Implied('E', kNoName, "ignore PYTHON* variables, as is always so")
          .Implied('I', kNoName, "isolate from the user's packages, as is always so")
          .Also('P')
          .Also('s')
          .Also('S')
          .Implied('q', kNoName, "print no banner, as is always so")
          .Implied('u', kNoName, "pass output on as it is printed, as is always so")
          .Value('W', kNoName, "ignore", monty::RequireIgnore, "print no warnings, as is always so")
          .Value('X', kNoName, "utf8", monty::RequireUtf8, "use UTF-8, as is always so")
          .Flag('V', "version", &Args::version, "print the version")
          .Flag('h', kNoName, &Args::help, "print this help")
          .Operands(&Args::operands, Role::kText)
          .Rewrite(monty::EndOptionsAtProgram)
          .ParsedAs(Command::Parsing::kOptionsFirst)
          .FailsWith(monty::kUsageStatus)
          .Inspect(monty::ListReads)
          .Runs(monty::RunWithoutRuntime);
  return kSpec;
}

}  // namespace shunt::runtime
