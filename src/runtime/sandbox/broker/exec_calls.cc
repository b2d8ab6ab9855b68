// Starting a program: finding what the path names, admitting it, and handing it to the kernel.
#include <fcntl.h>
#include <fmt/core.h>

#include "base/text/path.h"
#include "runtime/sandbox/broker/handlers.h"
#include "runtime/sandbox/broker/program_file.h"

namespace shunt::runtime::sandbox {
namespace {

// As on Linux.
constexpr int kMostInterpreters = 4;

struct ProgramFile {
  std::string real_path;
  FileInfo info;
  StreamPtr stream;
  std::string head;
};

// Throws StreamError.
Expected<ProgramFile> OpenProgram(SystemCall& call, const PathAt& at) {
  const Files files = call.FilesFor(at);
  ProgramFile program{.info = SHUNT_TRY(files.Stat(at.path))};
  program.real_path = call.reached().back();
  const bool is_executable = Permits(program.info, Permission::kExecute);
  if (!program.info.is_regular() || (!is_executable && !program.info.lacks_modes))
    return Fail(EACCES);
  SHUNT_TRY(call.world.open_files.Flush(program.real_path));
  program.stream =
      SHUNT_TRY(files.Open(at.path, {.read = true, .pipes = OpenMode::Pipes::kRefuse}));
  program.head = program.stream->Read(kProgramHeadSize, Stream::kNoDelimiter).bytes;
  if (!is_executable && !IsElf(program.head)) return Fail(EACCES);
  return program;
}

// The kernel opens the loader itself, on the host, so it must be one that the program could read.
Expected<void> CheckLoader(SystemCall& call, const std::string& loader) {
  if (loader.empty()) return {};
  if (NormalizePath("/", loader) != loader || loader == "/") return Fail(ENOENT);
  if (SHUNT_TRY(call.world.setting.system.backend->Lookup({}, loader.substr(1))).is_passage)
    return Fail(ENOENT);
  SHUNT_TRY(call.world.FilesAt("/").Stat(loader));
  return {};
}

Expected<UniqueFd> MakeExecutable(SystemCall& call, const ProgramFile& program) {
  auto* const lendable = dynamic_cast<Lendable*>(program.stream.get());
  // On the host, the process may be another user than shunt.
  if (program.info.is_system && (program.info.mode & S_IXOTH) != 0 && lendable != nullptr)
    return lendable->Lend(O_RDONLY);
  UniqueFd copy = SHUNT_TRY(MakeSealedCopy(*program.stream));
  SHUNT_TRY(CheckLoader(call, SHUNT_TRY(ReadLoaderPath(copy.get()))));
  return copy;
}

// The words as someone would have typed them. argv[0] is left out: a parent can make it anything.
std::vector<std::string> JudgedWords(const PathAt& at, const ProgramFile& program,
                                     const Image& image, bool is_system_path) {
  std::vector<std::string> words = image.words;
  const std::string_view name = BaseName(at.path);
  const bool was_searched = !words.front().contains('/') && words.front() == name;
  words.front() = is_system_path || was_searched ? name : at.path;
  constexpr std::string_view kGitPrefix = "git-";
  if (program.info.is_system && words.front().starts_with(kGitPrefix)) {
    words.front().erase(0, kGitPrefix.size());
    words.insert(words.begin(), "git");
  }
  return words;
}

class Execution {
 public:
  Execution(SystemCall& call, PathAt at, std::vector<std::string> words)
      : call_(call), at_(std::move(at)), image_{.path = at_.path, .words = std::move(words)} {
    if (image_.words.empty()) image_.words.emplace_back();
    is_admitted_ = std::exchange(call.world.is_starting, false) &&
                   image_.words == call.guest.image->words && at_.path == call.guest.image->path;
    is_listed_ = is_admitted_ || call.guest.image->lists_next;
  }

