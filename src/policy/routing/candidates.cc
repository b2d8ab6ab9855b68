#include "policy/routing/candidates.h"

#include <algorithm>

#include "base/io/memory_stream.h"
#include "base/text/path.h"

namespace shunt::policy {
namespace {

bool IsInput(std::string_view path) { return path == "-" || path == "/dev/stdin"; }

Process ProcessOf(const AnalyzedLine& line, std::size_t index) {
  return {.argv = line.ctx.commands[index].words,
          .env = Environment({line.ctx.env.begin(), line.ctx.env.end()}),
          .cwd = line.facts[index].cwd};
}

}  // namespace

BasicCandidate::BasicCandidate(Process process, Admission& admission)
    : process_(std::move(process)), files_(admission.ScriptFiles(process_.cwd)) {}

std::optional<std::string> BasicCandidate::ReadRegularFile(const std::string& path) const {
  const Expected<FileInfo> info = files_.Stat(path);
  if (!info || !info->is_regular()) return std::nullopt;
  Expected<std::string> text = files_.ReadFile(path);
  return text ? std::optional(*std::move(text)) : std::nullopt;
}

std::optional<std::string> StartingCommand::ReadProgram(const std::string& path) {
  if (!IsInput(path)) return ReadRegularFile(path);
  try {
    if (!input_) input_ = Reader(process_.fds[0]).ReadAll();
  } catch (const StreamError&) {
    // The runtime meets the same error, and reports it.
  }
  return input_;
}

Process StartingCommand::TakeProcess() {
  if (input_) process_.fds.Set(0, MakeTextSource(*std::move(input_)));
  return std::move(process_);
}

ForeseenCommand::ForeseenCommand(const AnalyzedLine& line, std::size_t index, Admission& admission)
    : BasicCandidate(ProcessOf(line, index), admission), line_(line), index_(index) {}

std::optional<std::string> ForeseenCommand::ReadProgram(const std::string& path) {
  const CommandFacts& facts = line_.facts[index_];
  const std::optional<std::string> file = IsInput(path) ? facts.input_file : path;
  std::optional<std::string> text;
  if (!file) {
    text = facts.input;
  } else if (!IsWrittenBefore(line_, index_, NormalizePath(facts.cwd, *file))) {
    text = ReadRegularFile(*file);
  }
  is_unknown_ = is_unknown_ || !text;
  return text;
}

}  // namespace shunt::policy
