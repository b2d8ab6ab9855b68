#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>

#include "base/text/path.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"
#include "commands/files/directive.h"
#include "commands/files/quoting_style.h"
#include "toolkit/escapes.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

constexpr std::string_view kTerseFormat = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
constexpr std::string_view kFullFormat =
    "  File: %N\n"
    "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\n"
    "Device: %Hd,%Ld\tInode: %-10i  Links: %h\n"
    "Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\n"
    "Access: %x\nModify: %y\nChange: %z\n Birth: %w\n";
constexpr std::size_t kNanosecondDigits = 9;

struct Args {
  std::optional<std::string> format;
  bool escapes = false;
  bool terse = false;
  Follow follow = Follow::kNo;
  std::vector<std::string> paths;
};

template <bool Escapes>
void SetFormat(Args& args, std::string_view format) {
  args.format = format;
  args.escapes = Escapes;
}

std::uint32_t RawMode(const FileInfo& info) {
  // In the order of FileType.
  constexpr std::array<std::uint32_t, 7> kTypes{S_IFREG, S_IFDIR, S_IFLNK, S_IFCHR,
                                                S_IFBLK, S_IFIFO, S_IFSOCK};
  return kTypes[static_cast<std::size_t>(info.type)] | info.mode;
}

class Describer {
 public:
  Describer(Context& ctx, const Args& args) : ctx_(ctx), args_(args), zone_(ctx.env.Get("TZ")) {
    if (!args.format) return;
    quoting_ = ParseQuotingStyle(ctx.env.Get("QUOTING_STYLE").value_or("shell-escape-always"));
  }

  bool Describe(std::string_view path) {
    const Expected<FileInfo> info =
        path == "-" ? ctx_.in.stream().Info() : ctx_.operands.Stat(path, args_.follow);
    if (!info) return Complain(ctx_, "cannot statx", path, info.error());
    path_ = path;
    info_ = *info;
    Print(args_.format ? *args_.format : args_.terse ? kTerseFormat : kFullFormat);
    if (args_.format && !args_.escapes) ctx_.out.Put('\n');
    return true;
  }

 private:
  void Print(std::string_view format) {
    while (!format.empty()) {
      const char byte = format.front();
      format.remove_prefix(1);
      if (byte == '%') {
        PrintDirective(format);
      } else if (byte == '\\' && args_.escapes) {
        Decoded decoded;
        DecodeEscape(format, {Dialect::kGnu, EscapeRules::Place::kFormat}, decoded);
        ctx_.out.Write(decoded.bytes);
      } else {
        ctx_.out.Put(byte);
      }
    }
  }

  void PrintDirective(std::string_view& rest) {
    const std::string_view start = rest;
    conversion_ = TakeModifiers(rest, kNanosecondDigits);
    const std::string_view modifiers = start.substr(0, start.size() - rest.size());
    const std::string_view name = rest.substr(0, IsHalfOfDevice(rest) ? 2 : 1);
    rest.remove_prefix(name.size());
    if (name.empty() || name == "%") {
      if (!modifiers.empty())
        Die("{}: invalid directive", QuoteValue(fmt::format("%{}{}", modifiers, name)));
      ctx_.out.Put('%');
    } else if (name.size() == 2) {
      Number(name.back() == 'r' ? 0 : name == "Hd" ? major(info_.device) : minor(info_.device));
    } else {
      PrintField(name.front());
    }
  }

  static bool IsHalfOfDevice(std::string_view rest) {
    return rest.size() > 1 && (rest[0] == 'H' || rest[0] == 'L') &&
           (rest[1] == 'd' || rest[1] == 'r');
  }

