#include "operations.h"

#include <unordered_map>

#include "configuration.h"

namespace shunt::node {
namespace {

using Outcome = Expected<Value>;

template <typename T, typename Convert>
Outcome Map(Expected<T> result, Convert convert) {
  if (!result) return std::unexpected(result.error());
  return Value(convert(*std::move(result)));
}

Outcome Done(const Expected<void>& result) {
  return result ? Outcome() : std::unexpected(result.error());
}

Outcome Text(Expected<std::string> result) { return Map(std::move(result), std::identity()); }

Value ToValue(const FileStatus& status) {
  return Value::ListOf(static_cast<double>(status.kind), static_cast<double>(status.size),
                       static_cast<double>(status.mode), status.modified);
}
Value ToValue(const DirectoryEntry& entry) {
  return Value::ListOf(entry.name, ToValue(entry.status), entry.is_link);
}
Value ToValue(const FoundPath& found) { return Value::ListOf(found.path, found.is_directory); }
Value ToValue(const FoundText& found) {
  return Value::ListOf(found.path, static_cast<double>(found.line), found.text, found.is_match);
}

template <typename Item>
Value ToValue(const std::vector<Item>& items) {
  Value::List list;
  for (const Item& item : items) list.push_back(ToValue(item));
  return list;
}

template <typename Item>
Value ToValue(const Page<Item>& page) {
  return Value::ListOf(ToValue(page.items), page.has_more, static_cast<double>(page.unreadable));
}

// In the order of src/files.ts.
FileQuery ReadFileQuery(const Value& given) {
  return {given[0].text(), given[1].flag(), static_cast<std::size_t>(given[2].number()),
          static_cast<std::size_t>(given[3].number())};
}

Outcome OnFiles(FileAccess& files, const Value& given) {
  const std::string &operation = given[1].text(), &path = given[2].text();
  if (operation == "read")
    return Map(files.Read(path), [](std::string bytes) { return Bytes{std::move(bytes)}; });
  if (operation == "write") return Done(files.Write(path, given[3].text()));
  if (operation == "listdir") return Map(files.List(path), Value::Texts);
  if (operation == "mkdir") return Done(files.MakeDirectory(path));
  if (operation == "remove") return Done(files.Remove(path));
  if (operation == "removeTree") return Done(files.RemoveTree(path));
  if (operation == "rename") return Done(files.Rename(path, given[3].text()));
  if (operation == "realpath") return Text(files.RealPath(path));
  const auto convert = [](const auto& found) { return ToValue(found); };
  if (operation == "scandir") return Map(files.Scan(path), convert);
  if (operation == "glob") return Map(files.Glob(path, ReadFileQuery(given[3])), convert);
  if (operation != "search") return Map(files.Stat(path), convert);
  const Value& query = given[3];
  return Map(
      files.Search(path, {query[4].text(), query[5].flag(), query[6].flag()}, ReadFileQuery(query)),
      convert);
}

Value CallTool(const Value& given) {
  const ToolAnswer answer =
      given[0].As<Toolbox>().Call(given[1].text(), given[2].text(), given[3].As<CancelToken>());
  return Value::ListOf(answer.text, answer.is_error, answer.ask_id);
}

Outcome Adopt(Expected<Workspace> made, const BridgePtr& bridge) {
  return Map(std::move(made), [&](Workspace workspace) {
    const HandlePtr session = Share(workspace.default_session());
    const HandlePtr handle = Share(std::move(workspace));
    bridge->CloseAtExit(handle);
    return Value::ListOf(handle, session);
  });
}

Outcome Create(const Value& given, const BridgePtr& bridge) {
  Expected<WorkspaceConfig> config = given[0].flag() ? WorkspaceConfig::FromFile(given[1].text())
                                                     : WorkspaceConfig::FromText(given[1].text());
  if (!config) return std::unexpected(config.error());
  if (const auto added = AddFromCode(*config, given[2], bridge); !added) return Done(added);
  return Adopt(Workspace::Create(*std::move(config)), bridge);
}

Outcome Check(const Workspace& workspace, const Value& /*given*/) {
  Value::List rows;
  for (const Finding& finding : workspace.Check())
    rows.push_back(
        Value::ListOf(static_cast<double>(finding.level), finding.subject, finding.message));
  return rows;
}

Outcome Replay(const Workspace& workspace, const Value& given) {
  return Map(workspace.Replay(given[1].text()), [](const Replayed& replayed) {
    return Value::ListOf(replayed.before ? replayed.before->ToJson() : "null",
                         replayed.after.ToJson(), replayed.changed, replayed.exact);
  });
}

Outcome ListAsks(const Workspace& workspace, const Value& /*given*/) {
  Value::List asks;
  for (const PendingAsk& ask : workspace.Asks()) asks.emplace_back(ask.ToJson());
  return asks;
}

Outcome OnWorkspace(const std::string& name, const Value& given) {
  using Self = const Workspace&;
  using Given = const Value&;
  static const auto& operations = *new std::unordered_map<std::string, Outcome (*)(Self, Given)>{
      {"answer",
       [](Self w, Given g) {
         return Done(w.Answer(g[1].text(), ReadAskAnswer(g[2]), g[3].text()));
       }},
      {"apply",
       [](Self w, Given g) {
         return Done(w.Apply(g[1].texts(), {g[2].flag(), g[3].flag(), g[4].flag(), g[5].text()}));
       }},
      {"asks", ListAsks},
      {"check", Check},
      {"closeWorkspace", [](Self w, Given) { return w.Close(), Outcome(); }},
      {"diff", [](Self w, Given g) { return Text(w.Diff(g[1].texts(), {g[2].flag()})); }},
      {"discard", [](Self w, Given g) { return Done(w.Discard(g[1].texts())); }},
      {"dropSnapshot", [](Self w, Given g) { return Done(w.DropSnapshot(g[1].text())); }},
      {"findSession", [](Self w, Given g) { return Map(w.FindSession(g[1].text()), Share); }},
      {"replay", Replay},
      {"restore", [](Self w, Given g) { return Done(w.Restore(g[1].text())); }},
      {"review",
       [](Self w, Given g) {
         return Map(w.Review(g[1].texts(), {g[2].flag(), g[3].flag()}),
                    std::mem_fn(&Review::ToJson));
       }},
      {"session",
       [](Self w, Given g) { return Map(w.NewSession({g[1].text(), g[2].text()}), Share); }},
      {"sessionIds", [](Self w, Given) { return Outcome(Value::Texts(w.Sessions())); }},
      {"snapshot", [](Self w, Given g) { return Text(w.Snapshot(g[1].text())); }},
      {"snapshots", [](Self w, Given) { return Outcome(Value::Texts(w.Snapshots())); }},
  };
  return operations.at(name)(given[0].As<Workspace>(), given);
}

Value Describe(LineResult result) {
  Bytes out{std::exchange(result.out, {})};
  Bytes err{std::exchange(result.err, {})};
  const bool has_more = result.refusal || result.changes || !result.runtimes.empty();
  return Value::ListOf(static_cast<double>(result.exit_code), std::move(out), std::move(err),
                       has_more ? Value(result.ToJson()) : Value());
}

// In the order of src/session.ts.
RunOptions ReadOptions(const Value& given, const BridgePtr& bridge) {
  RunOptions options;
  if (given.is_null()) return options;
  options.input = given[0].text();
  if (!given[1].is_null()) options.cwd = given[1].text();
  for (const Value& pair : given[2].list()) options.env[pair[0].text()] = pair[1].text();
  if (!given[3].is_null()) options.timeout = std::chrono::duration<double>(given[3].number());
  if (!given[4].is_null()) options.runtime = given[4].text();
  options.dry_run = given[5].flag();
  options.isolated = given[6].flag();
  if (!given[7].is_null()) options.cancel = given[7].As<CancelToken>();
  if (given[8].is_null()) return options;
  options.output_may_hang = true;
  options.on_output = [bridge, deliver = given[8].number()](OutputStream stream,
                                                            std::string_view bytes) {
    const Value chunk = Value::ListOf(stream == OutputStream::kStderr, Bytes{std::string(bytes)});
    // A stopped line's streams stay open, for the message that says why.
    return bridge->Ask(deliver, chunk).value_or(true).flag();
  };
  return options;
}

}  // namespace

Outcome Perform(const std::string& name, const Value& arguments, const BridgePtr& bridge) try {
  const Value& self = arguments[0];
  if (name == "files") return OnFiles(self.As<Session>().files(), arguments);
  if (name == "id") return self.As<Session>().id();
  if (name == "cwd") return self.As<Session>().cwd();
  if (name == "cancel") return self.As<Session>().Cancel(), Outcome();
  if (name == "close") return self.As<Session>().Close(), Outcome();
  if (name == "toolbox") return Share(Toolbox(self.As<Session>()));
  if (name == "tools") return self.As<Toolbox>().List();
  if (name == "callTool") return CallTool(arguments);
  if (name == "token") return Share(CancelToken());
  if (name == "cancelToken") return self.As<CancelToken>().Cancel(), Outcome();
  if (name == "create") return Create(arguments, bridge);
  if (name == "fork")
    return Adopt(self.As<Workspace>().Fork({arguments[1].text(), arguments[2].text()}), bridge);
  return OnWorkspace(name, arguments);
} catch (const std::exception& error) {
  return std::unexpected(Error{name + ": " + error.what()});
}

Outcome PerformOnInvocation(const std::string& name, const Value& arguments, Invocation& call) {
  if (name == "files") return OnFiles(call.files(), arguments);
  Value result;
  if (name == "read") result = Bytes{call.ReadStdin()};
  if (name == "stdout") call.WriteStdout(arguments[1].text());
  if (name == "stderr") call.WriteStderr(arguments[1].text());
  if (call.stopped()) return std::unexpected(Error{"the command was stopped", ECANCELED});
  return result;
}

void StartLine(double promise, const Value& arguments, const BridgePtr& bridge) {
  const auto& session = arguments[0].As<Session>();
  RunOptions options = ReadOptions(arguments[3], bridge);
  const CallerTagScope tag(static_cast<std::int64_t>(promise));
  if (arguments[2].flag()) {
    session.StartExplaining(arguments[1].text(), std::move(options), [=](const Explanation& found) {
      bridge->Settle(promise, found.ToJson());
    });
  } else {
    session.Start(arguments[1].text(), std::move(options),
                  [=](LineResult result) { bridge->Settle(promise, Describe(std::move(result))); });
  }
}

}  // namespace shunt::node
