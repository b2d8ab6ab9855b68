#include "runtime/sandbox/fit.h"

#include "base/io/memory_stream.h"
#include "base/text/text.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr const char* kFinder =
#include "missing_import.inc"
    ;

struct Program {
  std::optional<std::string> source;
  std::string script;  // Empty if it is not in a file.
};

Program FindSource(Candidate& command) {
  const std::span<const std::string> words = command.argv();
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "-") break;
    if (!word.starts_with('-')) return {command.ReadProgram(word), word};
    if (word == "-V" || word == "-h" || word.starts_with("--")) return {};
    const std::size_t letter = word.find_first_of("cmWX");
    if (letter == std::string::npos) continue;
    std::string value = word.substr(letter + 1);
    if (value.empty() && i + 1 < words.size()) value = words[++i];
    if (word[letter] == 'c') return {std::move(value)};
    if (word[letter] == 'm') return {"import " + value};
  }
  return {command.ReadProgram("-")};
}

}  // namespace

std::optional<std::string> FindMissingImport(Candidate& command,
                                             const std::function<void(const Process&)>& run) {
  Program program = FindSource(command);
  if (!program.source) return std::nullopt;
  const auto answer = std::make_shared<CaptureStream>();
  run({.argv = {command.argv().front(), "-c", kFinder, program.script},
       .fds = {MakeTextSource(*std::move(program.source)), answer,
               std::make_shared<CaptureStream>()},
       .env = command.env(),
       .cwd = std::string(command.files().caller().cwd)});
  const std::string missing(TrimSpace(answer->Take()));
  return missing.empty() ? std::optional<std::string>() : "imports " + missing;
}

}  // namespace shunt::runtime::sandbox
