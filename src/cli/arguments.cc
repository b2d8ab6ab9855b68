// The only file that includes CLI11, which compiles slowly.

#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/completions.h"
#include "cli/env_file.h"
#include "cli/host_io.h"

namespace shunt::cli {
namespace {

using Action = Arguments::Action;
using Words = std::vector<std::string>;

constexpr const char* kAbout = R"(A virtual bash terminal that routes each line to a runtime.

  shunt [OPTIONS] -c LINE [NAME [ARG...]]  run a line
  shunt [OPTIONS] SCRIPT [ARG...]          run a script file of the host
  shunt [OPTIONS]                          open a terminal, or run the lines on stdin
  shunt explain [OPTIONS] LINE             show where a line would run, and why
  shunt mcp [OPTIONS]                      serve one session over MCP, on stdin and stdout
  shunt serve [OPTIONS]                    serve many workspaces and sessions over HTTP
  shunt migrate FROM TO                    copy its state to a folder or to PostgreSQL
  shunt asks [allow|deny ID]               list or answer its asks
  shunt init [FILE]                        write a workspace file for this folder
  shunt check [FILE]                       try this machine, or a workspace file on it
  shunt schema | completions SHELL         print the file's JSON Schema, or a shell's completions
  shunt replay -f FILE LOG                 decide logged lines again, and list what changes

With --state FILE:
  shunt review|changes|diff|apply|discard [PATH...]  review what the overlays hold
  shunt snapshot [NAME] | snapshots | restore NAME | drop-snapshot NAME
  shunt fork NEW_FILE [SNAPSHOT]
)";

struct StateCommand {
  const char* name;
  const char* operands;
  std::size_t least;
  std::size_t most;
  const char* about;
};

constexpr StateCommand kStateCommands[] = {
    {"review", "[PATH...]", 0, SIZE_MAX, "Show the changes and their diff, with an id to apply."},
    {"changes", "[PATH...]", 0, SIZE_MAX, "List how the overlays differ from their folders."},
    {"diff", "[PATH...]", 0, SIZE_MAX, "Show the overlays' changes as a unified diff."},
    {"apply", "[PATH...]", 0, SIZE_MAX, "Write all of the changes to their folders, or none."},
    {"discard", "[PATH...]", 0, SIZE_MAX, "Drop the overlays' changes."},
    {"snapshot", "[NAME]", 0, 1, "Take a snapshot, and print its name."},
    {"snapshots", "", 0, 0, "List the snapshots."},
    {"restore", "NAME", 1, 1, "Go back to a snapshot."},
    {"drop-snapshot", "NAME", 1, 1, "Delete a snapshot."},
    {"fork", "NEW_FILE [SNAPSHOT]", 1, 2, "Copy the workspace into a new state file."},
};

// Returns the words that `app` left alone.
std::expected<Words, int> Parse(CLI::App& app, const Words& words) {
  try {
    app.parse(Words(words.rbegin(), words.rend()));
    return app.remaining();
  } catch (const CLI::CallForHelp&) {
    return std::unexpected(Print(app.help()));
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

void AddEnvFileOption(CLI::App& app) {
  const auto load = [](const CLI::results_t& paths) {
    for (const std::string& path : paths) {
      if (const Expected<void> loaded = LoadEnvFile(path); !loaded)
        throw CLI::ValidationError("--env-file", loaded.error().message);
    }
    return true;
  };
  app.add_option("--env-file", CLI::callback_t(load),
                 "Set shunt's own variables from lines of NAME=VALUE")
      ->type_name("FILE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void AddLineOptions(CLI::App& app, Arguments& arguments) {
  AddEnvFileOption(app);
  AddText(app, "-f,--file", "FILE", arguments.workspace_file,
          "The workspace file; by default RAM alone, in exec mode");
  AddText(app, "-p,--profile", "NAME", arguments.profile, "The session's profile");
  AddText(app, "--state", "FILE", arguments.state_file, "Keep files, sessions and asks in FILE");
  AddText(app, "--runtime", "NAME", arguments.runtime, "Stand in for every route");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each result as one JSON object");
}

void AddAuditOptions(CLI::App& app, Arguments& arguments) {
  AddText(app, "--audit", "FILE", arguments.audit_file,
          "Append a record of all that is done to FILE");
  app.add_flag_callback(
      "--audit-values", [&arguments] { arguments.audit_values = true; },
      "Keep the values of variables in those records");
}

std::expected<Arguments, int> ParseMcp(const Words& words, Arguments arguments) {
  CLI::App app("Serve one session over MCP, on stdin and stdout.", "shunt mcp");
  AddLineOptions(app, arguments);
  for (const char* name : {"--runtime", "--json"}) app.remove_option(app.get_option(name));
  AddAuditOptions(app, arguments);
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  if (arguments.runtime || arguments.json || arguments.dry_run) {
    Complain("mcp does not take --runtime, --json or --dry-run");
    return std::unexpected(kUsageError);
  }
  arguments.action = Action::kMcp;
  return arguments;
}

std::expected<Arguments, int> ParseServe(const Words& words) {
  Arguments arguments{.action = Action::kServe};
  server::http::Options& options = arguments.serving;
  CLI::App app("Serve workspaces over HTTP. The operator's token is SHUNT_TOKEN, or is made up.",
               "shunt serve");
  app.option_defaults()->always_capture_default();
  app.add_option("--host", options.host, "The address to listen on");
  app.add_option("--port", options.port, "The port; 0 takes a free one");
  AddEnvFileOption(app);
  AddText(app, "-f,--file", "FILE", options.workspace_file, "The file of the workspace 'default'");
  AddText(app, "--state", "DIR|URL", options.state,
          "Keep everything in a folder, or in PostgreSQL; by default SHUNT_STATE");
  AddText(app, "--advertise", "URL", options.advertised_url,
          "Where the servers that share that database reach this one");
  AddText(app, "--webhook", "URL", options.webhook, "Post each new ask there");
  app.add_option("--log", options.log_format, "With json, stderr also has each request")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_option("--allow-host", options.allowed_hosts, "Another name of this server")
      ->default_str("");
  AddText(app, "--tls-cert", "FILE", options.tls_certificate, "Serve HTTPS, with this PEM chain");
  AddText(app, "--tls-key", "FILE", options.tls_key, "The certificate's private key");
  app.get_option("--tls-cert")->check(CLI::ExistingFile)->needs("--tls-key");
  app.get_option("--tls-key")->check(CLI::ExistingFile)->needs("--tls-cert");
  const auto add_limit = [&](const char* name, std::size_t& limit, const char* help) {
    app.add_option(name, limit, help)->check(CLI::PositiveNumber);
  };
  add_limit("--max-body", options.most_body, "Bytes in a request's body");
  add_limit("--max-buffered", options.most_buffered, "Bytes held for requests and responses");
  for (const char* name : {"--max-body", "--max-buffered"})
    app.get_option(name)->transform(CLI::AsSizeValue(/*kb_is_1000=*/true));
  add_limit("--max-connections", options.most_connections, "Connections that have shown a token");
  add_limit("--max-lines", options.most_lines, "Lines that run or wait");
  add_limit("--max-parked", options.most_parked_seconds, "Seconds that a line waits at an ask");
  const auto add_seconds = [&](const char* name, auto& seconds, const char* help) {
    app.add_option(name, seconds, help)
        ->check(CLI::Range(0.0, 1e9).description(""))
        ->type_name("SECONDS");
  };
  add_seconds("--unload-after", options.unload_after, "When an idle workspace leaves memory");
  add_seconds("--workspace-lifetime", options.workspace_lifetime,
              "When a new workspace is deleted for being idle; 0 is never");
  add_seconds("--session-lifetime", options.session_lifetime, "The same for a new session");
  add_seconds("--grace", options.grace, "What lines get after SIGTERM; 5, or with PostgreSQL 600");
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

std::expected<Arguments, int> ParseMigrate(const Words& words) {
  Arguments arguments{.action = Action::kMigrate, .operands = {"", ""}};
  CLI::App app("Copy the state of a server that is stopped. Each place is a folder or a URL.",
               "shunt migrate");
  app.add_option("FROM", arguments.operands.front(), "It is left as it is")->required();
  app.add_option("TO", arguments.operands.back(), "It may hold other workspaces")->required();
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

std::expected<Arguments, int> ParseAsks(const Words& words) {
  Arguments arguments{.action = Action::kAsks};
  CLI::App app("List or answer the asks of a running server, with the token in SHUNT_TOKEN.",
               "shunt asks");
  AddText(app, "--url", "URL", arguments.url, "The server; by default SHUNT_URL, or the local one");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each ask as one JSON object");
  app.add_flag_callback(
      "--session", [&arguments] { arguments.for_session = true; },
      "Allow for the rest of the session");
  app.add_option("ANSWER", arguments.operands, "allow ID, or deny ID");
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  const std::string answer = arguments.operands.size() == 2 ? arguments.operands.front() : "";
  if (answer == "allow" ||
      (!arguments.for_session && (answer == "deny" || arguments.operands.empty())))
    return arguments;
  Complain("usage: shunt asks [--url URL] [--json | allow ID [--session] | deny ID]");
  return std::unexpected(kUsageError);
}

void AddDryRunOption(CLI::App& app, Arguments& arguments, const char* help) {
  app.add_flag_callback("--dry-run", [&arguments] { arguments.dry_run = true; }, help);
}

std::expected<Arguments, int> ParseExplain(const Words& words, Arguments arguments) {
  CLI::App app("Show where a line would run, and why. None of it runs.", "shunt explain");
  AddLineOptions(app, arguments);
  AddDryRunOption(app, arguments, "Decide it as for a dry run");
  app.add_option("LINE", arguments.line, "The line, as one argument")->required();
  arguments.action = Action::kExplain;
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

std::expected<Arguments, int> ParseCheck(const Words& words, const Arguments& outer) {
  if (outer.workspace_file || outer.profile || outer.runtime || outer.audit_file ||
      outer.state_file || outer.dry_run || outer.json) {
    Complain("check takes no such option: shunt check [--env-file FILE] [FILE]");
    return std::unexpected(kUsageError);
  }
  CLI::App app("Validate a workspace file and its scripts, and try each runtime and tool.",
               "shunt check");
  std::optional<std::string> file;
  AddEnvFileOption(app);
  AddText(app, "FILE", "", file, "The workspace file; by default the usual runtimes");
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return Arguments{.action = Action::kCheck, .workspace_file = file};
}

std::expected<Arguments, int> ParseInit(const Words& words, const Arguments& outer) {
  CLI::App app("Write a workspace file with an overlay of its folder, and careful rules.",
               "shunt init");
  std::string file = outer.workspace_file.value_or("shunt.yaml");
  AddEnvFileOption(app);
  app.add_option("FILE", file, "It must not exist; by default shunt.yaml");
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return Arguments{.action = Action::kInit, .workspace_file = file};
}

int PrintSchema(const Words& words) {
  CLI::App app("Print a JSON Schema of the workspace file.", "shunt schema");
  const auto rest = Parse(app, words);
  return rest ? Print(WorkspaceConfig::JsonSchema()) : rest.error();
}

int PrintCompletions(const Words& words) {
  CLI::App app("Print a script that completes shunt's subcommands and options.",
               "shunt completions");
  std::string shell;
  app.add_option("SHELL", shell, "bash, zsh or fish")->required();
  if (const auto rest = Parse(app, words); !rest) return rest.error();
  std::string subcommands = "explain mcp serve migrate asks init check schema completions replay";
  for (const StateCommand& command : kStateCommands) subcommands.append(" ").append(command.name);
  if (const std::optional<std::string> script = CompletionScript(shell, subcommands))
    return Print(*script);
  Complain("there are completions for bash, zsh and fish");
  return kUsageError;
}

std::expected<Arguments, int> ParseReplay(const Words& words, Arguments arguments) {
  CLI::App app("Decide the lines of an audit log again, and list what changes. Nothing runs.",
               "shunt replay");
  AddEnvFileOption(app);
  AddText(app, "-f,--file", "FILE", arguments.workspace_file, "The workspace file that decides");
  AddText(app, "-p,--profile", "NAME", arguments.profile, "The profile of lines that had none");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each change as one JSON object");
  app.add_option("LOG", arguments.log, "An audit log, or one context on each line")->required();
  arguments.action = Action::kReplay;
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  return arguments;
}

std::expected<Arguments, int> ParseStateCommand(const StateCommand& command, const Words& words,
                                                Arguments arguments) {
  CLI::App app(command.about, std::string("shunt ") + command.name);
  AddEnvFileOption(app);
  AddText(app, "-f,--file", "FILE", arguments.workspace_file, "The workspace file");
  AddText(app, "--state", "FILE", arguments.state_file, "The state file, which must exist");
  app.add_flag_callback(
      "--json", [&arguments] { arguments.json = true; }, "Print each change as one JSON object");
  AddAuditOptions(app, arguments);
  const std::string_view name = command.name;
  ApplyOptions& applying = arguments.applying;
  if (name == "review" || name == "changes" || name == "diff" || name == "apply")
    app.add_flag("--ignored", applying.ignored, "Include the files that git ignores");
  if (name == "apply") {
    app.add_flag("--merge", applying.merge,
                 "Combine the edits to a file that the host has changed");
    app.add_flag("--force", applying.force, "Overwrite what the host has changed");
    // An unset variable in a script must not turn the check off.
    const auto is_given = [](const std::string& id) { return id.empty() ? "it is empty" : ""; };
    app.add_option("--review", applying.review, "Refuse whatever that review did not show")
        ->type_name("ID")
        ->check(is_given);
  }
  app.add_option("OPERANDS", arguments.operands, command.operands);
  if (const auto rest = Parse(app, words); !rest) return std::unexpected(rest.error());
  const std::size_t count = arguments.operands.size();
  if (!arguments.state_file || arguments.dry_run || count < command.least || count > command.most) {
    Complain("usage: " + app.get_name() + " [-f FILE] --state FILE " + command.operands);
    return std::unexpected(kUsageError);
  }
  arguments.action = Action::kStateCommand;
  arguments.state_command = command.name;
  return arguments;
}

}  // namespace

std::expected<Arguments, int> ParseArguments(int argc, char** argv) {
  Arguments arguments;
  std::optional<std::string> line;
  CLI::App app(kAbout, "shunt");
  app.prefix_command();  // All that follows a script's name is the script's.
  bool wants_version = false;
  app.add_flag("--version", wants_version, "Print the version, and what this machine offers");
  AddText(app, "-c", "LINE", line, "Run this line, and exit with its status");
  AddLineOptions(app, arguments);
  AddAuditOptions(app, arguments);
  AddDryRunOption(app, arguments, "Change nothing, and print what would change as a diff");
  auto rest = Parse(app, Words(argv + 1, argv + argc));
  if (!rest) return std::unexpected(rest.error());
  if (wants_version) return Arguments{.action = Action::kVersion};

  const std::string first = rest->empty() ? "" : rest->front();
  for (const StateCommand& command : kStateCommands) {
    if (!line && first == command.name)
      return ParseStateCommand(command, {rest->begin() + 1, rest->end()}, arguments);
  }
  if (first == "--") {
    rest->erase(rest->begin());
  } else if (first.starts_with('-')) {
    Complain("unknown option '" + first + "'\nTry 'shunt --help'.");
    return std::unexpected(kUsageError);
  } else if (!line && first == "explain") {
    return ParseExplain({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && first == "mcp") {
    return ParseMcp({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && (first == "serve" || first == "asks")) {
    if (argv[1] != first) {
      Complain("the options of " + first + " go after it");
      return std::unexpected(kUsageError);
    }
    const Words words(rest->begin() + 1, rest->end());
    return first == "serve" ? ParseServe(words) : ParseAsks(words);
  } else if (!line && first == "migrate") {
    return ParseMigrate({rest->begin() + 1, rest->end()});
  } else if (!line && first == "replay") {
    return ParseReplay({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && first == "check") {
    return ParseCheck({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && first == "init") {
    return ParseInit({rest->begin() + 1, rest->end()}, arguments);
  } else if (!line && (first == "schema" || first == "completions")) {
    return std::unexpected(
        (first == "schema" ? PrintSchema : PrintCompletions)({rest->begin() + 1, rest->end()}));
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
