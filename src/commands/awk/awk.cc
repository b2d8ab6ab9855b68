#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"
#include "commands/awk/tree.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

using namespace awk;
using Text = std::string_view;

struct Args : Settings {
  // The first operand is the program, unless an option gives one.
  bool has_program_operand() const { return sources.empty() && !operands.empty(); }
  std::span<const std::string> files() const {
    return std::span(operands).subspan(has_program_operand() ? 1 : 0);
  }
  std::vector<Source> AllSources() const {
    if (has_program_operand()) return {{operands.front()}};
    return sources;
  }

  std::vector<Source> sources;
  std::vector<Source> libraries;
  std::vector<std::string> operands;
};

void AddAssignment(Args& args, Text assignment) {
  if (!assignment.contains('=')) {
    DieWithUsage("`{}' argument to `-v' not in `var=value' form", assignment);
  }
  args.assignments.emplace_back(assignment);
}

void AddLibrary(Args& args, Text name) {
  if (name == "inplace" || name == "inplace.awk") {
    args.in_place = true;
  } else {
    args.libraries.push_back({"", std::string(name)});
  }
}

std::string ReadSource(Context& ctx, const std::string& path) {
  Expected<StreamPtr> stream = ctx.OpenInput(path);
  if (!stream) {
    if (Expected<StreamPtr> longer = ctx.OpenInput(path + ".awk")) stream = std::move(longer);
  }
  if (!stream)
    Die("fatal: cannot open source file `{}' for reading: {}", path, stream.error().Message());
  return Reader(*stream).ReadAll();
}

int Run(Context& ctx, const Args& args) {
  std::vector<Source> sources = args.AllSources();
  if (sources.empty()) throw CommandError{"no program given", kSyntaxStatus, true};
  sources.insert(sources.begin(), args.libraries.begin(), args.libraries.end());
  for (Source& source : sources) {
    if (!source.path.empty()) source.text = ReadSource(ctx, source.path);
  }
  const Tree tree = Parse(sources, [&](const std::string& message) { ctx.Warn("{}", message); });
  const Program program = Compile(tree);
  Settings settings = args;
  settings.bytes |= UsesByteLocale(ctx.env);
  settings.reads_ahead = !args.in_place && MayReadAhead(program);
  std::optional<OperandsAhead> ahead;
  if (settings.reads_ahead)
    ahead.emplace(ctx.operands, args.files(), OperandsAhead::Need::kContent);
  return Machine(ctx, program, settings).Run(args.files());
}

// Notes a file or command that the program names.
void InspectTarget(const Node& target, Redirect how, bool writes, Usage& usage) {
  const bool is_command = how >= Redirect::kPipe;
  if (target.kind != Node::Kind::kString) {
    usage.runs_unseen |= is_command || writes;  // Either way, the line is dynamic.
  } else if (is_command) {
    usage.scripts.push_back(target.text);
  } else if (target.text != "-" && !target.text.starts_with("/dev/std")) {
    (writes ? usage.writes : usage.reads).push_back(target.text);
  }
}

void InspectOperands(const Args& args, Usage& usage) {
  Text backup_suffix;
  for (const std::string& assignment : args.assignments) {
    backup_suffix = BackupSuffixIn(assignment).value_or(backup_suffix);
  }
  for (const std::string& operand : args.files()) {
    backup_suffix = BackupSuffixIn(operand).value_or(backup_suffix);
    if (operand.empty() || operand == "-" || IsAssignment(operand)) continue;
    usage.reads.push_back(operand);
    if (!args.in_place) continue;
    usage.writes.push_back(operand);
    if (!backup_suffix.empty()) usage.writes.push_back(sed::BackupPath(operand, backup_suffix));
  }
}

void Inspect(const Args& args, Usage& usage) {
  InspectOperands(args, usage);
  for (const Source& library : args.libraries) usage.reads.push_back(library.path);
  const std::vector<Source> sources = args.AllSources();
  if (args.sandbox || sources.empty()) return;
  usage.runs_unseen |= !args.libraries.empty();
  for (const Source& source : sources) usage.runs_unseen |= !source.path.empty();
  const Tree tree = Parse(sources, [](const std::string&) {});
  for (const Node& node : tree.nodes) {
    if (node.kind == Node::Kind::kBuiltin && node.builtin == Builtin::kSystem) {
      InspectTarget(node[0], Redirect::kPipe, false, usage);
    } else if (node.redirect != Redirect::kNone) {
      const bool writes = node.kind == Node::Kind::kPrint;
      InspectTarget(node[writes ? 0 : 1], node.redirect, writes, usage);
    }
  }
}

Command MakeAwk(Text name) {
  return Spec<Args>(name, "[OPTION]... PROGRAM [FILE | NAME=VALUE]...",
                    "Run PROGRAM on the records of each FILE.")
      .Value(
          'F', "field-separator", "FS",
          [](Args& a, Text separator) { a.assignments.push_back("FS=" + std::string(separator)); },
          "split fields at FS")
      .Value('v', "assign", "NAME=VALUE", AddAssignment, "set a variable before the program starts")
      .Value(
          'f', "file", "FILE",
          [](Args& a, Text path) { a.sources.push_back({"", std::string(path)}); },
          "take the program from FILE")
      .As(Role::kRead)
      .Value(
          'e', "source", "TEXT",
          [](Args& a, Text text) { a.sources.push_back({std::string(text)}); },
          "take the program from TEXT")
      .Value('i', "include", "FILE", AddLibrary,
             "load the functions in FILE; -i inplace replaces each input file with its output")
      .Flag<bool>('b', "characters-as-bytes", &Args::bytes, true, "treat each byte as a character")
      .Flag<bool>('k', "csv", &Args::csv, true,
                  "read CSV, whose fields may be in quotes; FS and RS play no part")
      .Flag<bool>('S', "sandbox", &Args::sandbox, true, "refuse system() and redirections")
      .Implied('r', "re-interval", "allow {n,m} in regular expressions, as always")
      .Operands(&Args::operands, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .FailsWith(kFatalStatus)
      .Inspect(Inspect)
      .Details(
          "The language is that of gawk 5.2, with --csv, and without @include, @load, namespaces, "
          "SYMTAB, FUNCTAB, "
          "mkbool, the translation functions, network files and indirect calls of built-in "
          "functions. PROCINFO has only FS, platform, sorted_in, strftime and version. Arrays nest "
          "at most 200 deep.\n\n"
          "`for (key in array)` follows gawk's order, which may differ once an array has lost "
          "elements. Reading a variable does not change what typeof() says of it. toupper() and "
          "tolower() keep bytes that are not UTF-8, and gsub() never splits a character. A command "
          "that a signal ends gives 128 plus its number, where gawk adds 256.")
      .Runs(Run);
}

}  // namespace

Command Awk() { return MakeAwk("awk"); }
Command Gawk() { return MakeAwk("gawk"); }

}  // namespace shunt::commands