  Expected<int> Prepare() && {
    for (int depth = 0; depth <= kMostInterpreters; ++depth) {
      const ProgramFile program = SHUNT_TRY(OpenProgram(call_, at_));
      const std::vector<std::string> interpreter = ParseInterpreterLine(program.head);
      // As in the shell, a script runs if it or its interpreter is listed, and needs no `env`.
      const bool is_env = depth > 0 && BaseName(at_.path) == "env" && program.info.is_system;
      SHUNT_TRY(Admit(program, /*may_be_unlisted=*/!interpreter.empty() || is_env));
      image_.lists_next = is_env && is_listed_;
      if (interpreter.empty()) return Load(program);

      image_.words.front() = at_.cwd == call_.guest.cwd ? at_.path : JoinPath(at_.cwd, at_.path);
      image_.words.insert(image_.words.begin(), interpreter.begin(), interpreter.end());
      at_ = {call_.guest.cwd, interpreter.front()};
    }
    return Fail(ELOOP);
  }

 private:
  Expected<void> Admit(const ProgramFile& program, bool may_be_unlisted) {
    ChildGate* const gate = call_.world.setting.children;
    const Expected<FileInfo> named = call_.FilesFor(at_).Stat(at_.path, Follow::kNo);
    const std::vector<std::string> words =
        JudgedWords(at_, program, image_, named && named->is_system);
    const bool is_typed = std::exchange(is_admitted_, false);
    if (image_.judged_words.empty()) image_.judged_words = words;
    if (gate == nullptr) return {};
    if (words == call_.guest.refused_words) return Fail(EACCES);
    const std::optional<std::string> refusal =
        gate->Admit({.words = words,
                     .cwd = call_.guest.cwd,
                     .real_name = program.info.is_system ? BaseName(program.real_path) : "",
                     .needs_listing = !is_listed_ && !may_be_unlisted,
                     .is_typed = is_typed});
    is_listed_ = is_listed_ || (may_be_unlisted && words.front() != "env" && gate->Lists(words));
    if (!refusal) return {};
    call_.guest.refused_words = words;
    call_.world.setting.report(*refusal);
    return Fail(EACCES);
  }

  Expected<int> Load(const ProgramFile& program) {
    if (!IsElf(program.head)) return Fail(ENOEXEC);
    const UniqueFd executable = SHUNT_TRY(MakeExecutable(call_, program));
    image_.executable = program.real_path;
    image_.loads_shortcut = program.info.is_system && GainsFromShortcut(program.real_path);
    image_.id = HostId::Of(executable.get());
    call_.world.guests.ExpectImage(call_.thread, std::move(image_));
    return call_.install(executable.get(), O_CLOEXEC, -1);
  }

  SystemCall& call_;
  PathAt at_;
  Image image_;
  bool is_admitted_ = false;
  bool is_listed_ = false;
};

}  // namespace

Expected<Answer> PrepareExec(SystemCall& call, int directory, Address path, Address words,
                             int flags) {
  // Or a later execve could pass for the one that was admitted before.
  call.world.guests.TakeExpectedImage(call.thread);
  std::string name = SHUNT_TRY(call.memory.ReadPath(path));
  const std::int64_t length = std::ssize(name);
  if (name.empty() && (flags & AT_EMPTY_PATH) != 0) {
    const PathAt descriptor{"/", fmt::format("/proc/self/fd/{}", directory)};
    name = SHUNT_TRY(call.FilesFor(descriptor).ReadLink(descriptor.path));
  }
  PathAt at = SHUNT_TRY(call.Locate(directory, std::move(name)));
  try {
    Execution execution(call, std::move(at), SHUNT_TRY(call.memory.ReadWords(words)));
    return length << 32 | SHUNT_TRY(std::move(execution).Prepare());
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

Expected<Address> FinishExec(World& world, pid_t process, pid_t thread, Address stack) {
  std::optional<Image> image = world.guests.TakeExpectedImage(thread);
  Guest* const guest = world.guests.Find(process);
  struct stat loaded{};
  if (guest == nullptr || stat(fmt::format("/proc/{}/exe", process).c_str(), &loaded) != 0)
    return Fail(ESRCH);
  if (!image || HostId::Of(loaded) != image->id) return Fail(EACCES);
  world.guests.SetImage(*guest, *std::move(image));
  guest->refused_words.clear();
  guest->shortcut = nullptr;
  world.guests.ForgetMemory(*guest);
  return ReplaceWords(SHUNT_TRY(world.guests.MemoryOf(process)), stack, guest->image->words,
                      guest->image->path, guest->image->loads_shortcut ? kShortcutLibrary : "");
}

}  // namespace shunt::runtime::sandbox
