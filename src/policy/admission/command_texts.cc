#include "policy/admission/command_texts.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/io/memory_stream.h"
#include "base/io/reader.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/catalog.h"
#include "shell/session_shell.h"
#include "vfs/overlay/file_version.h"
#include "vfs/ram/ram.h"

namespace shunt::policy {
namespace {

constexpr std::uint64_t kLargestHeld = 8 << 20;

bool IsInterpreter(std::string_view word) {
  constexpr std::array kNames{"bash", "sh",   "dash", "zsh",    "ksh",     "source", "python",
                              "pypy", "node", "js",   "nodejs", "deno",    "bun",    "tsx",
                              "perl", "ruby", "php",  "lua",    "Rscript", "tclsh"};
  const std::string_view name = BaseName(word);
  return word == "." ||
         std::ranges::count(kNames, name.substr(0, name.find_last_not_of("0123456789.") + 1)) > 0;
}

std::vector<std::string> PlainWords(std::span<const std::string> words) {
  std::vector<std::string> operands;
  std::ranges::copy_if(words.subspan(1), std::back_inserter(operands), [](const std::string& word) {
    return !word.empty() && !word.starts_with('-');
  });
  return operands;
}

// Where a spec is at hand it knows the script. Otherwise any operand may be it.
std::vector<std::string> OwnOperands(std::span<const std::string> words) {
  const std::string_view name = ProgramName(words.front());
  return FindSpec(name) != nullptr || shell::IsBuiltin(name) ? UsageOf(words).reads
                                                             : PlainWords(words);
}

std::optional<int> DescriptorNamed(std::string_view path) {
  if (path == kInputPath) return 0;
  return DirName(path) == "/dev/fd" ? ParseInteger<int>(BaseName(path)) : std::nullopt;
}

bool IsRunOf(std::span<const std::string> words, const CommandRun& run) {
  if (std::ranges::equal(words, run.words)) return true;
  // A #! line puts its interpreter in front, and the script's path in place of its name.
  if (words.size() <= run.words.size() || !IsInterpreter(words.front())) return false;
  words = words.last(run.words.size());
  return BaseName(words.front()) == BaseName(run.words.front()) &&
         std::ranges::equal(words.subspan(1), std::span(run.words).subspan(1));
}

}  // namespace

std::vector<std::string> ScriptOperands(std::span<const std::string> words) {
  CheckStack();
  if (words.empty()) return {};
  std::vector<std::string> operands;
  if (ProgramName(words.front()).contains('/')) operands.push_back(words.front());
  const auto add = [&](const std::vector<std::string>& more) {
    operands.insert(operands.end(), more.begin(), more.end());
  };
  if (IsInterpreter(words.front())) {
    add(OwnOperands(words));
  } else {
    for (const std::vector<std::string>& inner : UsageOf(words).commands)
      add(ScriptOperands(inner));
  }
  return operands;
}

std::vector<std::string> PossibleScripts(std::span<const std::string> words,
                                         const Environment& env) {
  std::vector<std::string> paths = ScriptOperands(words);
  if (words.empty() || !IsInterpreter(words.front())) return paths;
  const std::string_view name = BaseName(words.front());
  const std::vector<std::string> named = paths;
  if (name.starts_with("py")) {
    // After an option such as -m, any word may be a script or a module.
    const bool has_options = words.size() > 1 && (named.empty() || named.front() != words[1]);
    for (const std::string& word : has_options ? PlainWords(words) : std::vector<std::string>())
      paths.insert(paths.end(), {word, word + ".py"});
  } else if (name.starts_with("node")) {
    for (const std::string& script : named)
      paths.insert(paths.end(), {script + ".js", script + "/index.js"});
  } else if (name.ends_with("sh") || shell::IsBuiltin(name)) {
    for (const std::string_view directory : Split(env.SearchPath(), ':')) {
      if (!named.empty() && !named.back().contains('/'))
        paths.push_back(JoinPath(directory, named.back()));
    }
    if (const auto startup = env.Get("BASH_ENV")) paths.emplace_back(*startup);
  }
  return paths;
}

std::optional<int> ProgramDescriptor(std::span<const std::string> words) {
  if (!IsInterpreter(words.front())) return std::nullopt;
  for (const std::string& operand : OwnOperands(words)) {
    if (const std::optional<int> fd = DescriptorNamed(operand)) return fd;
  }
  const std::string_view name = ProgramName(words.front());
  if (shell::IsBuiltin(name)) return std::nullopt;
  if (name == "bash" || name == "sh") {
    const Usage usage = UsageOf(words);
    return usage.runs_unseen && usage.reads.empty() ? std::optional(0) : std::nullopt;
  }
  if (words.size() > 1 && words[1] == "-i" && name.starts_with("py")) return 0;
  for (const std::string& word : words.subspan(1)) {
    if (word == "-") break;
    if (!word.starts_with('-') || word == "--version" || word == "--help" || word == "-V")
      return std::nullopt;
  }
  return 0;
}

CommandTexts ReadScripts(std::span<const std::string> operands, const Files& files) {
  CommandTexts texts;
  for (const std::string& operand : operands) {
    const Expected<std::string> path = files.RealPath(operand);
    const Expected<FileInfo> info = files.Stat(operand);
    if (!path || !info || !info->is_regular() || info->is_system || IsWithin(*path, "/dev") ||
        std::ranges::count(texts, *path, &CommandText::path) > 0)
      continue;
    const Expected<std::string> bytes =
        info->size <= kLargestHeld ? files.ReadFile(*path) : Fail(EFBIG);
    texts.push_back({*path, bytes.value_or(""), bytes ? "" : StatusOf(*info)});
  }
  return texts;
}

std::optional<CommandText> PeekInput(std::span<const std::string> words, const Descriptors& fds) {
  const std::optional<std::size_t> size = TextSourceSize(fds[0]);
  if (size.value_or(0) == 0) return std::nullopt;
  CommandText input = TakeProgram(0, fds);
  fds[0].Unread(Chunk::Own(input.bytes));
  // The rest of what a loop reads is not meant for a tool in the loop's body.
  const std::string_view name = ProgramName(words.front());
  const bool is_tool = FindProgram(name) != nullptr || shell::IsBuiltin(name);
  if (input.bytes.empty() || (is_tool && input.bytes.size() < *size)) return std::nullopt;
  input.fd = -1;
  return input;
}

CommandText TakeProgram(int fd, const Descriptors& fds) {
  CommandText program{.path = fd == 0 ? std::string(kInputPath) : "/dev/fd/" + std::to_string(fd),
                      .fd = fd};
  try {
    program.bytes = Reader(fds[fd]).ReadAll();
  } catch (const StreamError&) {
    // The interpreter then gets an empty program, which is what the approver sees.
  }
  return program;
}

void RunningCommands::Add(const CommandRunPtr& run) {
  const std::lock_guard lock(mutex_);
  std::erase_if(runs_, [](const auto& earlier) { return earlier.expired(); });
  runs_.push_back(run);
}

void RunningCommands::AddForShell(CommandRunPtr run) {
  const std::lock_guard lock(mutex_);
  sourced_ = std::move(run);
}

CommandRunPtr RunningCommands::Find(const Caller& caller) const {
  const std::lock_guard lock(mutex_);
  if (caller.words.empty()) return sourced_;
  for (const auto& weak : std::views::reverse(runs_)) {
    CommandRunPtr run = weak.lock();
    if (run != nullptr && (IsRunOf(caller.words, *run) || IsRunOf(caller.child_words, *run)))
      return run;
  }
  return nullptr;
}

CommandTexts RunningCommands::TextsOf(const Caller& caller) const {
  const CommandRunPtr run = caller.words.empty() ? nullptr : Find({.words = caller.words});
  return run != nullptr ? run->texts : CommandTexts();
}

StreamPtr RunningCommands::OpenApproved(const Caller& caller, std::string_view path) {
  const CommandRunPtr run = Find(caller);
  if (run == nullptr || !run->is_approved) return nullptr;
  const auto text = std::ranges::find(run->texts, path, &CommandText::path);
  if (text == run->texts.end() || !text->status.empty()) return nullptr;
  if (caller.words.empty()) AddForShell(nullptr);
  const auto files = MakeRamBackend(std::make_shared<StorageAccount>(SIZE_MAX));
  files->Open({}, "script", kOpenWrite).value()->Write(text->bytes);
  return files->Open({}, "script", kOpenRead).value();
}

}  // namespace shunt::policy
