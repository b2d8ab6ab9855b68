#include <algorithm>
#include <array>

#include "base/formats/file_magic.h"
#include "base/tasks/work_queue.h"
#include "base/text/unicode.h"
#include "commands/files/name_list.h"
#include "commands/files/quoting_style.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args : FileMagic::Options {
  bool brief = false;
  bool errors_fail = false;
  bool no_pad = false;
  bool special_files = false;
  int zeros = 0;
  Follow follow = Follow::kNo;
  std::string separator = ":";
  std::vector<std::string> lists;
  std::vector<std::string> paths;
};

class Identifier {
 public:
  Identifier(Context& ctx, const Args& args) : ctx_(ctx), args_(args) {}

  void PrintAll(std::span<const std::string> paths) {
    std::size_t width = 0;
    for (const std::string& path : paths) width = std::max(width, DisplayWidth(Shown(path)));
    WorkQueue queue;
    try {
      for (const std::string& path : paths) Enqueue(queue, path, width);
    } catch (const StreamError& failure) {
      if (failure.direction == StreamError::Direction::kRead) queue.Finish();
      throw;
    }
    queue.Finish();
  }

  int status() const { return status_; }

 private:
  struct Kind {
    Kind(std::string text) : words(std::move(text)) {}

    std::string words;
    std::optional<std::string> content;  // What libmagic says of it follows the words.
    MemoryCharge charge;
  };

  void Enqueue(WorkQueue& queue, const std::string& path, std::size_t width) {
    CheckBudgetNow();
    queue.Add([this, &path, width, kind = Identify(path)]() -> WorkQueue::Sequel {
      return [this, &path, width, words = Describe(kind)] {
        if (!words) Die("{}", words.error().Message());
        if (!args_.brief) PrintName(path, width);
        ctx_.out.WriteLine(*words, args_.zeros > 1 ? '\0' : '\n');
      };
    });
    if (!WorkQueue::IsWorthwhile()) queue.Finish();
  }

  // In any thread.
  Expected<std::string> Describe(const Kind& kind) {
    if (!kind.content) return kind.words;
    std::optional<FileMagic>& magic = magic_by_rank_[WorkQueue::Rank()];
    if (!magic) magic.emplace(args_);
    return kind.words + SHUNT_TRY(magic->Describe(*kind.content));
  }

  std::string Shown(std::string_view name) const {
    return args_.raw ? std::string(name) : EscapeControls(name);
  }

  void PrintName(std::string_view path, std::size_t width) {
    const std::string name = path == "-" ? "/dev/stdin" : Shown(path);
    ctx_.out.Write(name);
    if (args_.zeros > 0) ctx_.out.Put('\0');
    if (args_.zeros > 1) return;
    ctx_.out.Write(args_.separator);
    ctx_.out.Repeat(' ', 1 + (args_.no_pad ? 0 : width - DisplayWidth(Shown(path))));
  }

  Kind Identify(std::string_view path) {
    if (path == "-") return IdentifyContent(path);
    const Expected<FileInfo> info = ctx_.operands.Stat(path, args_.follow);
    if (!info) return Failed(args_.errors_fail ? "stat" : "open", path, info.error());
    if (!info->is_regular() && args_.special_files && !info->is_directory() &&
        !info->is_symlink()) {
      return IdentifyContent(path);
    }
    const std::string prefix = IsMime() ? "" : SpecialBits(info->mode);
    switch (info->type) {
      case FileType::kRegular:
        return info->size == 0 ? prefix + Inode("empty", "x-empty") : IdentifyContent(path, prefix);
      case FileType::kDirectory: return prefix + Inode("directory", "directory");
      case FileType::kSymlink: return IdentifyLink(path);
      case FileType::kCharDevice: return Inode("character special", "chardevice");
      case FileType::kBlockDevice: return Inode("block special", "blockdevice");
      case FileType::kPipe: return Inode("fifo (named pipe)", "fifo");
      case FileType::kSocket: break;
    }
    return Inode("socket", "socket");
  }

