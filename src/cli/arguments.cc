// The only file that includes CLI11, which compiles slowly.

#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/host_io.h"
#include "shunt/version.h"

namespace shunt::cli {
namespace {

using Action = Arguments::Action;
using Words = std::vector<std::string>;

constexpr const char* kAbout = R"(A virtual bash terminal that routes each line to a runtime.

  shunt [OPTIONS] -c LINE [NAME [ARG...]]  run a line
  shunt [OPTIONS] SCRIPT [ARG...]          run a script file of the host
  shunt [OPTIONS]                          open a terminal, or run the lines on stdin
  shunt explain [OPTIONS] LINE             show where a line would run, and why
  shunt check FILE                         validate a workspace file and try its runtimes
  shunt replay -f FILE LOG                 decide logged lines again, and list what changes
)";

// Returns the words that `app` left alone.
std::expected<Words, int> Parse(CLI::App& app, const Words& words) {
  try {
    app.parse(Words(words.rbegin(), words.rend()));
    return app.remaining();
  } catch (const CLI::CallForHelp&) {
    return std::unexpected(Print(app.help()));
  } catch (const CLI::CallForVersion&) {
    return std::unexpected(Print("shunt " + std::string(kVersion) + "\n"));
  } catch (const CLI::ParseError& error) {
    Complain(std::string(error.what()) + "\nTry '" + app.get_name() + " --help'.");
    return std::unexpected(kUsageError);
  }
}

void AddText(CLI::App& app, const char* names, const char* kind, std::optional<std::string>& text,
             const char* help) {
  const auto store = [&text](const CLI::results_t& values) {
    text = values.front();
    return true;
  };
  app.add_option(names, CLI::callback_t(store), help)->type_name(kind);
}

void AddLineOptions(CLI::App& app, Arguments& arguments) {
  AddText(app, "-f,--file", "FILE", arguments.workspace_file,
          "The workspace file; by default RAM alone, in exec mode");
  AddText(app, "-p,--profile", "NAME", arguments.profile, "The session's profile");
  AddText(app, "--runtime", "NAME", arguments.runtime, "Stand in for every route");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each result as one JSON object");
}

std::expected<Arguments, int> ParseExplain(const Words& words, Arguments arguments) {
  CLI::App app("Show where a line would run, and why. None of it runs.", "shunt explain");
  AddLineOptions(app, arguments);
  app.add_option("LINE", arguments.line, "The line, as one argument")->required();
  arguments.action = Action::kExplain;
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

std::expected<Arguments, int> ParseCheck(const Words& words, const Arguments& outer) {
  if (outer.workspace_file || outer.profile || outer.runtime || outer.audit_file || outer.json) {
    Complain("check takes no options: shunt check FILE");
    return std::unexpected(kUsageError);
  }
  CLI::App app("Validate a workspace file and its scripts, and try each runtime.", "shunt check");
  std::string file;
  app.add_option("FILE", file, "The workspace file")->required();
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return Arguments{.action = Action::kCheck, .workspace_file = file};
}

std::expected<Arguments, int> ParseReplay(const Words& words, Arguments arguments) {
  CLI::App app("Decide the lines of an audit log again, and list what changes. Nothing runs.",
               "shunt replay");
  AddText(app, "-f,--file", "FILE", arguments.workspace_file, "The workspace file that decides");
  AddText(app, "-p,--profile", "NAME", arguments.profile, "The profile of lines that had none");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each change as one JSON object");
  app.add_option("LOG", arguments.log, "An audit log, or one context on each line")->required();
  arguments.action = Action::kReplay;
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

}  // namespace

std::expected<Arguments, int> ParseArguments(int argc, char** argv) {
  Arguments arguments;
  std::optional<std::string> line;
  CLI::App app(kAbout, "shunt");
  app.prefix_command();  // All that follows a script's name is the script's.
  app.set_version_flag("--version", std::string(kVersion), "Print the version and exit");
  AddText(app, "-c", "LINE", line, "Run this line, and exit with its status");
  AddLineOptions(app, arguments);
  AddText(app, "--audit", "FILE", arguments.audit_file, "Append a record of each line to FILE");
  app.add_flag_callback(
      "--audit-values", [&arguments] { arguments.audit_values = true; },
      "Keep the values of variables in those records");
  auto rest = Parse(app, Words(argv + 1, argv + argc));
  if (!rest) return std::unexpected(rest.error());

  const std::string first = rest->empty() ? "" : rest->front();
  if (first == "--") {
    rest->erase(rest->begin());
  } else if (first.starts_with('-')) {
    Complain("unknown option '" + first + "'\nTry 'shunt --help'.");
    return std::unexpected(kUsageError);
  } else if (!line && first == "explain") {
    return ParseExplain({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && first == "replay") {
    return ParseReplay({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && first == "check") {
    return ParseCheck({rest->begin() + 1, rest->end()}, arguments);
  }

  arguments.operands = std::move(*rest);
  if (line) {
    arguments.action = Action::kRunLine;
    arguments.line = std::move(*line);
  } else if (!arguments.operands.empty()) {
    arguments.action = Action::kRunScript;
  }
  return arguments;
}

}  // namespace shunt::cli
