// shunt._core: the public C++ API, as thinly as it can be bound. _core.pyi has its types.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "callbacks.h"
#include "files.h"
#include "interrupt.h"
#include "results.h"
#include "shunt/toolbox.h"
#include "shunt/version.h"
#include "shunt/workspace.h"
#include "state.h"

namespace shunt::python {
namespace {

using OwnedSession = Owned<Session>;
using OwnedWorkspace = Owned<Workspace>;

// `given` holds only those that the caller set.
RunOptions ReadOptions(const nb::dict& given) {
  RunOptions options;
  for (const auto [key, value] : given) {
    const std::string name = ToBytes(key);
    if (value.is_none()) continue;
    if (name == "stdin") {
      options.input = ToBytes(value);
    } else if (name == "cwd") {
      options.cwd = ToBytes(value);
    } else if (name == "runtime") {
      options.runtime = ToBytes(value);
    } else if (name == "timeout") {
      options.timeout = std::chrono::duration<double>(nb::cast<double>(value));
    } else if (name == "env") {
      for (const auto [variable, text] : nb::cast<nb::dict>(value))
        options.env[ToBytes(variable)] = ToBytes(text);
    } else if (name == "on_output") {
      options.on_output = OutputCallback(nb::cast<CallbackId>(value));
      options.output_may_hang = true;
    } else if (name == "dry_run") {
      options.dry_run = nb::cast<bool>(value);
    } else if (name == "isolated") {
      options.isolated = nb::cast<bool>(value);
    } else if (name == "park_for") {
      options.park_for = std::chrono::duration<double>(nb::cast<double>(value));
    } else if (name == "cancel") {
      options.cancel = nb::cast<const CancelToken&>(value);
    }
  }
  return options;
}

// Calls Run() or Explain() without the GIL, and so that Ctrl-C stops it.
template <typename Outcome>
Outcome Perform(Outcome (Session::*action)(std::string_view, const RunOptions&) const,
                const OwnedSession& self, nb::handle line, const nb::dict& given) {
  const Session& session = self.Get();
  const std::string text = ToBytes(line);
  RunOptions options = ReadOptions(given);
  Interruptible interruptible(options.cancel);
  Outcome outcome = [&] {
    const WithoutGil released;
    return (session.*action)(text, options);
  }();
  interruptible.RaiseIfInterrupted();
  return outcome;
}

using python::ToPython;

nb::object ToPython(const Explanation& explanation) { return ToText(explanation.ToJson()); }

// Calls Start() or StartExplaining(). The callback `done` gets the outcome.
template <typename Outcome>
void Start(void (Session::*action)(std::string, RunOptions, std::function<void(Outcome)>) const,
           const OwnedSession& self, nb::handle line, const nb::dict& given, CallbackId done) {
  const Session& session = self.Get();
  std::string text = ToBytes(line);
  RunOptions options = ReadOptions(given);
  auto* const origin = new Origin(/*blocks=*/false);
  const auto deliver = [origin, done](const Outcome& outcome) {
    try {
      WithPython([&] {
        delete origin;
        Dispatch(done, nb::make_tuple(ToPython(outcome)));
      });
    } catch (const std::runtime_error&) {
      // Nobody awaits it any more.
    }
  };
  const CallerTagScope tag(origin->tag());
  (session.*action)(std::move(text), std::move(options), deliver);
}

void CloseAllForExit(const nb::list& owned) {
  constexpr std::chrono::seconds kPatience{2};
  std::vector<Session> sessions;
  for (const nb::handle session : owned) sessions.push_back(nb::cast<OwnedSession&>(session).Get());
  CloseForExit(
      [sessions = std::move(sessions)] {
        for (const Session& session : sessions) session.Cancel();
        for (const Session& session : sessions) session.Suspend();
      },
      kPatience);
}

void BindSession(nb::module_& module) {
  using Self = const OwnedSession&;
  nb::class_<CancelToken>(module, "CancelToken")
      .def(nb::init())
      .def("cancel", &CancelToken::Cancel);
  nb::class_<OwnedSession>(module, "Session")
      .def("run",
           [](Self self, nb::handle line, const nb::dict& options) {
             return ToPython(Perform(&Session::Run, self, line, options));
           })
      .def("explain",
           [](Self self, nb::handle line, const nb::dict& options) {
             return ToPython(Perform(&Session::Explain, self, line, options));
           })
      .def("start", [](Self self, nb::handle line, const nb::dict& options,
                       CallbackId done) { Start(&Session::Start, self, line, options, done); })
      .def("start_explaining",
           [](Self self, nb::handle line, const nb::dict& options, CallbackId done) {
             Start(&Session::StartExplaining, self, line, options, done);
           })
      .def("cancel", [](Self self) { self.Get().Cancel(); })
      .def("close",
           [](Self self) {
             const Session& session = self.Get();
             const WithoutGil released;
             session.Close();
           })
      .def("id", [](Self self) { return self.Get().id(); })
      .def("timeout", [](Self self) { return self.Get().limits().timeout.count(); })
      .def("cwd", [](Self self) { return ToText(self.Get().cwd()); })
      .def("files", [](Self self, nb::handle operation, nb::handle path, nb::handle data) {
        return CallFiles(self.Get().files(), operation, path, data);
      });
}

nb::tuple CallTool(const Owned<Toolbox>& self, nb::handle name, nb::handle arguments,
                   const CancelToken& given) {
  std::optional<CancelToken> cancel = given;
  Interruptible interruptible(cancel);
  const ToolAnswer answer =
      Released([&toolbox = self.Get(), &cancel, tool = ToBytes(name), json = ToBytes(arguments)] {
        return toolbox.Call(tool, json, *cancel);
      });
  interruptible.RaiseIfInterrupted();
  return nb::make_tuple(ToText(answer.text), answer.is_error, ToText(answer.ask_id));
}

void BindToolbox(nb::module_& module) {
  nb::class_<Owned<Toolbox>>(module, "Toolbox")
      .def_static("of",
                  [](const OwnedSession& owned) {
                    return Owned(Released([&session = owned.Get()] { return Toolbox(session); }));
                  })
      .def("list", [](const Owned<Toolbox>& self) { return ToText(self.Get().List()); })
      .def("call", CallTool);
}

OwnedWorkspace Create(WorkspaceConfig& config) {
  const nb::object interpreter = nb::module_::import_("sys").attr("executable");
  if (!interpreter.is_none()) config.default_python = ToBytes(interpreter);
  // The GIL keeps another thread from forking while the shared engine is locked.
  const Engine engine = Engine::Shared();
  Expected<Workspace> made = [&] {
    const WithoutGil released;
    return Workspace::Create(std::move(config), engine);
  }();
  return OwnedWorkspace(OrRaise(std::move(made)));
}

nb::tuple Replay(const OwnedWorkspace& self, nb::handle record) {
  const Workspace& workspace = self.Get();
  const std::string json = ToBytes(record);
  const Replayed replayed = OrRaise([&] {
    const WithoutGil released;
    return workspace.Replay(json);
  }());
  return nb::make_tuple(replayed.before ? replayed.before->ToJson() : "null",
                        replayed.after.ToJson(), replayed.changed, replayed.exact);
}

nb::list Check(const OwnedWorkspace& self) {
  const Workspace& workspace = self.Get();
  const std::vector<Finding> findings = [&] {
    const WithoutGil released;
    return workspace.Check();
  }();
  nb::list rows;
  for (const Finding& finding : findings) {
    const char* fault = finding.level == Finding::Level::kWarning ? "warning" : "error";
    rows.append(nb::make_tuple(finding.level == Finding::Level::kOk ? "ok" : fault,
                               ToText(finding.subject), ToText(finding.message)));
  }
  return rows;
}

void BindWorkspace(nb::module_& module) {
  using Self = const OwnedWorkspace&;
  nb::class_<OwnedWorkspace> workspace(module, "Workspace");
  BindState(workspace);
  workspace.def_static("create", Create)
      .def("default_session", [](Self self) { return OwnedSession(self.Get().default_session()); })

      .def("asks",
           [](Self self) {
             nb::list asks;
             for (const PendingAsk& ask : self.Get().Asks()) asks.append(ask.ToJson());
             return asks;
           })

      .def("replay", Replay)
      .def("check", Check);
}

}  // namespace
}  // namespace shunt::python

NB_MODULE(_core, module) {
  using namespace shunt::python;
  // A daemon thread may rightly hold a session until the process ends.
  nb::set_leak_warnings(false);
  const nb::object main_thread = nb::module_::import_("threading").attr("main_thread")();
  Interruptible::SetMainThread(nb::cast<unsigned long>(main_thread.attr("ident")));
  module.attr("version") = ToText(shunt::kVersion);
  module.def("set_dispatcher", SetDispatcher);
  module.def("set_result_type", SetResultType);
  module.def("caller_stopped", shunt::CallerStopped);
  module.def("origin", Origin::OfCaller);
  module.def("close_for_exit", CloseAllForExit);
  nb::class_<Doorbell>(module, "Doorbell")
      .def(nb::init())
      .def("ring", &Doorbell::Ring)
      .def("wait", &Doorbell::Wait)
      .def("idle", &Doorbell::Idle);
  module.def("start_thread", StartThread);
  BindConfig(module);
  BindSession(module);
  BindToolbox(module);
  BindWorkspace(module);
}
