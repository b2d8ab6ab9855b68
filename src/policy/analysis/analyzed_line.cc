#include "policy/analysis/analyzed_line.h"

#include <algorithm>

#include "base/text/path.h"

namespace shunt::policy {

AnalyzedLine AnalyzeLine(const syntax::Program& program, const shell::SessionShell& shell,
                         RouteContext ctx, const std::vector<Environment::Variable>* env) {
  Analysis analysis = Analyze(program, shell, ctx.cwd, env);
  ctx.commands = std::move(analysis.commands);
  ctx.command = ctx.commands.front().command;
  ctx.builtin = ctx.commands.front().builtin;
  ctx.dynamic = analysis.dynamic;
  return {std::move(ctx), std::move(analysis.facts), std::move(analysis.charge)};
}

bool IsWrittenBefore(const AnalyzedLine& line, std::size_t index, const std::string& path) {
  const auto covers = [&](const std::string& written) { return IsWithin(path, written); };
  return std::ranges::any_of(std::span(line.ctx.commands).first(index), [&](const auto& earlier) {
    return std::ranges::any_of(earlier.writes, covers);
  });
}

std::optional<CommandTexts> ForeseeTexts(Admission& admission, const AnalyzedLine& line,
                                         std::size_t index) {
  const std::vector<std::string>& words = line.ctx.commands[index].words;
  const CommandFacts& facts = line.facts[index];
  if (words.empty()) return CommandTexts();
  const std::optional<int> fd = ProgramDescriptor(words);
  if (facts.has_unknown_text || (fd && (*fd != 0 || !facts.input))) return std::nullopt;
  const std::vector<std::string> operands = PossibleScripts(words, admission.env());
  const auto is_written = [&](const std::string& operand) {
    return IsWrittenBefore(line, index, NormalizePath(facts.cwd, operand));
  };
  if (std::ranges::any_of(operands, is_written)) return std::nullopt;
  CommandTexts texts = admission.FindScripts(operands, facts.cwd);
  if (facts.input && (fd || !facts.input->empty()))
    texts.push_back({std::string(kInputPath), *facts.input});
  return texts;
}

CommandTexts ScriptsOfLine(Admission& admission, const AnalyzedLine& line) {
  CommandTexts all;
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    std::vector<std::string> operands =
        PossibleScripts(line.ctx.commands[i].words, admission.env());
    if (line.facts[i].input_file && !line.ctx.commands[i].words.empty() &&
        ProgramDescriptor(line.ctx.commands[i].words))
      operands.push_back(*line.facts[i].input_file);
    for (CommandText& text : admission.FindScripts(operands, line.facts[i].cwd)) {
      if (std::ranges::count(all, text) == 0) all.push_back(std::move(text));
    }
  }
  return all;
}

}  // namespace shunt::policy
