#include <algorithm>

#include "base/text/text.h"
#include "commands/files/dialogue.h"
#include "toolkit/choice.h"
#include "toolkit/dates/parse.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

struct Args {
  bool accessed = false;
  bool modified = false;
  bool no_create = false;
  Follow follow = Follow::kYes;
  std::optional<std::string> date;
  std::optional<std::string> reference;
  std::optional<std::string> stamp;
  std::vector<std::string> paths;
};

void SelectTime(Args& args, std::string_view word) {
  const bool modified = Choose<bool>(
      "--time", word,
      {{"atime", false}, {"access", false}, {"use", false}, {"mtime", true}, {"modify", true}});
  (modified ? args.modified : args.accessed) = true;
}

// [[CC]YY]MMDDhhmm[.ss]
std::optional<FileTime> ParseStamp(std::string_view stamp, FileTime now, const TimeZone& zone) {
  std::string digits(stamp.substr(0, stamp.find('.')));
  const std::string_view seconds = stamp.contains('.') ? stamp.substr(digits.size() + 1) : "00";
  if (digits.size() == 8) digits.insert(0, zone.Format("%Y", now.seconds));
  if (digits.size() == 10) digits.insert(0, digits >= "69" ? "19" : "20");
  if (digits.size() != 12 || seconds.size() != 2 || !std::ranges::all_of(digits, IsDigit) ||
      !std::ranges::all_of(seconds, IsDigit)) {
    return std::nullopt;
  }
  return ParseDate(fmt::format("{} {}:{}:{}", digits.substr(0, 8), digits.substr(8, 2),
                               digits.substr(10), seconds == "60" ? "59 1 second" : seconds),
                   now, zone);
}

Attributes TimesOf(Context& ctx, const Args& args) {
  if (args.stamp && (args.date || args.reference)) {
    DieWithUsage("cannot specify times from more than one source");
  }
  const FileTime now = FileTime::Now();
  Attributes times{.accessed = now, .modified = now};
  if (args.reference) {
    const FileInfo info =
        StatOrDie(ctx, *args.reference, "failed to get attributes of", args.follow);
    times = {.accessed = info.accessed, .modified = info.modified};
  }
  if (const std::optional<std::string>& text = args.stamp ? args.stamp : args.date) {
    const TimeZone zone(ctx.env.Get("TZ"));
    const auto parse = args.stamp ? ParseStamp : ParseDate;
    times.accessed = parse(*text, *times.accessed, zone);
    times.modified = parse(*text, *times.modified, zone);
    if (!times.accessed || !times.modified) Die("invalid date format {}", QuoteValue(*text));
  }
  if (args.accessed != args.modified) (args.accessed ? times.modified : times.accessed).reset();
  return times;
}

bool TouchFile(Context& ctx, const Args& args, std::string_view path, const Attributes& times) {
  const Files& files = ctx.files;
  if (path == "-") {
    return Check(ctx, files.SetAttributes("/dev/stdout", times), "setting times of", path);
  }
  const bool may_create = !args.no_create && args.follow == Follow::kYes;
  if (may_create && !ctx.operands.Stat(path) && !path.ends_with('/')) {
    const Expected<StreamPtr> file = files.Open(path, {.write = true, .create = true});
    if (!file) return Complain(ctx, "cannot touch", path, file.error());
    if (!Check(ctx, (*file)->Commit(), "failed to close", path)) return false;
    if (!args.date && !args.stamp && !args.reference) return true;
  }
  const Expected<void> set = ctx.operands.SetAttributes(path, times, args.follow);
  if (set || (args.no_create && set.error().code == ENOENT)) return true;
  const bool is_file = may_create && !path.ends_with('/') && !files.IsDirectory(path);
  return Complain(ctx, is_file ? "cannot touch" : "setting times of", path, set.error());
}

int Run(Context& ctx, const Args& args) {
  const Attributes times = TimesOf(ctx, args);
  if (args.paths.empty()) DieWithUsage("missing file operand");
  const OperandsAhead ahead(ctx.operands, args.paths, OperandsAhead::Need::kStatusToChange);
  return ForEachOperand(args.paths,
                        [&](std::string_view path) { return TouchFile(ctx, args, path, times); });
}

}  // namespace

Command Touch() {
  return Spec<Args>("touch", "[OPTION]... FILE...",
                    "Set the times of each FILE to now, and create it if it is missing.")
      .Flag('a', kNoName, &Args::accessed, "set only the time of access")
      .Flag('m', kNoName, &Args::modified, "set only the time of modification")
      .Value(kNoLetter, "time", "WORD", SelectTime, "atime for -a, mtime for -m")
      .Flag('c', "no-create", &Args::no_create, "pass over missing files")
      .Flag('h', "no-dereference", &Args::follow, Follow::kNo, "set a symbolic link's own times")
      .Value('d', "date", "DATE", &Args::date, "use DATE, as for date -d")
      .Value('r', "reference", "RFILE", &Args::reference, "use the times of RFILE")
      .As(Role::kRead)
      .Value('t', kNoName, "STAMP", &Args::stamp, "use [[CC]YY]MMDDhhmm[.ss]")
      .Implied('f', kNoName, "no effect, as in GNU's touch")
      .Operands(&Args::paths, Role::kWrite)
      .Runs(Run);
}

}  // namespace shunt::commands
