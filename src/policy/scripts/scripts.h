#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "policy/scripts/verdict.h"
#include "runtime/runtime.h"
#include "vfs/files.h"

// Running policy scripts, each within a time bound of its own. `files` is what they may read.

namespace shunt::policy {

inline constexpr std::chrono::seconds kScriptTimeLimit{10};

// A script that prints its answer, with the runtime that it runs on.
struct Program {
  ScriptSource script;
  std::shared_ptr<runtime::Runtime> runtime;
};

// The JSON value of the script's last expression, with `ctx_json` as the global `ctx`.
Expected<std::string> EvaluateScript(runtime::Evaluator& evaluator, const ScriptSource& script,
                                     const std::string& ctx_json, const Files& files);

// Runs the program with `ctx_json` in MIRAGE_POLICY_CTX, and on stdin.
Verdict RunProgram(const Program& program, const std::string& ctx_json, const Files& files);

}  // namespace shunt::policy
