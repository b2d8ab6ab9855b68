#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "shunt/error.h"

namespace [[gnu::visibility("default")]] shunt {

// One simple command of a line, as far as it is known before the line runs.
struct RouteCommand {
  bool operator==(const RouteCommand&) const = default;

  std::string command;             // Empty for a bare assignment or redirection.
  std::vector<std::string> words;  // With quotes removed.
  bool builtin = false;            // shunt has a spec for the name.
  // Absolute and normalised.
  std::vector<std::string> paths;
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  bool dynamic = false;  // Some word is not known until it runs.
};

// What a route policy sees: `ctx` in a script.
struct RouteContext {
  static Expected<RouteContext> FromJson(std::string_view json);
  // Bytes that are not UTF-8 become U+FFFD.
  std::string ToJson() const;
  bool operator==(const RouteContext&) const = default;

  std::string line;
  std::vector<RouteCommand> commands;  // Never empty.
  std::string command;                 // These two are the first command's.
  bool builtin = false;
  std::string cwd;
  std::map<std::string, std::string> env;
  std::string session_id;
  std::string agent_id;
  std::vector<std::string> mounts;  // Longest first, each ending in a slash.
  std::string profile;
  bool dynamic = false;
};

// A command that is about to run, after expansion.
struct CommandContext {
  static Expected<CommandContext> FromJson(std::string_view json);
  std::string ToJson() const;
  bool operator==(const CommandContext&) const = default;

  std::string command;
  std::vector<std::string> words;
  std::vector<std::string> paths;
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  std::string runtime;  // "workspace", or the runtime that will serve it.
  std::string cwd;
  std::string session_id;
  std::string agent_id;
  std::string profile;
};

// A file operation that is about to happen.
struct OpContext {
  static Expected<OpContext> FromJson(std::string_view json);
  std::string ToJson() const;
  bool operator==(const OpContext&) const = default;

  // One of stat, read, list, readlink, write, mkdir, unlink, rmdir, rename, link, symlink and
  // setattr. Rename and link are asked about once for each of their two paths.
  std::string op;
  std::string path;  // After symbolic links.
  bool write = false;
  std::string command;  // Empty for the shell's own operations, and for direct calls.
  std::string session_id;
  std::string agent_id;
  std::string profile;
};

// A variable that is about to be set or, with no value, unset.
struct SessionContext {
  static Expected<SessionContext> FromJson(std::string_view json);
  std::string ToJson() const;
  bool operator==(const SessionContext&) const = default;

  std::string name;
  std::optional<std::string> value;
  std::string session_id;
  std::string agent_id;
  std::string profile;
};

// A connection that the rules let out of the session, before its host is looked up.
struct NetworkContext {
  static Expected<NetworkContext> FromJson(std::string_view json);
  std::string ToJson() const;
  bool operator==(const NetworkContext&) const = default;

  std::string host;  // A name in lower case, or an address in its usual spelling.
  int port = 0;
  std::string command;
  std::string session_id;
  std::string agent_id;
  std::string profile;
};

// The named runtime serves every command of the line that it captures.
struct Route {
  std::string runtime;
};

struct Deny {
  std::string reason;
};

// Refuses until the host approves.
struct Ask {
  std::string reason;
};

using RouteResult = Route;
using DenyResult = Deny;
using RouteOutcome = std::variant<Route, Deny, Ask>;
using Objection = std::variant<Deny, Ask>;

// Returns nothing for no opinion.
using RouteFunction = std::function<std::optional<RouteOutcome>(const RouteContext&)>;

// Hooks in code. One that is not set costs nothing, and one that throws refuses. They are called
// from many threads at once: see caller.h.
struct Policy {
  std::string name = "policy";
  RouteFunction pre_execute;
  std::function<std::optional<Objection>(const CommandContext&)> pre_command;
  std::function<std::optional<Objection>(const OpContext&)> pre_ops;
  std::function<std::optional<Objection>(const SessionContext&)> pre_session;
  std::function<std::optional<Objection>(const NetworkContext&)> pre_network;
};

}  // namespace shunt
