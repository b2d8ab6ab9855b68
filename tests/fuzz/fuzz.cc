// The fuzz targets. SHUNT_FUZZ_TARGET names one; run.py seeds and runs them.
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/formats/git_index.h"
#include "base/regex/regex.h"
#include "base/tasks/own_task.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "net/relay_driver.h"
#include "runtime/broker_driver.h"
#include "shunt/workspace.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace shunt {
namespace {

namespace fs = std::filesystem;

constexpr Limits kSmall{.timeout = std::chrono::milliseconds(100),
                        .memory = 8 << 20,
                        .output = 256 << 10,
                        .depth = 60,
                        .jobs = 16,
                        .storage = 4 << 20};
constexpr std::string_view kText = "one two 3\n\tAb,é;\xff 10.5\n\nabab aab\r\n-1 x=y last";

void Require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "broken: {}\n", what);
  std::abort();
}

// Takes a line off the front.
std::string_view Take(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

unsigned TakeByte(std::string_view& input) {
  if (input.empty()) return 0;
  return static_cast<unsigned char>(std::exchange(input, input.substr(1)).front());
}

template <typename Body>
void WithinBudget(Body body) {
  const OwnTask task(std::make_shared<Quota>(kSmall), kSmall.timeout);
  try {
    body();
  } catch (const Stop&) {
    // A limit is a right answer.
  }
}

// On a new workspace in RAM, with `input` in /in, and its lines as $1 and so on.
void RunLine(std::string_view line, std::string_view input,
             WorkspaceConfig config = {.runtimes = {{{"workspace"}}}},
             const Engine& engine = Engine::Shared()) {
  config.mode = Mode::kExec;
  config.limits = kSmall;
  // The audit makes every line go through the analysis too.
  config.audit = [](std::string_view /*record*/) {};
  const Workspace workspace = Workspace::Create(std::move(config), engine).value();
  FileAccess& files = workspace.default_session().files();
  files.MakeDirectory("/w/d/e").value();
  for (const char* path : {"/w/a", "/w/d/b.txt"}) files.Write(path, kText).value();
  files.Write("/in", input).value();
  RunOptions options{.cwd = "/w", .arguments = {"bash"}};
  for (std::string_view rest = input; !rest.empty();)
    options.arguments.emplace_back(std::string(Take(rest)).c_str());
  for (const LineResult& result : {workspace.Run(line, options), workspace.Run("x=1")}) {
    // The fuzzer learns these words, and has them echoed.
    if (result.exit_code != 125 || line.contains("shunt: ") || input.contains("shunt: ")) continue;
    Require(!result.err.contains("shunt: internal error"), result.err);
  }
}

void Parser(std::string_view input) {
  WithinBudget([&] {
    const syntax::Parsed<syntax::Program> program = syntax::Parse(input);
    if (!program) return;
    for (const syntax::Statement& statement : program->statements)
      syntax::PrintCommand(*statement.command);
  });
}

void Patterns(std::string_view input) {
  const unsigned bits = TakeByte(input);
  WithinBudget([&] {
    const Pattern pattern(Take(input),
                          {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0});
    const bool matches = pattern.Matches(input);
    pattern.MatchSuffix(input, Pattern::Length::kShortest);
    pattern.Search(input);
    const auto longest = pattern.MatchPrefix(input, Pattern::Length::kLongest);
    Require(matches == (longest == input.size()), "a whole match is the longest prefix");
  });
}

void Regexes(std::string_view input) {
  const auto syntax = static_cast<RegexSyntax>(TakeByte(input) % 8);
  const unsigned bits = TakeByte(input);
  const RegexOptions options{syntax,          (bits & 1) != 0, RegexNewlines::kLines,
                             (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0,
                             (bits & 16) != 0};
  const std::string pattern(Take(input));
  const std::string_view line = Take(input);
  WithinBudget([&] {
    const auto regex = Regex::CompileAny({&pattern, 1}, options);
    if (!regex) return;
    std::vector<RegexSpan> groups;
    const bool found = regex->Search(line, 0, groups);
    const std::optional<RegexSpan> first = regex->Search(line);
    // After this much text, RE2 takes over from the backtracker.
    regex->Contains(std::string(line) + std::string(5000, '\n'));
    const std::optional<RegexSpan> later = regex->Search(line);
    if (syntax == RegexSyntax::kPerl) return;
    Require(
        found == first.has_value() && found == later.has_value() && found == regex->Contains(line),
        "the engines agree");
    Require(!found || (first->begin == later->begin && first->end == later->end),
            "they find the same");
    Require(found == regex->FindLine(std::string(line) + '\n', 0).has_value(), "the line is found");
  });
}

// The impostor, under each name that shunt starts, with `script` for it to say.
fs::path Stage(std::string_view script) {
  static const fs::path kFolder = [] {
    const fs::path folder = fs::absolute(fmt::format("stage-{}", getpid()));
    fs::create_directory(folder);
    for (const char* name : {"monty", "quickjs", "jq", "ssh"})
      fs::copy_file(SHUNT_IMPOSTOR, folder / name);
    for (const char* name : {"confine.so", "remote-helper-x86_64", "remote-helper-aarch64"})
      std::ofstream(folder / name).flush();
    setenv("PATH", folder.c_str(), 1);
    return folder;
  }();
  std::ofstream(kFolder / "script", std::ios::binary) << script;
  return kFolder;
}

void WorkerFrames(std::string_view input) {
  constexpr std::array kLines{"python3 -c 1 <a", "node -e 1 <a", "jq -R . a"};
  const char* const line = kLines[TakeByte(input) % kLines.size()];
  RunLine(line, {}, {.runtimes = {{{"monty"}, {"quickjs"}}}}, Engine(Stage(input)));
}

void HelperFrames(std::string_view input) {
  RuntimeConfig far{.name = "ssh", .config = {{"host", "impostor"}}};
  if (TakeByte(input) % 2 == 1) far.config.insert({{"files", "sync"}, {"paths", "/w"}});
  RunLine("far <a", {}, {.runtimes = {{far}}}, Engine(Stage(input)));
}

void SystemCalls(std::string_view input) {
  using runtime::sandbox::BrokerDriver;
  if (input.contains(BrokerDriver::kCanary)) return;
  WithinBudget([&] { Require(BrokerDriver().Run(input), "a hidden file stays hidden"); });
}

void GitIndex(std::string_view input) {
  WithinBudget([&] { std::ignore = ParseGitIndex(input); });
}

void Connections(std::string_view input) {
  WithinBudget([&] { Require(net::RelayKeepsSecret(input), "a secret stays hidden"); });
}

using Target = void (*)(std::string_view);

const std::map<std::string_view, Target> kTargets{
    {"parser", Parser},
    {"lines", [](std::string_view input) { RunLine(input, {}); }},
    {"arithmetic",
     [](std::string_view input) {
       RunLine(R"sh(a=(1 2); x=$2; eval "echo \$(($1))"; let "$1")sh", input);
     }},
    {"patterns", Patterns},
    {"regexes", Regexes},
    {"printf", [](std::string_view input) { RunLine(R"(printf "$@"; env printf "$@")", input); }},
    {"sed",
     [](std::string_view input) { RunLine("sed -f /in a; sed -E -s -i -f /in a d/b.txt", input); }},
    {"awk", [](std::string_view input) { RunLine("awk -f /in a d/b.txt", input); }},
    {"jq",
     [](std::string_view input) {
       RunLine(R"(tail -n +2 /in | jq "$1"; jq -sS "$1" /in)", input);
     }},
    {"find", [](std::string_view input) { RunLine(R"(ln -s .. d/up; find "$@")", input); }},
    {"patch",
     [](std::string_view input) {
       RunLine("patch -f a /in; patch -p1 -R -t </in; patch --merge a /in", input);
     }},
    {"workspace_file",
     [](std::string_view input) { std::ignore = WorkspaceConfig::FromText(std::string(input)); }},
    {"worker_frames", WorkerFrames},
    {"helper_frames", HelperFrames},
    {"system_calls", SystemCalls},
    {"git_index", GitIndex},
    {"connections", Connections},
};

}  // namespace
}  // namespace shunt

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const shunt::Target kTarget = shunt::kTargets.at(std::getenv("SHUNT_FUZZ_TARGET"));
  kTarget({data, size});
  return 0;
}
