#include "base/text/text.h"
#include "commands/jq/engine/engine.h"
#include "commands/jq/serve.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

using jq::Argument;
using jq::Switches;
using Kind = Argument::Kind;

struct Args {
  jq::Job job;
  bool has_filter = false;
  std::optional<Kind> operand_kind;  // After --args or --jsonargs.
  std::optional<std::string> name;   // The first of an option's two values.
  bool version = false;
  bool help = false;
  bool configuration = false;
};

template <bool Switches::*... kMembers>
void Enable(Args& args) {
  ((args.job.switches.*kMembers = true), ...);
}

template <int kIndent>
void UseIndent(Args& args) {
  args.job.switches.indent = kIndent;
}

void SetIndent(Args& args, std::string_view text) {
  const std::optional<std::int8_t> width = ParseInteger<std::int8_t>(text);
  if (!width || *width < -1 || *width > 7) DieWithUsage("--indent takes a number between -1 and 7");
  args.job.switches.indent = *width;
}

void SetTrace(Args& args, std::optional<std::string_view> what) {
  if (what && *what != "all") DieWithUsage("--debug-trace takes only the value 'all'");
  args.job.switches.trace = what ? 3 : 1;
}

template <Kind kKind>
void AddNamed(Args& args, std::string_view word) {
  if (!args.name) {
    args.name = word;
    return;
  }
  args.job.named.push_back({kKind, *std::exchange(args.name, std::nullopt), std::string(word)});
}

template <Kind kKind>
void TakeOperandsAs(Args& args) {
  args.operand_kind = kKind;
}

void AddLibrary(Args& args, std::string_view path) { args.job.libraries.emplace_back(path); }

void AddOperand(Args& args, std::string_view word) {
  if (!std::exchange(args.has_filter, true)) {
    args.job.filter = word;
  } else if (args.operand_kind) {
    args.job.positional.push_back({*args.operand_kind, "", std::string(word)});
  } else {
    args.job.inputs.emplace_back(word);
  }
}

// A filter such as -1 or -.a.
bool IsNegation(std::string_view word) {
  return word.size() > 1 && word[1] != '-' && !IsAlpha(word[1]);
}

void ListReads(const Args& args, Usage& usage) {
  if (args.job.switches.from_file && args.has_filter) usage.reads.push_back(args.job.filter);
  usage.reads.insert(usage.reads.end(), args.job.inputs.begin(), args.job.inputs.end());
}

int Run(Context& ctx, const Args& args) {
  if (args.help) {
    ctx.out.Write(ctx.services.catalog.FindSpec("jq")->Help());
    return 0;
  }
  if (args.version || args.configuration) {
    ctx.out.WriteLine(args.version ? "jq-" SHUNT_JQ_VERSION : jq::kConfiguration);
    return 0;
  }
  if (args.job.switches.from_file && !args.has_filter) DieWithUsage("-f needs a file");
  if (!args.job.switches.unbuffered) ctx.out.SetOnFailure(Output::OnFailure::kSpareShortOutput);
  const OperandsAhead ahead(ctx.operands, args.job.inputs, OperandsAhead::Need::kContent);
  std::expected<int, jq::Handover> status = jq::RunInProcess(ctx, args.job);
  return status ? *status : jq::RunInWorker(ctx, args.job, std::move(status.error()));
}

}  // namespace

Command Jq() {
  using S = Switches;
  return Spec<Args>("jq", "[OPTION]... [FILTER] [FILE]...",
                    "Apply FILTER to each JSON value in the FILEs.")
      .TakesNoAbbreviations()
      .Flag('n', "null-input", Enable<&S::null_input>, "run FILTER once, on null")
      .Flag('R', "raw-input", Enable<&S::raw_input>, "take each line as a string")
      .Flag('s', "slurp", Enable<&S::slurp>, "take all inputs as one array, or with -R one string")
      .Flag(kNoLetter, "stream", Enable<&S::stream>, "take each input as [path, leaf] events")
      .Flag(kNoLetter, "stream-errors", Enable<&S::stream, &S::stream_errors>,
            "as --stream, with a syntax error as an event")
      .Flag(kNoLetter, "seq", Enable<&S::seq>, "read and write application/json-seq")
      .Flag('c', "compact-output", UseIndent<jq::kNoIndent>, "print each result on one line")
      .Flag(kNoLetter, "tab", UseIndent<jq::kTabIndent>, "indent with tabs")
      .Value(kNoLetter, "indent", "N", SetIndent, "indent with N spaces, at most 7")
      .Flag('r', "raw-output", Enable<&S::raw_output>, "print strings without quotes")
      .Flag('j', "join-output", Enable<&S::raw_output, &S::join_output>, "as -r, with no newlines")
      .Flag(kNoLetter, "raw-output0", Enable<&S::raw_output, &S::join_output, &S::nul_output>,
            "as -r, with NUL after each result")
      .Flag('a', "ascii-output", Enable<&S::ascii>, "escape characters outside ASCII")
      .Flag('S', "sort-keys", Enable<&S::sort_keys>, "print the keys of objects in order")
      .Flag('C', "color-output", Enable<&S::color>, "print in colour, as JQ_COLORS says")
      .Flag('M', "monochrome-output", Enable<&S::monochrome>, "print without colour")
      .Flag(kNoLetter, "unbuffered", Enable<&S::unbuffered>, "pass on each result at once")
      .Implied('b', "binary", "leave line ends alone, as is always so")
      .Flag('e', "exit-status", Enable<&S::exit_status>,
            "exit 1 if the last result is false or null, and 4 if there is none")
      .Flag('f', "from-file", Enable<&S::from_file>, "FILTER names a file that holds the filter")
      .Value('L', "library-path", "DIR", AddLibrary, "look for modules in DIR")
      .As(Role::kRead)
      .Value(kNoLetter, "arg", "NAME TEXT", AddNamed<Kind::kText>, "set $NAME to TEXT")
      .TakesTwoValues()
      .Value(kNoLetter, "argjson", "NAME JSON", AddNamed<Kind::kJson>, "set $NAME to JSON")
      .TakesTwoValues()
      .Value(kNoLetter, "rawfile", "NAME FILE", AddNamed<Kind::kRawFile>,
             "set $NAME to the text of FILE")
      .TakesTwoValues()
      .As(Role::kRead)
      .Value(kNoLetter, "slurpfile", "NAME FILE", AddNamed<Kind::kSlurpFile>,
             "set $NAME to an array of the values in FILE")
      .TakesTwoValues()
      .As(Role::kRead)
      .Flag(kNoLetter, "args", TakeOperandsAs<Kind::kText>,
            "put later operands in $ARGS.positional, as strings")
      .Flag(kNoLetter, "jsonargs", TakeOperandsAs<Kind::kJson>, "the same, as JSON")
      .Flag(kNoLetter, "debug-dump-disasm", Enable<&S::disassemble>, "print the compiled filter")
      .OptionalValue(kNoLetter, "debug-trace", "all", SetTrace, "print each step of the filter")
      .Flag(kNoLetter, "build-configuration", &Args::configuration, "print how jq was built")
      .Flag('V', "version", &Args::version, "print the version")
      .Flag('h', kNoName, &Args::help, "print this help")
      .Operands(AddOperand, Role::kText)
      .OperandIf(IsNegation)
      .FailsWith(jq::kUsageStatus)
      .Inspect(ListReads)
      .Runs(Run);
}

}  // namespace shunt::commands
