#include "runtime/quickjs/node_spec.h"

#include "runtime/interpreter_specs.h"
#include "shunt/version.h"
#include "toolkit/option_parser.h"
#include "toolkit/spec.h"

namespace shunt::runtime {
namespace quickjs {
namespace {

constexpr int kUsageStatus = 9;

void AddOperand(NodeArgs& args, std::string_view word) {
  if (args.code || args.script) {
    args.arguments.emplace_back(word);
  } else if (args.print) {
    args.code = word;
  } else {
    args.script = word;
  }
}

void SetInputType(NodeArgs& args, std::string_view type) {
  if (type != "module" && type != "commonjs") {
    throw CommandError{"--input-type must be \"module\" or \"commonjs\"", kUsageStatus};
  }
  args.input_type = type;
}

void ListReads(const NodeArgs& args, Usage& usage) {
  for (const std::string& name : args.preloads) {
    if (name.starts_with('.') || name.starts_with('/')) usage.reads.push_back(name);
  }
  if (args.script) usage.reads.push_back(*args.script);
}

int RunWithoutRuntime(Context& /*ctx*/, const NodeArgs& /*args*/) {
  throw CommandError{"no runtime of this workspace captures this command", 127};
}

class ArgsSink final : public WordSink {
 public:
  void OnOption(const Option& option, Setter::Value value) override {
    if (option.setter.apply != nullptr) option.setter.apply(option.setter, &args, value);
  }
  void OnOperand(std::string_view word) override { AddOperand(args, word); }
  void OnMistake(std::string message) override {
    throw CommandError{std::move(message), kUsageStatus, true};
  }

  NodeArgs args;
};

}  // namespace

std::optional<NodeArgs> ParseNodeArgs(Context& ctx) {
  ArgsSink sink;
  sink.args.help =
      ParseWords(NodeSpec(), std::span(ctx.process.argv).subspan(1), sink) == Request::kHelp;
  NodeArgs& args = sink.args;
  if (args.help) {
    ctx.out.Write(NodeSpec().Help());
  } else if (args.version) {
    ctx.out.Print("{} (shunt) {}, on QuickJS\n", ctx.name, kVersion);
  } else if (args.check && args.code) {
    throw CommandError{"either --check or --eval can be used, not both", kUsageStatus};
  } else {
    return args;
  }
  return std::nullopt;
}

}  // namespace quickjs

const Command& NodeSpec() {
  using Args = quickjs::NodeArgs;
  static const Command kSpec =
      Spec<Args>("node", "[OPTION]... [FILE | -e CODE | -] [ARG]...",
                 "Run a JavaScript program, by default the one on standard input.")
          .Value('e', "eval", "CODE", &Args::code, "run CODE")
          .Flag('p', "print", &Args::print, "run CODE as -e does, and print its value")
          .Flag('c', "check", &Args::check, "check the syntax and run nothing")
          .Value('r', "require", "MODULE", &Args::preloads, "load MODULE first")
          .Value(kNoLetter, "input-type", "TYPE", quickjs::SetInputType,
                 "take CODE or standard input as 'module' or 'commonjs'")
          .Implied(kNoLetter, "no-warnings", "print no warnings, as is always so")
          .Flag('v', "version", &Args::version, "print the version")
          .Operands(quickjs::AddOperand, Role::kText)
          .ParsedAs(Command::Parsing::kOptionsFirst)
          .FailsWith(quickjs::kUsageStatus)
          .Inspect(quickjs::ListReads)
          .Runs(quickjs::RunWithoutRuntime);
  return kSpec;
}

}  // namespace shunt::runtime
