#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "runtime/interpreter_specs.h"
#include "runtime/monty/adapt.h"
#include "runtime/monty/json_values.h"
#include "runtime/monty/program_host.h"
#include "runtime/monty/python_spec.h"
#include "runtime/monty/stand_ins.h"
#include "runtime/monty/traceback.h"
#include "runtime/runtime_types.h"

namespace shunt::runtime {
namespace monty {
namespace {

constexpr std::string_view kVersionText = "Python 3.14.0 (Monty " SHUNT_MONTY_VERSION ")";

std::string WithoutByteOrderMark(std::string source) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  if (source.starts_with(kMark)) source.erase(0, kMark.size());
  return source;
}

// Feeds `code`, and leaves only its own frames in an exception.
std::expected<Session::Value, Exception> FeedProgram(Session& session, std::string_view code,
                                                     std::string_view cwd, const Globals& globals) {
  auto value = session.Feed(code, cwd, globals);
  if (!value) {
    const std::string own = session.LastSource();
    std::erase_if(value.error().frames, [&](const auto& frame) { return frame.source != own; });
  }
  return value;
}

// `ending` is code to put after the program.
std::expected<Session::Value, Exception> Execute(Session& session, const Program& program,
                                                 std::string_view cwd, const Globals& globals,
                                                 std::string_view ending = {}) {
  const Adapted adapted = SHUNT_TRY(Adapt(program.source, program.file));
  if (!adapted.prelude.empty()) {
    auto loaded = session.Feed(adapted.prelude, cwd, adapted.prelude_globals);
    if (!loaded) return std::unexpected(Exception{loaded.error().type, loaded.error().message});
  }
  auto value = FeedProgram(session, adapted.code + std::string(ending), cwd, globals);
  if (!value && !value.error().frames.empty()) {
    // An unclosed bracket or string is noticed in the ending.
    const std::size_t lines =
        std::ranges::count(program.source, '\n') + (program.source.ends_with('\n') ? 0 : 1);
    std::size_t& line = value.error().frames.back().line;
    line = std::min(line, lines);
  }
  return value;
}

Expected<Program> MakeProgram(std::string name, std::string source) {
  if (!IsValidUtf8(source)) return Fail("{} is not UTF-8 text", name);
  return Program{std::move(name), WithoutByteOrderMark(std::move(source))};
}

// Finds the program that `args` name, and turns their operands into sys.argv.
Expected<Program> FindProgram(Context& ctx, PythonArgs& args, const Call& call) {
  std::vector<std::string>& argv = args.operands;
  if (args.code) {
    argv.insert(argv.begin(), "-c");
    const std::string_view name = call.script_name.empty() ? "<string>" : call.script_name;
    return MakeProgram(std::string(name), std::move(*args.code));
  }
  if (args.module) {
    argv.insert(argv.begin(), *args.module);
    const StandIn* module = FindStandIn(fmt::format("_main.{}", *args.module));
    if (module != nullptr) return MakeProgram(*args.module, std::string(module->source));
    const std::string hint = HintAtLack({"ImportError", ""}, call.alternatives);
    return Fail("No module named {}\n{}", *args.module, TrimSpace(hint));
  }
  if (argv.empty() || argv.front() == "-") {
    if (argv.empty()) argv.emplace_back();
    return MakeProgram("<stdin>", ctx.in.ReadAll());
  }
  const std::string path = JoinPath(ctx.process.cwd, argv.front());
  Expected<std::string> source = ctx.files.ReadFile(argv.front());
  if (!source) {
    throw CommandError{fmt::format("can't open file '{}': [Errno {}] {}", path, source.error().code,
                                   source.error().Message()),
                       kUsageStatus};
  }
  Program program = SHUNT_TRY(MakeProgram(path, std::move(*source)));
  program.file = path;
  return program;
}

// The stand-ins put the status into the message, since Monty's exceptions hold nothing else.
int ExitStatus(Context& ctx, const std::string& message) {
  if (message.empty()) return 0;
  if (const std::optional<std::int64_t> status = ParseInteger(message)) {
    return static_cast<std::uint8_t>(*status);
  }
  ctx.WriteError(message.ends_with('\n') ? message : message + '\n');
  return 1;
}

// A zone that Monty does not know must not stop a program that has no use for it.
std::string_view ZoneFor(const Program& program, const Environment& env) {
  return program.source.contains("time") ? env.Get("TZ").value_or("") : "";
}

class Monty final : public Runtime, public Evaluator {
 public:
  explicit Monty(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

  std::vector<std::string> DefaultCaptures() const override { return {"python3", "python"}; }
  bool is_confined() const override { return true; }
  std::string Summary() override { return "a subset of Python, without packages"; }
  Evaluator* evaluator() override { return this; }
  Language language() const override { return Language::kPython; }

  int Run(Context& ctx, const Call& call) override {
    PythonArgs args = ParsePythonArgs(ctx.process.argv);
    if (args.help || args.version) {
      ctx.out.Write(args.help ? PythonSpec().Help() : fmt::format("{}\n", kVersionText));
      return 0;
    }
    const Expected<Program> program = FindProgram(ctx, args, call);
    if (!program) throw CommandError{program.error().message, 1};

    ProgramHost host(ctx, std::move(args.operands));
    Session session(*workers_, call.for_policy ? WorkerUse::kPolicy : WorkerUse::kAgent, host,
                    ZoneFor(*program, ctx.env));
    // The ending keeps the value of the last expression from being sent to us.
    const auto ran = Execute(session, *program, ctx.process.cwd, {}, "\n\nNone");
    session.Close();
    const std::vector<std::string> failures = host.held_files().ReleaseAll();
    for (const std::string& failure : failures) ctx.Warn("{}", failure);
    const int least = failures.empty() ? 0 : 1;
    if (ran) return least;
    if (ran.error().type == "SystemExit")
      return std::max(least, ExitStatus(ctx, ran.error().message));
    ctx.WriteError(FormatTraceback(ran.error(), *program));
    if (!call.for_policy) ctx.WriteError(HintAtLack(ran.error(), call.alternatives));
    return 1;
  }

  int RunLine(Context& /*ctx*/, std::string_view /*line*/, const Call& /*call*/) override {
    throw Unreachable{"Monty runs Python, so it cannot take a whole line"};
  }

  Expected<std::string> Evaluate(const ScriptSource& script, std::string_view inputs,
                                 const Files& files) override {
    const Program program = SHUNT_TRY(MakeProgram(script.name, script.source));
    const Globals globals = SHUNT_TRY(GlobalsFromJson(inputs));
    ProgramHost host(files);
    Session session(*workers_, WorkerUse::kPolicy, host);
    const auto value = Execute(session, program, files.caller().cwd, globals);
    auto json = value ? ToJson(value->nodes, value->root)
                      : Fail("{}", FormatBriefly(value.error(), program));
    session.Close();
    return json;
  }

  Expected<void> CheckSyntax(const ScriptSource& script) override {
    const Program program = SHUNT_TRY(MakeProgram(script.name, script.source));
    const auto adapted = Adapt(program.source, "");
    const std::optional<Exception> fault = adapted ? Compile(adapted->code) : adapted.error();
    if (fault) return Fail("{}", FormatBriefly(*fault, program));
    return {};
  }

  Expected<std::string> Probe() override {
    try {
      if (const std::optional<Exception> fault = Compile("")) return Fail("{}", fault->message);
    } catch (const Unreachable& failure) {
      return Fail("{}", failure.cause);
    }
    return std::string(kVersionText);
  }

 private:
  // Monty compiles a whole feed before it runs the first line, which here ends it.
  std::optional<Exception> Compile(std::string_view code) {
    ProgramHost host;
    Session session(*workers_, WorkerUse::kPolicy, host);
    auto ended = FeedProgram(session, fmt::format("raise SystemExit\n{}", code), "/", {});
    session.Close();
    if (ended || ended.error().type == "SystemExit") return std::nullopt;
    for (Exception::Frame& frame : ended.error().frames) --frame.line;
    return std::move(ended.error());
  }

  const std::shared_ptr<Workers> workers_;
};

}  // namespace
}  // namespace monty

RuntimeType MontyRuntimeType() {
  return {"monty", {}, [](const Settings&, const RuntimeSetup& setup) -> Expected<RuntimePtr> {
            return std::make_shared<monty::Monty>(setup.workers);
          }};
}

}  // namespace shunt::runtime
