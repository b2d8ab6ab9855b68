// type, and the descriptions of `command -v` and `command -V`.
#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/lookup.h"
#include "shell/builtins/table.h"
#include "shell/quoting.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

enum class Style { kSentence, kKind, kPath, kReusable };

struct Query {
  Style style = Style::kSentence;
  bool wants_all = false;
  bool skips_functions = false;
  bool programs_only = false;
};

// One thing that a name stands for, in each style.
struct Meaning {
  std::string_view kind;
  std::string sentence;  // What follows "NAME is ".
  std::string reusable;
};

std::vector<Meaning> FindInShell(const Shell& shell, const std::string& name, const Query& query) {
  std::vector<Meaning> meanings;
  const auto alias = shell.aliases->find(name);
  if (shell.options.expand_aliases && alias != shell.aliases->end()) {
    meanings.push_back({"alias", fmt::format("aliased to `{}'", alias->second),
                        fmt::format("alias {}={}", name, SingleQuote(alias->second))});
  }
  if (syntax::IsReservedWord(name)) meanings.push_back({"keyword", "a shell keyword", name});
  const auto function = shell.functions->find(name);
  if (!query.skips_functions && function != shell.functions->end()) {
    meanings.push_back(
        {"function", "a function\n" + syntax::PrintFunction(*function->second.definition), name});
  }
  if (const Builtin* builtin = FindBuiltin(shell, name)) {
    const bool is_special = shell.options.posix && builtin->is_special;
    meanings.push_back(
        {"builtin", is_special ? "a special shell builtin" : "a shell builtin", name});
  }
  return meanings;
}

// Running `name` would try such a file, and fail for want of permission.
std::optional<std::string> FindPlainFile(Shell& shell, std::string_view name) {
  if (name.contains('/') || shell.options.posix) return std::nullopt;
  const Environment env = ExportedVariables(shell);
  for (const std::string_view directory : Split(env.SearchPath(), ':')) {
    std::string path = JoinPath(directory.empty() ? "." : directory, name);
    const Expected<FileInfo> info = shell.files().Stat(path);
    if (info && info->is_regular() && !info->is_system) return path;
  }
  return std::nullopt;
}

std::vector<Meaning> FindMeanings(Shell& shell, const std::string& name, const Query& query) {
  std::vector<Meaning> meanings;
  if (!query.programs_only) meanings = FindInShell(shell, name, query);
  if (shell.builtins.hits->contains(name)) LocateUsedPrograms(shell);
  const auto hashed = shell.builtins.hashed->find(name);
  const bool has_own_path = shell.variables.Find("PATH").level != Variables::kGlobal;
  if (!query.wants_all && !has_own_path && hashed != shell.builtins.hashed->end()) {
    ++shell.builtins.hits.Write()[name];
    meanings.push_back({"file", fmt::format("hashed ({})", hashed->second), hashed->second});
  }
  if (query.wants_all || meanings.empty()) {
    for (const std::string& path : FindPrograms(shell, name))
      meanings.push_back({"file", path, path});
  }
  if (!query.wants_all && meanings.empty()) {
    if (const auto path = FindPlainFile(shell, name)) meanings.push_back({"file", *path, *path});
  }
  if (!query.wants_all && meanings.size() > 1) meanings.resize(1);
  return meanings;
}

bool Describe(Invocation& call, const std::string& name, const Query& query) {
  const std::vector<Meaning> meanings = FindMeanings(call.shell, name, query);
  for (const Meaning& meaning : meanings) {
    if (query.style == Style::kSentence) {
      call.out.Print("{} is {}\n", name, meaning.sentence);
    } else if (query.style == Style::kKind) {
      call.out.WriteLine(meaning.kind);
    } else if (query.style == Style::kReusable || meaning.kind == "file") {
      call.out.WriteLine(meaning.reusable);
    }
  }
  if (meanings.empty() && query.style == Style::kSentence) call.Warn("{}: not found", name);
  return !meanings.empty();
}

}  // namespace

int DescribeCommands(Invocation& call, std::span<const std::string> names, bool verbose) {
  bool found = names.empty();
  for (const std::string& name : names) {
    found |= Describe(call, name, {verbose ? Style::kSentence : Style::kReusable});
  }
  return found ? 0 : 1;
}

int TypeBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "afptP");
  if (!options) return kUsageStatus;
  Query query{Style::kSentence, options->Has('a'), options->Has('f'), options->Has('P')};
  if (const char last = options->LastOf("ptP"))
    query.style = last == 't' ? Style::kKind : Style::kPath;
  bool success = true;
  for (const std::string& name : options->operands) success &= Describe(call, name, query);
  return success ? 0 : 1;
}

}  // namespace shunt::shell
