#include "configuration.h"

#include <stdexcept>

namespace shunt::node {
namespace {

// A function of JavaScript's.
class JsFunction {
 public:
  JsFunction(BridgePtr bridge, const Value& number)
      : bridge_(std::move(bridge)), number_(number.number()) {}

  template <typename... Arguments>
  Value operator()(Arguments... arguments) const {
    std::optional<Value> answer = bridge_->Ask(number_, Value::ListOf(std::move(arguments)...));
    if (!answer) throw std::runtime_error("the line was stopped");
    return *std::move(answer);
  }

  Expected<int> Serve(Invocation& call) const {
    Value::List env;
    for (const auto& [name, value] : call.env()) env.push_back(Value::ListOf(name, value));
    const std::optional<std::string_view> line = call.line();
    const Value facts = Value::ListOf(Value::Texts(call.argv()), std::move(env), call.cwd(),
                                      std::string(call.session_id()), std::string(call.agent_id()),
                                      line ? Value(std::string(*line)) : Value());
    // The library knows the status of a command that was stopped.
    return static_cast<int>(bridge_->Ask(number_, facts, &call).value_or(0.0).number());
  }

 private:
  BridgePtr bridge_;
  double number_;
};

template <typename Context, typename Outcome = Objection>
std::function<std::optional<Outcome>(const Context&)> Hook(const BridgePtr& bridge,
                                                           const Value& number) {
  if (number.is_null()) return nullptr;
  return [judge = JsFunction(bridge, number)](const Context& ctx) -> std::optional<Outcome> {
    const Value verdict = judge(ctx.ToJson());
    if (verdict.is_null()) return std::nullopt;
    if constexpr (std::is_same_v<Outcome, RouteOutcome>) {
      if (verdict[0].text() == "runtime") return Route{verdict[1].text()};
    }
    if (verdict[0].text() == "ask") return Ask{verdict[1].text()};
    return Deny{verdict[1].text()};
  };
}

class JsRuntime : public Runtime {
 public:
  explicit JsRuntime(JsFunction run) : run_(std::move(run)) {}
  Expected<int> Run(Invocation& invocation) override { return run_.Serve(invocation); }

 private:
  JsFunction run_;
};

class JsEvaluator final : public JsRuntime, public Evaluator {
 public:
  JsEvaluator(JsFunction run, JsFunction eval, Language language)
      : JsRuntime(std::move(run)), eval_(std::move(eval)), language_(language) {}

  Language language() const override { return language_; }
  Expected<std::string> Eval(const std::string& code, const std::string& inputs) override {
    return eval_(code, inputs).text();
  }

 private:
  JsFunction eval_;
  Language language_;
};

FileStatus ReadStatus(const Value& facts) {
  return {facts[0].flag() ? FileStatus::Kind::kDirectory : FileStatus::Kind::kFile,
          static_cast<std::uint64_t>(facts[1].number()), 0, facts[2].number()};
}

class JsStore final : public FileStore {
 public:
  explicit JsStore(JsFunction serve) : serve_(std::move(serve)) {}

  Expected<std::string> Read(std::string_view path) override {
    return Get("read", path, [](const Value& bytes) { return bytes.text(); });
  }
  Expected<FileStatus> Stat(std::string_view path) override {
    return Get("stat", path, ReadStatus);
  }
  Expected<std::vector<DirectoryEntry>> Scan(std::string_view path) override {
    return Get("scandir", path, [](const Value& pairs) {
      std::vector<DirectoryEntry> entries;
      for (const Value& pair : pairs.list())
        entries.push_back({pair[0].text(), ReadStatus(pair[1])});
      return entries;
    });
  }
  Expected<std::string> ReadRange(std::string_view path, std::uint64_t offset,
                                  std::size_t size) override {
    return Get(
        "readRange", path, [](const Value& bytes) { return bytes.text(); },
        std::to_string(offset) + ' ' + std::to_string(size));
  }
  Expected<std::vector<std::string>> List(std::string_view path) override {
    return Get("listdir", path, [](const Value& names) { return names.texts(); });
  }
  Expected<void> Write(std::string_view path, std::string_view bytes) override {
    return Do("write", path, bytes);
  }
  Expected<void> MakeDirectory(std::string_view path) override { return Do("mkdir", path); }
  Expected<void> Remove(std::string_view path) override { return Do("remove", path); }