  void PrintField(char letter) {
    switch (letter) {
      case 'a': return Number(info_.mode, 'o');
      case 'A': return Text(ModeString(info_));
      case 'b': return Number(info_.blocks);
      case 'B': return Number(512);
      case 'C': Die("failed to get security context of {}: No data available", QuoteName(path_));
      case 'd': return Number(info_.device);
      case 'D': return Number(info_.device, 'x');
      case 'f': return Number(RawMode(info_), 'x');
      case 'F': return Text(TypeName(info_));
      case 'g':
      case 'u': return Number(kUserId);
      case 'G':
      case 'U': return Text(kUserName);
      case 'h': return Number(info_.links);
      case 'i': return Number(info_.inode);
      case 'm': return Text(MountPoint());
      case 'n': return Text(path_);
      case 'N': return QuotedName();
      case 'o': return Number(kIoBlockSize);
      case 's': return Number(info_.size, 'd');
      case 'r':
      case 'R':
      case 't':
      case 'T': return Number(0);
      case 'w': return Text("-");
      case 'W': return Seconds({});
      case 'x': return Date(info_.accessed);
      case 'X': return Seconds(info_.accessed);
      case 'y': return Date(info_.modified);
      case 'Y': return Seconds(info_.modified);
      case 'z': return Date(info_.changed);
      case 'Z': return Seconds(info_.changed);
      default: ctx_.out.Put('?');
    }
  }

  void Text(std::string_view text) { WriteString(ctx_.out, conversion_, text); }
  void Date(FileTime time) { Text(FormatFileTime(zone_, kFullIsoTime, time)); }

  void Number(std::uint64_t number, char letter = 'u') {
    conversion_.letter = letter;
    WriteInteger(ctx_.out, conversion_, number);
  }

  // The precision counts the digits of the fraction.
  void Seconds(FileTime time) {
    const std::size_t digits = std::exchange(conversion_.precision, std::nullopt).value_or(0);
    if (digits == 0) return Number(time.seconds, 'd');
    const bool borrows = time.seconds < 0 && time.nanoseconds != 0;
    const std::size_t width = conversion_.width;
    conversion_.width = conversion_.left_aligned ? 0 : width - std::min(width, digits + 1);
    conversion_.letter = 'f';
    conversion_.precision = 0;
    const auto whole = static_cast<long double>(time.seconds);
    const std::size_t written = WriteFloat(ctx_.out, conversion_, borrows ? -(-whole - 1) : whole);
    const std::string fraction =
        fmt::format("{:09}", borrows ? 1'000'000'000 - time.nanoseconds : time.nanoseconds);
    ctx_.out.Print(".{}", fraction.substr(0, digits));
    ctx_.out.Repeat('0', digits - std::min(digits, kNanosecondDigits));
    ctx_.out.Repeat(' ', width - std::min(width, written + 1 + digits));
  }

  void QuotedName() {
    Text(QuoteInStyle(path_, quoting_));
    if (!info_.is_symlink()) return;
    ctx_.out.Write(" -> ");
    Text(QuoteInStyle(ctx_.files.ReadLink(path_).value_or("?"), quoting_));
  }

  std::string MountPoint() const {
    const Files& files = ctx_.files;
    std::string path = files.RealPath(info_.is_symlink() ? DirName(path_) : path_).value_or("/");
    while (path != "/" && files.Stat(DirName(path)).value_or(FileInfo()).device == info_.device) {
      path.resize(DirName(path).size());
    }
    return path;
  }

  Context& ctx_;
  const Args& args_;
  const TimeZone zone_;
  QuotingStyle quoting_ = QuotingStyle::kLiteral;

  std::string_view path_;
  FileInfo info_;
  Conversion conversion_;
};

int Run(Context& ctx, const Args& args) {
  Describer describer(ctx, args);
  const OperandsAhead ahead(ctx.operands, args.paths, OperandsAhead::Need::kStatus);
  return ForEachOperand(args.paths,
                        [&](std::string_view path) { return describer.Describe(path); });
}

}  // namespace

Command Stat() {
  return Spec<Args>("stat", "[OPTION]... FILE...", "Print the status of each FILE.")
      .Flag('L', "dereference", &Args::follow, Follow::kYes, "follow symbolic links")
      .Value('c', "format", "FORMAT", SetFormat<false>, "print FORMAT and a newline")
      .Value(kNoLetter, "printf", "FORMAT", SetFormat<true>, "print FORMAT, with backslash escapes")
      .Flag('t', "terse", &Args::terse, "print one line of numbers")
      .Operands(&Args::paths, Role::kRead)
      .Details(
          "In FORMAT: %n name, %N quoted name, %s size, %b blocks of %B bytes, %F type, %a mode in "
          "octal, %A as letters, %f in hex, %h links, %i inode, %d device, %m mount point, %u %U "
          "owner, %g %G group, %x %y %z the times of access, modification and change, and %X %Y %Z "
          "the same in seconds.")
      .Runs(Run);
}

}  // namespace shunt::commands
