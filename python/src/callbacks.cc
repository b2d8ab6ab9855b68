#include "callbacks.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <stdexcept>
#include <thread>

#include "files.h"
#include "state.h"

namespace shunt::python {
namespace {

// Calls back with one text, and returns what `read` makes of the answer.
template <typename Answer, typename Read>
Answer AskPython(CallbackId id, std::string_view text, Read read) {
  Answer answer{};
  WithPython([&] { answer = read(Dispatch(id, nb::make_tuple(ToText(text)))); });
  return answer;
}

// From None, or a kind and its text.
template <typename Outcome>
std::optional<Outcome> ReadVerdict(nb::handle verdict) {
  if (verdict.is_none()) return std::nullopt;
  const std::string kind = ToBytes(verdict[0]);
  std::string text = ToBytes(verdict[1]);
  if constexpr (std::is_same_v<Outcome, RouteOutcome>) {
    if (kind == "route") return Route{std::move(text)};
  }
  if (kind == "ask") return Ask{std::move(text)};
  return Deny{std::move(text)};
}

template <typename Context, typename Outcome = Objection>
std::function<std::optional<Outcome>(const Context&)> Hook(std::optional<CallbackId> id) {
  if (!id) return nullptr;
  return [id = *id](const Context& ctx) {
    return AskPython<std::optional<Outcome>>(id, ctx.ToJson(), ReadVerdict<Outcome>);
  };
}

// Python may keep this for longer than the invocation lasts, or pass it to another thread.
class InvocationHandle {
 public:
  explicit InvocationHandle(Invocation& invocation) : invocation_(&invocation) {}

  void Expire() { invocation_ = nullptr; }
  Invocation& Get() const {
    if (invocation_ == nullptr) throw std::runtime_error("the command has ended");
    if (thread_ != std::this_thread::get_id())
      throw std::runtime_error("an invocation works only on the thread that it was given to");
    return *invocation_;
  }

 private:
  Invocation* invocation_;
  std::thread::id thread_ = std::this_thread::get_id();
};

Expected<int> Serve(CallbackId id, Invocation& invocation) {
  int status = 0;
  WithPython([&] {
    const nb::object handle = nb::cast(InvocationHandle(invocation));
    const std::unique_ptr<InvocationHandle, void (*)(InvocationHandle*)> expiry(
        nb::inst_ptr<InvocationHandle>(handle), [](InvocationHandle* ended) { ended->Expire(); });
    status = nb::cast<int>(Dispatch(id, nb::make_tuple(handle)));
  });
  return status;
}

class PythonRuntime : public Runtime {
 public:
  explicit PythonRuntime(CallbackId run) : run_(run) {}
  Expected<int> Run(Invocation& invocation) override { return Serve(run_, invocation); }

 private:
  CallbackId run_;
};

class PythonEvaluator final : public PythonRuntime, public Evaluator {
 public:
  PythonEvaluator(CallbackId run, CallbackId eval, Language language)
      : PythonRuntime(run), eval_(eval), language_(language) {}

  Language language() const override { return language_; }
  Expected<std::string> Eval(const std::string& code, const std::string& inputs) override {
    std::string value;
    WithPython(
        [&] { value = ToBytes(Dispatch(eval_, nb::make_tuple(ToText(code), ToText(inputs)))); });
    return value;
  }

