#include "commands/jq/worker/compiler.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/processes/workers.h"
#include "base/result.h"
#include "commands/jq/worker/parent.h"

namespace shunt::commands::jq {
namespace {

constexpr int kCompileStatus = 3;
using Kind = Argument::Kind;

template <typename... Args>
std::unexpected<int> Misuse(const char* format, Args... args) {
  std::fprintf(stderr, format, args...);
  return std::unexpected(kUsageStatus);
}

std::expected<Value, int> ValueOf(const Argument& argument, const char* json_option) {
  const std::string& text = argument.value;
  if (argument.kind == Kind::kText) return Value(MakeString(text));
  if (argument.kind == Kind::kJson) {
    Value value(jv_parse_sized(text.data(), static_cast<int>(text.size())));
    if (!value.valid()) return Misuse("jq: invalid JSON text passed to %s\n", json_option);
    return value;
  }
  const bool raw = argument.kind == Kind::kRawFile;
  Value value(jv_load_file(text.c_str(), raw ? 1 : 0));
  if (value.valid()) return value;
  return Misuse("jq: Bad JSON in --%s %s %s: %s\n", raw ? "rawfile" : "slurpfile",
                argument.name.c_str(), text.c_str(), value.ErrorMessage().c_str());
}

void Set(Value& object, std::string_view key, jv value) {
  object = Value(jv_object_set(object.Take(), MakeString(key), value));
}

bool Has(const Value& object, std::string_view key) {
  return jv_object_has(object.Copy(), MakeString(key)) != 0;
}

// The filter's variables. Of two with one name, the first counts.
std::expected<Value, int> Variables(const Job& job) {
  Value named(jv_object());
  for (const Argument& argument : job.named) {
    if (Has(named, argument.name)) continue;
    Value value = SHUNT_TRY(ValueOf(argument, "--argjson"));
    Set(named, argument.name, value.Take());
  }
  Value positional(jv_array());
  for (const Argument& argument : job.positional) {
    Value value = SHUNT_TRY(ValueOf(argument, "--jsonargs"));
    positional = Value(jv_array_append(positional.Take(), value.Take()));
  }
  Value all(jv_object());
  Set(all, "positional", positional.Take());
  Set(all, "named", named.Copy());
  Set(named, "ARGS", all.Take());
  constexpr std::string_view kBuild = "JQ_BUILD_CONFIGURATION";
  if (!Has(named, kBuild)) Set(named, kBuild, MakeString(kConfiguration));
  return named;
}

void SetSearchPaths(jq_state* state, const Job& job) {
  Value paths(jv_array());
  for (const std::string& path : job.libraries) {
    paths = Value(jv_array_append(paths.Take(), MakeString(path)));
  }
  if (job.libraries.empty()) {
    paths = Value(jv_parse(R"(["~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"])"));
  }
  const std::size_t slash = job.switches.from_file ? job.filter.rfind('/') : std::string::npos;
  const std::string origin = slash == std::string::npos ? "." : job.filter.substr(0, slash + 1);
  jq_set_attr(state, jv_string("JQ_LIBRARY_PATH"), paths.Take());
  jq_set_attr(state, jv_string("JQ_ORIGIN"), jv_string("/usr/bin"));
  jq_set_attr(state, jv_string("PROGRAM_ORIGIN"), MakeString(origin));
  jq_set_attr(state, jv_string("VERSION_DIR"), jv_string(SHUNT_JQ_VERSION));
}

std::expected<Compiler::Filter, int> CompileAfresh(const Job& job) {
  Value variables = SHUNT_TRY(Variables(job));
  const Value source(job.switches.from_file ? jv_load_file(job.filter.c_str(), 1)
                                            : MakeString(job.filter));
  if (!source.valid()) return Misuse("jq: %s\n", source.ErrorMessage().c_str());

  Compiler::Filter filter(jq_init(), [](jq_state* state) { jq_teardown(&state); });
  if (filter == nullptr) _exit(kWorkerOutOfMemory);
  jq_set_nomem_handler(filter.get(), [](void*) { _exit(kWorkerOutOfMemory); }, nullptr);
  // libjq's own would keep writing to the stderr of the job that compiled the filter.
  const auto report = [](void*, jv error) {
    std::fprintf(stderr, "%s\n", Value(jq_format_error(error)).c_str());
  };
  jq_set_error_cb(filter.get(), report, nullptr);
  SetSearchPaths(filter.get(), job);
  if (jq_compile_args(filter.get(), source.c_str(), variables.Take()) == 0) {
    return std::unexpected(kCompileStatus);
  }
  return filter;
}

// All that compiling depends on, apart from files.
std::string CacheKey(Job job) {
  job.switches = {.from_file = job.switches.from_file};
  job.inputs.clear();
  return job.Pack();
}

}  // namespace

std::expected<Compiler::Filter, int> Compiler::Compile(const Job& job) {
  constexpr std::size_t kMostKept = 16;
  constexpr std::size_t kLongestKey = 16 << 10;
  std::string key = CacheKey(job);
  const auto found = std::ranges::find(recent_, key, &Kept::key);
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    if (std::ranges::none_of(found->missing, Exists)) return found->filter;
    recent_.pop_front();
  }
  TakeFileUse();
  Filter filter = SHUNT_TRY(CompileAfresh(job));
  if (FileUse use = TakeFileUse(); use.is_lasting && key.size() <= kLongestKey) {
    recent_.push_front({std::move(key), filter, std::move(use.missing)});
    if (recent_.size() > kMostKept) recent_.pop_back();
  }
  return filter;
}

}  // namespace shunt::commands::jq
