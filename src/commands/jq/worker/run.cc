#include "commands/jq/worker/run.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "commands/jq/worker/quick_parser.h"

namespace shunt::commands::jq {
namespace {

constexpr int kErrorStatus = 5;

void Write(std::string_view text, FILE* stream) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

int LineFlags(const Switches& on) {
  return (on.ascii ? JV_PRINT_ASCII : 0) | (on.sort_keys ? JV_PRINT_SORTED : 0) |
         (on.color && !on.monochrome ? JV_PRINT_COLOR : 0);
}

int PrintFlags(const Switches& on) {
  return LineFlags(on) | (on.indent == kNoIndent ? 0 : JV_PRINT_INDENT_FLAGS(on.indent));
}

jv_parser* MakeParser(const Switches& on) {
  if (on.raw_input) return nullptr;
  return jv_parser_new((on.seq ? JV_PARSE_SEQ : 0) | (on.stream ? JV_PARSE_STREAMING : 0) |
                       (on.stream_errors ? JV_PARSE_STREAM_ERRORS : 0));
}

class Run {
 public:
  Run(jq_state* filter, const Job& job)
      : filter_(filter), on_(job.switches), inputs_(jq_util_input_init(nullptr, nullptr)) {
    jv_parser* const parser = MakeParser(on_);
    if (parser != nullptr && !on_.seq && !on_.stream) quick_parser_.emplace(parser);
    jq_util_input_set_parser(inputs_, parser, on_.slurp ? 1 : 0);
    for (const std::string& path : job.inputs) jq_util_input_add_input(inputs_, path.c_str());
    if (job.inputs.empty()) jq_util_input_add_input(inputs_, "-");
    for (std::uint64_t line = 0; line < job.done_lines; ++line)
      jv_free(jq_util_input_next_input(inputs_));
    jq_set_input_cb(filter, jq_util_input_next_input_cb, inputs_);
    jq_set_debug_cb(filter, PrintDebug, this);
    const auto print = [](void*, jv raw) {
      const Value value(raw);
      Write(value.kind() == JV_KIND_STRING ? value.text() : value.ToJson().text(), stderr);
    };
    jq_set_stderr_cb(filter, print, nullptr);
  }
  ~Run() {
    jq_start(filter_, jv_null(), 0);  // The filter may be kept, but none of this run's data.
    jq_util_input_free(&inputs_);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  int ToEnd() {
    if (on_.null_input) {
      Apply(Value(jv_null()));
    } else {
      while (jq_util_input_errors(inputs_) == 0 && ApplyToNext()) continue;
    }
    if (jq_util_input_errors(inputs_) != 0) return kUsageStatus;
    if (status_) return on_.exit_status ? std::abs(*status_) : std::max(*status_, 0);
    return on_.exit_status ? StatusByResult(last_was_true_) : 0;
  }

 private:
  static void PrintDebug(void* self, jv value) {
    const jv message = jv_array_append(jv_array_append(jv_array(), jv_string("DEBUG:")), value);
    jv_dumpf(message, stderr, LineFlags(static_cast<Run*>(self)->on_));
    Write("\n", stderr);
  }

  // False when there is no more to do.
  bool ApplyToNext() {
    Value input(jq_util_input_next_input(inputs_));
    if (input.valid()) {
      Apply(std::move(input));
      return jq_halted(filter_) == 0;
    }
    if (!input.is_error()) return false;
    std::fprintf(stderr, "jq: %sparse error: %s\n", on_.seq ? "ignoring " : "",
                 input.ErrorMessage().c_str());
    if (!on_.seq) status_ = kErrorStatus;
    return on_.seq;
  }

  // As in the jq program, only the last input decides the status.
  void Apply(Value input) {
    status_.reset();
    jq_start(filter_, input.Take(), on_.trace);
    std::optional<bool> is_true;
    Value result(jq_next(filter_));
    for (; result.valid(); result = Value(jq_next(filter_))) {
      if (on_.nul_output && !on_.ascii && HoldsNul(result)) {
        return Fail(
            Value(jv_string("Cannot dump a string containing NUL with --raw-output0 option")));
      }
      is_true = result.kind() != JV_KIND_FALSE && result.kind() != JV_KIND_NULL;
      Print(std::move(result));
    }
    if (jq_halted(filter_) != 0) return Halt();
    if (result.is_error()) return Fail(result.ErrorMessage());
    if (is_true) last_was_true_ = is_true;
  }

  static bool HoldsNul(const Value& value) {
    return value.kind() == JV_KIND_STRING && value.text().contains('\0');
  }

  void Print(Value result) const {
    if (!on_.raw_output || result.kind() != JV_KIND_STRING) {
      if (on_.seq) Write("\x1e", stdout);
      jv_dumpf(result.Take(), stdout, PrintFlags(on_));
    } else if (on_.ascii) {
      jv_dumpf(result.Take(), stdout, JV_PRINT_ASCII);
    } else {
      Write(result.text(), stdout);
    }
    if (!on_.join_output) std::putc('\n', stdout);
    if (on_.nul_output) std::putc('\0', stdout);
    if (on_.unbuffered) std::fflush(stdout);
  }

  void Fail(const Value& message) {
    const bool is_text = message.kind() == JV_KIND_STRING;
    std::fprintf(
        stderr, "jq: error (at %s)%s: %s\n", Value(jq_util_input_get_position(filter_)).c_str(),
        is_text ? "" : " (not a string)", is_text ? message.c_str() : message.ToJson().c_str());
    status_ = kErrorStatus;
  }

  void Halt() {
    const Value code(jq_get_exit_code(filter_));
    status_ = code.valid() ? kErrorStatus : 0;
    if (code.kind() == JV_KIND_NUMBER) {
      status_ = static_cast<int>(std::fmod(code.number(), 256));
    }
    const Value message(jq_get_error_message(filter_));
    if (message.kind() == JV_KIND_STRING) {
      Write(message.text(), stderr);
    } else if (message.valid() && message.kind() != JV_KIND_NULL) {
      std::fprintf(stderr, "%s\n", message.ToJson().c_str());
    }
  }

  jq_state* const filter_;
  const Switches on_;
  jq_util_input_state* inputs_;
  std::optional<QuickParser> quick_parser_;
  std::optional<int> status_;  // Set by a failure or a halt.
  std::optional<bool> last_was_true_;
};

}  // namespace

int RunFilter(jq_state* filter, const Job& job) {
  const char* const colors = std::getenv("JQ_COLORS");
  if (job.switches.color && colors != nullptr && jq_set_colors(colors) == 0) {
    Write("Failed to set $JQ_COLORS\n", stderr);
  }
  if (job.switches.disassemble) {
    jq_dump_disassembly(filter, 0);
    Write("\n", stdout);
  }
  return Run(filter, job).ToEnd();
}

}  // namespace shunt::commands::jq