 private:
  CallbackId eval_;
  Language language_;
};

nb::dict Describe(const InvocationHandle& handle) {
  const Invocation& invocation = handle.Get();
  nb::list argv;
  for (const std::string& word : invocation.argv()) argv.append(ToText(word));
  nb::dict env;
  for (const auto& [name, value] : invocation.env()) env[ToText(name)] = ToText(value);
  nb::dict facts;
  facts["argv"] = argv;
  facts["env"] = env;
  facts["cwd"] = ToText(invocation.cwd());
  facts["session_id"] = ToText(invocation.session_id());
  facts["agent_id"] = ToText(invocation.agent_id());
  facts["line"] = nb::none();
  if (const auto line = invocation.line()) facts["line"] = ToText(*line);
  return facts;
}

void BindInvocation(nb::module_& module) {
  using Handle = const InvocationHandle&;
  nb::class_<InvocationHandle>(module, "Invocation")
      .def("describe", Describe)
      .def("read",
           [](Handle self) {
             Invocation& invocation = self.Get();
             return AsBytes(Released([&] { return invocation.ReadStdin(); }));
           })
      .def("write",
           [](Handle self, nb::handle data, bool to_stderr) {
             Invocation& invocation = self.Get();
             const std::string bytes = ToBytes(data);
             const WithoutGil released;
             return to_stderr ? invocation.WriteStderr(bytes) : invocation.WriteStdout(bytes);
           })
      .def("stopped", [](Handle self) { return self.Get().stopped(); })
      .def("files", [](Handle self, nb::handle operation, nb::handle path, nb::handle data) {
        return CallFiles(self.Get().files(), operation, path, data);
      });
}

using MaybeId = std::optional<CallbackId>;

void AddPolicy(WorkspaceConfig& config, std::string name, MaybeId pre_execute, MaybeId pre_command,
               MaybeId pre_ops, MaybeId pre_session, MaybeId pre_network) {
  config.policies.push_back({std::move(name), Hook<RouteContext, RouteOutcome>(pre_execute),
                             Hook<CommandContext>(pre_command), Hook<OpContext>(pre_ops),
                             Hook<SessionContext>(pre_session), Hook<NetworkContext>(pre_network)});
}

void SetRuntime(WorkspaceConfig& config, std::size_t index, CallbackId run, MaybeId eval,
                bool is_javascript) {
  const Language language = is_javascript ? Language::kJavaScript : Language::kPython;
  config.runtimes.value().at(index).implementation =
      eval ? std::make_shared<PythonEvaluator>(run, *eval, language)
           : std::make_shared<PythonRuntime>(run);
}

void SetWilling(WorkspaceConfig& config, std::size_t index, CallbackId id) {
  config.runtimes.value().at(index).script = [id](const RouteContext& ctx) {
    return AskPython<bool>(id, ctx.ToJson(), [](nb::handle yes) { return nb::cast<bool>(yes); });
  };
}

void SetOnAsk(WorkspaceConfig& config, CallbackId id) {
  config.on_ask = [id](const PendingAsk& ask) {
    return AskPython<std::optional<AskAnswer>>(id, ask.ToJson(), [](nb::handle answer) {
      return nb::cast<std::optional<AskAnswer>>(answer);
    });
  };
}

void SetAudit(WorkspaceConfig& config, CallbackId id) {
  config.audit = [id](std::string_view record) {
    WithPython([&] { Dispatch(id, nb::make_tuple(ToText(record))); });
  };
}

}  // namespace

decltype(RunOptions::on_output) OutputCallback(CallbackId id) {
  return [id](OutputStream stream, std::string_view bytes) {
    const char* name = stream == OutputStream::kStdout ? "stdout" : "stderr";
    bool is_open = false;
    WithPython(
        [&] { is_open = nb::cast<bool>(Dispatch(id, nb::make_tuple(name, AsBytes(bytes)))); });
    return is_open;
  };
}

void BindConfig(nb::module_& module) {
  using Config = WorkspaceConfig;
  const auto maybe = nb::arg().none();
  BindInvocation(module);
  nb::enum_<AskAnswer>(module, "AskAnswer")
      .value("allow_once", AskAnswer::kAllowOnce)
      .value("allow_session", AskAnswer::kAllowSession)
      .value("deny", AskAnswer::kDeny);
  nb::class_<Config>(module, "Config")
      .def_static("from_file",
                  [](nb::handle path) { return OrRaise(Config::FromFile(ToBytes(path))); })
      .def_static("from_text",
                  [](nb::handle text) { return OrRaise(Config::FromText(ToBytes(text))); })
      .def_rw("profile", &Config::profile)
      .def_rw("audit_values", &Config::audit_values)
      .def("set_state", [](Config& self, nb::handle path) { self.state = ToBytes(path); })
      .def("mount_types",
           [](const Config& self) {
             nb::dict types;
             for (const auto& [path, mount] : self.mounts)
               types[ToText(path)] = ToText(mount.implementation ? "own" : mount.vfs);
             return types;
           })
      .def("set_store",
           [](Config& self, nb::handle path, CallbackId id) {
             self.mounts.at(ToBytes(path)).implementation = MakeStore(id);
           })
      .def("add_policy", AddPolicy, nb::arg(), maybe, maybe, maybe, maybe, maybe)
      .def("set_runtime", SetRuntime, nb::arg(), nb::arg(), maybe, nb::arg())
      .def("set_willing", SetWilling)
      .def("set_on_ask", SetOnAsk)
      .def("set_audit", SetAudit)
      .def(
          "set_audit_file",
          [](Config& self, nb::handle path) { self.audit = OrRaise(OpenAuditFile(ToBytes(path))); })
      .def("set_route",
           [](Config& self, CallbackId id) {
             self.route_policy = Hook<RouteContext, RouteOutcome>(id);
           })
      .def("add_command", [](Config& self, nb::handle name, CallbackId id) {
        self.commands[ToBytes(name)] = [id](Invocation& invocation) {
          return Serve(id, invocation);
        };
      });
  module.def("read_script", [](nb::handle path) {
    const ScriptSource script = OrRaise(ScriptSource::FromFile(ToBytes(path)));
    const char* language = script.language == Language::kPython ? "python" : "javascript";
    return nb::make_tuple(ToText(script.source), language, ToText(script.name));
  });
}

}  // namespace shunt::python