 private:
  // The answer is an errno value, and the result.
  template <typename Reader>
  Expected<std::invoke_result_t<Reader, Value>> Get(std::string operation, std::string_view path,
                                                    Reader read,
                                                    std::string_view bytes = {}) const {
    const Value answer = serve_(std::move(operation), std::string(path), Bytes{std::string(bytes)});
    if (const int code = static_cast<int>(answer[0].number()))
      return std::unexpected(Error{{}, code});
    return read(answer[1]);
  }

  Expected<void> Do(std::string operation, std::string_view path,
                    std::string_view bytes = {}) const {
    const auto done = Get(std::move(operation), path, [](const Value&) { return true; }, bytes);
    return done ? Expected<void>() : std::unexpected(done.error());
  }

  JsFunction serve_;
};

void AddToRuntime(RuntimeConfig& runtime, const Value& given, const BridgePtr& bridge) {
  const Value &run = given[2], &eval = given[3], &is_javascript = given[4], &willing = given[5];
  if (!eval.is_null()) {
    runtime.implementation = std::make_shared<JsEvaluator>(
        JsFunction(bridge, run), JsFunction(bridge, eval),
        is_javascript.flag() ? Language::kJavaScript : Language::kPython);
  } else if (!run.is_null()) {
    runtime.implementation = std::make_shared<JsRuntime>(JsFunction(bridge, run));
  }
  if (willing.is_null()) return;
  runtime.script = [ask = JsFunction(bridge, willing)](const RouteContext& ctx) {
    return ask(ctx.ToJson()).flag();
  };
}

}  // namespace

Expected<void> AddFromCode(WorkspaceConfig& config, const Value& additions,
                           const BridgePtr& bridge) {
  for (const Value& given : additions.list()) {
    const std::string& kind = given[0].text();
    if (kind == "profile") {
      config.profile = given[1].text();
    } else if (kind == "state") {
      config.state = given[1].text();
    } else if (kind == "auditValues") {
      config.audit_values = true;
    } else if (kind == "auditFile") {
      Expected<AuditSink> sink = OpenAuditFile(given[1].text());
      if (!sink) return std::unexpected(sink.error());
      config.audit = *std::move(sink);
    } else if (kind == "audit") {
      config.audit = [keep = JsFunction(bridge, given[1])](std::string_view record) {
        keep(std::string(record));
      };
    } else if (kind == "onAsk") {
      config.on_ask = [decide = JsFunction(bridge, given[1])](const PendingAsk& ask) {
        const Value answer = decide(ask.ToJson());
        return answer.is_null() ? std::nullopt : std::optional(ReadAskAnswer(answer));
      };
    } else if (kind == "route") {
      config.route_policy = Hook<RouteContext, RouteOutcome>(bridge, given[1]);
    } else if (kind == "policy") {
      config.policies.push_back(
          {given[1].text(), Hook<RouteContext, RouteOutcome>(bridge, given[2]),
           Hook<CommandContext>(bridge, given[3]), Hook<OpContext>(bridge, given[4]),
           Hook<SessionContext>(bridge, given[5]), Hook<NetworkContext>(bridge, given[6])});
    } else if (kind == "command") {
      config.commands[given[1].text()] = [run = JsFunction(bridge, given[2])](Invocation& call) {
        return run.Serve(call);
      };
    } else if (kind == "store") {
      config.mounts.at(given[1].text()).implementation =
          std::make_shared<JsStore>(JsFunction(bridge, given[2]));
    } else if (kind == "runtime") {
      AddToRuntime(config.runtimes.value().at(static_cast<std::size_t>(given[1].number())), given,
                   bridge);
    }
  }
  return {};
}

AskAnswer ReadAskAnswer(const Value& name) {
  if (name.text() == "allow_once") return AskAnswer::kAllowOnce;
  return name.text() == "allow_session" ? AskAnswer::kAllowSession : AskAnswer::kDeny;
}

}  // namespace shunt::node
