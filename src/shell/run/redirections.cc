#include "shell/run/redirections.h"

#include <algorithm>

#include "base/io/memory_stream.h"
#include "base/scope_exit.h"
#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"
#include "vfs/store/store_backend.h"

namespace shunt::shell {
namespace {

using syntax::RedirectOp;

constexpr int kFirstNamedDescriptor = 10;
constexpr int kDescriptorLimit = 1024;

OpenMode ModeFor(RedirectOp op) {
  switch (op) {
    case RedirectOp::kRead: return kOpenRead;
    case RedirectOp::kReadWrite: return {.read = true, .write = true, .create = true};
    case RedirectOp::kAppend:
    case RedirectOp::kAppendBoth: return kOpenAppend;
    default: return kOpenWrite;
  }
}

bool IsNumber(std::string_view text) { return !text.empty() && std::ranges::all_of(text, IsDigit); }

// While such a file stays open, its old content is kept until there is some to replace it.
bool HasNothingToStore(Stream& file) {
  const FileInfo info = file.Info();
  return IsReplacedWhole(info) && info.size == 0;
}

bool CommitFile(Shell& shell, std::string_view name, Stream& file) {
  const Expected<void> committed = file.Commit();
  if (!committed) Warn(shell, "{}: {}", name, committed.error().Message());
  return committed.has_value();
}

}  // namespace

RedirectionScope::Target RedirectionScope::Expand(const syntax::Redirection& redirection) {
  const bool is_constant = redirection.here == nullptr && redirection.target.is_constant;
  if (!as_child_ || is_constant) return ExpandInShell(redirection);
  Variables before;
  before = shell_.variables;  // Unlike a copy, this keeps the state of RANDOM.
  const ScopeExit restore([&] { shell_.variables = before; });
  return ExpandInShell(redirection);
}

RedirectionScope::Target RedirectionScope::ExpandInShell(const syntax::Redirection& redirection) {
  if (const syntax::HereDocument* here = redirection.here) {
    if (here->unclosed_line != 0) {
      const Override line(shell_.line, here->unclosed_line);
      Warn(shell_, "warning: here-document at line {} delimited by end-of-file (wanted `{}')",
           here->first_line, here->delimiter);
    }
    return ExpandHereDocument(shell_, here->body);
  }
  if (redirection.op == RedirectOp::kHereString) {
    return ExpandToString(shell_, redirection.target) + '\n';
  }
  if (redirection.target.is_plain) return std::string(redirection.target.value);
  std::vector<std::string> fields;
  ExpandWords(shell_, {&redirection.target, 1}, fields);
  if (fields.size() != 1) return std::nullopt;
  return std::move(fields.front());
}

void RedirectionScope::ExpandAhead() {
  for (const syntax::Redirection& redirection : command_.redirections) {
    expanded_.push_back(Expand(redirection));
    if (expanded_.back()) charge_.Add(expanded_.back()->size());
  }
}

bool RedirectionScope::Apply() {
  for (size_t i = 0; i < command_.redirections.size(); ++i) {
    const syntax::Redirection& redirection = command_.redirections[i];
    if (!ApplyOne(redirection, expanded_.empty() ? Expand(redirection) : std::move(expanded_[i]))) {
      return false;
    }
  }
  // Holding on to the old streams would keep the reader of a pipe waiting, as in $(job >log &).
  if (&command_ == shell_.final_command) saved_.clear();
  return true;
}

bool RedirectionScope::ApplyOne(const syntax::Redirection& redirection, Target target) {
  if (!target) {
    Warn(shell_, "{}: ambiguous redirect", redirection.target.text);
    return false;
  }
  switch (redirection.op) {
    case RedirectOp::kHereDocument:
    case RedirectOp::kHereString: return Install(redirection, MakeTextSource(std::move(*target)));
    case RedirectOp::kDuplicateInput:
    case RedirectOp::kDuplicateOutput: return Duplicate(redirection, *target);
    default: return OpenFile(redirection, redirection.op, *target);
  }
}

bool RedirectionScope::Duplicate(const syntax::Redirection& redirection,
                                 const std::string& target) {
  if (target == "-") return Close(redirection);
  const bool moves = target.ends_with('-');
  const std::string_view digits = std::string_view(target).substr(0, target.size() - moves);
  if (!IsNumber(digits) && !target.empty()) {
    if (redirection.op == RedirectOp::kDuplicateOutput && redirection.fd == 1 &&
        redirection.variable.empty()) {
      return OpenFile(redirection, RedirectOp::kWriteBoth, target);
    }
    Warn(shell_, "{}: ambiguous redirect", target);
    return false;
  }
  const int source = ParseInteger<int>(digits).value_or(-1);
  if (source == redirection.fd && redirection.variable.empty()) return true;
  StreamPtr stream = shell_.fds.Get(source);
  if (stream == nullptr) {
    Warn(shell_, "{}: Bad file descriptor", redirection.target.text);
    return false;
  }
  if (!Install(redirection, std::move(stream))) return false;
  if (moves) Replace(source, nullptr);
  return true;
}

bool RedirectionScope::Close(const syntax::Redirection& redirection) {
  std::optional<int> fd = redirection.fd;
  if (!redirection.variable.empty()) {
    const auto arena = std::make_shared<syntax::Arena>();
    const auto word = syntax::ParseWord(*arena, fmt::format("${{{}-}}", redirection.variable));
    fd = word ? ParseInteger<int>(ExpandToString(shell_, **word)) : std::nullopt;
  }
  if (!fd || *fd < 0) {
    Warn(shell_, "{}: ambiguous redirect", redirection.variable);
    return false;
  }
  Replace(*fd, nullptr);
  return true;
}

bool RedirectionScope::OpenFile(const syntax::Redirection& redirection, RedirectOp op,
                                const std::string& path) {
  const Files files = shell_.files();
  const OpenMode mode = ModeFor(op);
  if (shell_.options.noclobber && mode.truncate && op != RedirectOp::kClobber) {
    if (const Expected<FileInfo> info = files.Stat(path); info && info->is_regular()) {
      Warn(shell_, "{}: cannot overwrite existing file", path);
      return false;
    }
  }
  Expected<StreamPtr> stream = files.Open(path, mode);
  if (!stream) {
    const bool is_network = path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/");
    Warn(shell_, "{}: {}", path,
         is_network ? "network redirections are not supported" : stream.error().Message());
    return false;
  }
  // A path such as /dev/stdout opens a stream that others own, and that may be a pipe.
  if (mode.write && stream->use_count() == 1) written_.emplace_back(path, *stream);
  if (op == RedirectOp::kWriteBoth || op == RedirectOp::kAppendBoth) Replace(2, *stream);
  return Install(redirection, std::move(*stream));
}

bool RedirectionScope::Install(const syntax::Redirection& redirection, StreamPtr stream) {
  const bool is_named = !redirection.variable.empty();
  const int fd = is_named ? shell_.fds.LowestFree(kFirstNamedDescriptor) : redirection.fd;
  if (fd >= kDescriptorLimit) {
    Warn(shell_, "{}: {}", fd, is_named ? "Too many open files" : "Bad file descriptor");
    return false;
  }
  if (is_named && !SetReference(shell_, redirection.variable, std::to_string(fd))) {
    Warn(shell_, "{}: cannot assign fd to variable", redirection.variable);
    return false;
  }
  if (is_named && !shell_.options.varredir_close && !as_child_) {
    shell_.fds.Set(fd, std::move(stream));
  } else {
    Replace(fd, std::move(stream));
  }
  return true;
}

void RedirectionScope::Replace(int fd, StreamPtr stream) {
  saved_.emplace_back(fd, shell_.fds.Set(fd, std::move(stream)));
}

void RedirectionScope::Keep() {
  std::erase_if(written_, [](const auto& file) { return HasNothingToStore(*file.second); });
  for (auto& [fd, stream] : saved_) {
    StreamPtr closed = std::move(stream);  // One at a time, since several may be the same file.
    if (closed.use_count() == 1) written_.emplace_back(std::to_string(fd), std::move(closed));
  }
  saved_.clear();
}

void RedirectionScope::Restore() {
  for (; !saved_.empty(); saved_.pop_back()) {
    shell_.fds.Set(saved_.back().first, std::move(saved_.back().second));
  }
}

int RedirectionScope::Finish(int status) {
  Restore();
  for (const auto& [name, stream] : std::exchange(written_, {})) {
    if (!CommitFile(shell_, name, *stream)) status = std::max(status, 1);
  }
  return status;
}

void CommitOwnFiles(Shell& shell) {
  if (!shell.fds.OwnsAny()) return;
  const bool stays_open = shell.subshell_pid == shell.services->processes->session_pid();
  const std::vector<int> numbers = shell.fds.OpenNumbers();
  for (const int fd : numbers) {
    const StreamPtr& stream = shell.fds.Get(fd);
    const auto owners =
        std::ranges::count_if(numbers, [&](int other) { return shell.fds.Get(other) == stream; });
    if (stays_open && HasNothingToStore(*stream)) continue;
    if (stream.use_count() == owners && !CommitFile(shell, std::to_string(fd), *stream)) {
      shell.status = std::max(shell.status, 1);
    }
  }
}

}  // namespace shunt::shell
