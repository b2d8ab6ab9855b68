#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/error.h"
#include "shunt/file_access.h"

namespace [[gnu::visibility("default")]] shunt {

enum class Language { kPython, kJavaScript };

// The text of a policy script.
struct ScriptSource {
  // The extension gives the language: .js, .mjs and .cjs are JavaScript, and the rest Python.
  static Expected<ScriptSource> FromFile(const std::string& path);

  std::string source;
  Language language = Language::kPython;
  std::string name = "policy";  // For messages.
};

// One command, or one whole line, that a Runtime is asked to serve. It is valid during that call,
// and on that thread.
class Invocation {
 public:
  // For a whole line: sh, -c and the line.
  virtual const std::vector<std::string>& argv() const = 0;
  // Set if the runtime was given the line through a `*` capture.
  virtual std::optional<std::string_view> line() const = 0;
  virtual const std::string& cwd() const = 0;
  // The exported variables.
  virtual std::map<std::string, std::string> env() const = 0;
  virtual FileAccess& files() = 0;
  // Both are empty for a policy's program, whose context holds them.
  virtual std::string_view session_id() const = 0;
  virtual std::string_view agent_id() const = 0;

  // The next bytes of stdin. Empty at its end, or once stopped.
  virtual std::string ReadStdin() = 0;
  // False once stopped.
  virtual bool WriteStdout(std::string_view bytes) = 0;
  virtual bool WriteStderr(std::string_view bytes) = 0;
  // True when the command should return at once: after a limit, a cancellation, a signal or a
  // closed pipe. A runtime that does not ask is left behind: see caller.h.
  virtual bool stopped() = 0;

 protected:
  ~Invocation() = default;
};

// Your own runtime. Sessions call it from many threads at once.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Returns the exit status. An error or an exception means that the runtime is unreachable.
  virtual Expected<int> Run(Invocation& invocation) = 0;
};

// A Runtime that also derives from this can evaluate policy scripts.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual Language language() const = 0;

  // Runs `code` with each member of the JSON object `inputs` as a global, and returns the value of
  // its last expression as JSON. After ten seconds the line fails, and the answer is dropped.
  virtual Expected<std::string> Eval(const std::string& code, const std::string& inputs) = 0;
};

}  // namespace shunt