  bool IsMime() const { return args_.mime_type || args_.mime_encoding; }

  static std::string SpecialBits(std::uint32_t mode) {
    return fmt::format("{}{}{}", (mode & 04000) != 0 ? "setuid, " : "",
                       (mode & 02000) != 0 ? "setgid, " : "",
                       (mode & 01000) != 0 ? "sticky, " : "");
  }

  std::string Inode(std::string_view words, std::string_view subtype) const {
    if (!IsMime()) return std::string(args_.extension ? "???" : words);
    if (!args_.mime_type) return "binary";
    return fmt::format("inode/{}{}", subtype, args_.mime_encoding ? "; charset=binary" : "");
  }

  std::string IdentifyLink(std::string_view path) const {
    const bool broken = !ctx_.files.Stat(path);
    if (broken && args_.mime_type) return "inode/symlink";
    return Inode(fmt::format("{}symbolic link to {}", broken ? "broken " : "",
                             Shown(ctx_.files.ReadLink(path).value_or("?"))),
                 "symlink");
  }

  Kind IdentifyContent(std::string_view path, const std::string& prefix = {}) {
    const Expected<StreamPtr> stream = ctx_.OpenOperand(path);
    if (!stream && stream.error().code == EACCES)
      return prefix + "regular file, no read permission";
    if (!stream) return prefix + Failed("open", path, stream.error());
    Kind kind(prefix);
    kind.content = Reader(*stream).NextBytes(FileMagic::kMostBytes);
    kind.charge.Set(kind.content->size());
    return kind;
  }

  std::string Failed(std::string_view action, std::string_view path, const Error& error) {
    if (args_.errors_fail) status_ = 1;
    return fmt::format("{}cannot {} `{}' ({})", args_.errors_fail ? "ERROR: " : "", action,
                       Shown(path), error.Message());
  }

  Context& ctx_;
  const Args& args_;
  std::array<std::optional<FileMagic>, kMostWorkers> magic_by_rank_;
  int status_ = 0;
};

int Run(Context& ctx, const Args& args) {
  if (args.paths.empty() && args.lists.empty()) DieWithUsage("missing operand");
  ctx.operands.ShowNoContent();
  Identifier identifier(ctx, args);
  for (const std::string& list : args.lists) identifier.PrintAll(NameList(ctx, list, '\n').names);
  identifier.PrintAll(args.paths);
  return identifier.status();
}

}  // namespace

Command File() {
  return Spec<Args>("file", "[OPTION]... FILE...", "Tell what kind of data each FILE holds.")
      .Flag('b', "brief", &Args::brief, "omit the names")
      .Flag(
          'i', "mime", [](Args& args) { args.mime_type = args.mime_encoding = true; },
          "print the MIME type and encoding")
      .Flag(kNoLetter, "mime-type", &Args::mime_type, "print the MIME type")
      .Flag(kNoLetter, "mime-encoding", &Args::mime_encoding, "print the encoding")
      .Flag(kNoLetter, "extension", &Args::extension, "print the usual extensions of the type")
      .Flag('E', kNoName, &Args::errors_fail, "exit 1 if a FILE cannot be examined")
      .Value('f', "files-from", "LIST", &Args::lists, "read FILEs from the lines of LIST")
      .As(Role::kRead)
      .Value('F', "separator", "TEXT", &Args::separator, "put TEXT after a name, not a colon")
      .Flag('k', "keep-going", &Args::keep_going, "print every match")
      .Flag('L', "dereference", &Args::follow, Follow::kYes, "follow symbolic links")
      .Flag('h', "no-dereference", &Args::follow, Follow::kNo, "do not (the default)")
      .Flag('N', "no-pad", &Args::no_pad, "do not line the answers up")
      .Flag('r', "raw", &Args::raw, "do not escape what cannot be printed")
      .Flag('s', "special-files", &Args::special_files, "read devices and pipes too")
      .Flag(
          '0', "print0", [](Args& args) { ++args.zeros; },
          "put a NUL byte after a name; if twice, also after an answer")
      .Operands(&Args::paths, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
