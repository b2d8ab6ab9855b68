#pragma once

// A line as the rules and policies see it before it runs.

#include <optional>
#include <string>
#include <vector>

#include "policy/admission/admission.h"
#include "policy/analysis/analysis.h"

namespace shunt::policy {

struct AnalyzedLine {
  RouteContext ctx;
  std::vector<CommandFacts> facts;  // One for each command.
  MemoryCharge charge;
};

// `ctx` has all but what the line's commands give it. `env` is as Analyze() takes it.
AnalyzedLine AnalyzeLine(const syntax::Program& program, const shell::SessionShell& shell,
                         RouteContext ctx, const std::vector<Environment::Variable>* env);

// Whether a command ahead of the one at `index` writes `path`.
bool IsWrittenBefore(const AnalyzedLine& line, std::size_t index, const std::string& path);
// What an approval of the command at `index` will be bound to. None if only running the line tells.
std::optional<CommandTexts> ForeseeTexts(Admission& admission, const AnalyzedLine& line,
                                         std::size_t index);
// The same for an approval of the whole line, whose text holds its here-documents.
CommandTexts ScriptsOfLine(Admission& admission, const AnalyzedLine& line);

}  // namespace shunt::policy
