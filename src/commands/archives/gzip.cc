#include "commands/archives/gzip.h"

#include <algorithm>

#include "base/formats/time_zone.h"
#include "base/random_id.h"
#include "base/text/path.h"
#include "base/text/pattern.h"
#include "commands/archives/draft_file.h"
#include "commands/archives/gzip_writer.h"
#include "vfs/walk.h"

namespace shunt::commands {
namespace {

using End = GzipOutcome::End;

constexpr int kError = 1;
constexpr int kWarning = 2;

std::string Ratio(const GzipOutcome& sizes) {
  const auto plain = static_cast<double>(sizes.plain);
  const auto packed = static_cast<double>(sizes.packed - sizes.overhead);
  return fmt::format("{:5.1f}%", sizes.plain == 0 ? 0 : 100 * (plain - packed) / plain);
}

class Gzipper {
 public:
  Gzipper(Context& ctx, const GzipArgs& args) : ctx_(ctx), args_(args) {}

  int Run() {
    if (args_.suffix.empty()) Die("invalid suffix ''");
    if (args_.files.empty()) Treat("-");
    for (const std::string& path : args_.files) Treat(path);
    if (listed_ > 1 && args_.verbosity >= 0) {
      ListSizes(args_.verbosity > 0 ? std::string(28, ' ') : "", totals_, "(totals)");
    }
    return status_;
  }

 private:
  void Report(std::string_view path, std::string_view problem, std::string_view lead = {}) {
    ctx_.WriteError(fmt::format("{}gzip: {}: {}\n", lead, path, problem));
    status_ = kError;
  }
  void Warning(std::string_view message, std::string_view lead = {}) {
    if (args_.verbosity >= 0) ctx_.WriteError(fmt::format("{}gzip: {}\n", lead, message));
    if (status_ == 0) status_ = kWarning;
  }
  bool KeepsName() const { return args_.keeps_name.value_or(!args_.decompress); }

  void Treat(std::string path) {
    CheckBudget();
    if (path == "-") return Filter(ctx_.in, "stdin", false);
    if (args_.decompress && !args_.PlainName(path) && !ctx_.files.Stat(path, Follow::kNo))
      path += args_.suffix;
    if (!ctx_.files.IsDirectory(path)) return TreatFile(path);
    if (!args_.recursive) return Warning(path + " is a directory -- ignored");
    for (Walker walk(ctx_.files, path, FollowLinks::kRoot); walk.Next();) {
      using enum Walker::Event;
      if (walk.event() == kFile) TreatFile(walk.path());
      if (walk.event() == kUnreadable || walk.event() == kError)
        Report(walk.path(), walk.error().Message());
    }
  }

  void TreatFile(const std::string& path) {
    const bool follows = args_.force || !args_.Replaces();
    const Expected<FileInfo> info = ctx_.files.Stat(path, follows ? Follow::kYes : Follow::kNo);
    if (info && info->is_symlink()) return Report(path, ErrorText(ELOOP));
    Expected<StreamPtr> stream = ctx_.files.Open(path);
    if (!stream || !info) return Report(path, (stream ? info.error() : stream.error()).Message());
    Reader in(std::move(*stream));
    if (args_.Replaces()) return Replace(in, path, *info);
    if (args_.recursive && (args_.list || args_.test) && !args_.PlainName(path)) return;
    Filter(in, path, true);
  }

  // Nothing, after a failure.
  std::optional<GzipOutcome> Convert(Reader& in, Output* out, std::string_view name, bool is_file) {
    if (args_.verbosity > 0 && is_file && !args_.list) ctx_.WriteError(fmt::format("{}:\t", name));
    GzipOutcome outcome;
    if (args_.decompress) {
      outcome = Decompress(in, out, args_.force && out == &ctx_.out);
    } else {
      const FileInfo info = in.stream().Info();
      GzipLabel label;
      if (KeepsName() && is_file) label.name = BaseName(name);
      if (KeepsName() && info.is_regular() && std::in_range<std::uint32_t>(info.modified.seconds)) {
        label.modified = static_cast<std::uint32_t>(info.modified.seconds);
      }
      outcome = Compress(in, *out, args_.level, label);
    }
    if (outcome.end == End::kGarbage)
      Warning(fmt::format("{}: decompression OK, trailing garbage ignored", name), "\n");
    if (outcome.fault.empty()) return outcome;
    Report(name, outcome.fault, "\n");
    return std::nullopt;
  }

  void Filter(Reader& in, std::string_view name, bool is_file) {
    const auto outcome = Convert(in, args_.list || args_.test ? nullptr : &ctx_.out, name, is_file);
    if (!outcome) return;
    if (args_.list)
      return List(*outcome, is_file ? OutputName(name, *outcome) : "stdout", in.stream().Info());
    if (args_.verbosity <= 0) return;
    if (args_.test) {
      ctx_.WriteError(" OK\n");
    } else if (is_file || !args_.decompress) {
      ctx_.WriteError(Ratio(*outcome) + (is_file ? " -- replaced with stdout\n" : "\n"));
    }
  }

  // A saved name counts only with its last component, so it cannot lead elsewhere.
  std::string OutputName(std::string_view path, const GzipOutcome& outcome) const {
    if (!args_.decompress) return std::string(path) + args_.suffix;
    if (!KeepsName() || outcome.label.name.empty())
      return args_.PlainName(path).value_or(std::string(path));
    const std::string& saved = outcome.label.name;
    return std::string(path.substr(0, path.rfind('/') + 1)) + saved.substr(saved.rfind('/') + 1);
  }

  bool MayReplace(const std::string& path, const FileInfo& info) {
    const bool is_packed = args_.PlainName(path).has_value();
    const bool speaks = args_.verbosity > 0 || (args_.verbosity == 0 && !args_.recursive);
    if (!info.is_regular()) {
      Warning(path + " is not a directory or a regular file - ignored");
    } else if (info.links > 1 && !args_.force) {
      Warning(fmt::format("{} has {} other link{} -- file ignored", path, info.links - 1,
                          info.links > 2 ? "s" : ""));
    } else if (args_.decompress && !is_packed) {
      if (speaks) Warning(path + ": unknown suffix -- ignored");
    } else if (!args_.decompress && is_packed && !args_.force) {
      const std::size_t start = path.ends_with(args_.suffix) ? path.size() - args_.suffix.size()
                                                             : path.find_last_of(".-_");
      if (speaks)
        ctx_.WriteError(
            fmt::format("gzip: {} already has {} suffix -- unchanged\n", path, path.substr(start)));
    } else {
      return true;
    }
    return false;
  }

  bool MayWrite(const std::string& path) {
    if (args_.force || !ctx_.files.Stat(path, Follow::kNo)) return true;
    ctx_.WriteError(fmt::format("gzip: {} already exists;\tnot overwritten\n", path));
    if (status_ == 0) status_ = kWarning;
    return false;
  }

  void Replace(Reader& in, const std::string& path, const FileInfo& info) {
    if (!MayReplace(path, info)) return;
    std::string target = OutputName(path, {});
    const bool restores = args_.decompress && KeepsName();
    if (!restores && !MayWrite(target)) return;
    DraftFile draft(ctx_.files);
    const bool is_taken = ctx_.files.Stat(target, Follow::kNo).has_value();
    if (const auto made = draft.Create(is_taken ? target + '.' + RandomHex(4) : target, 0600);
        !made) {
      return Report(target, made.error().Message());
    }
    const auto outcome = Convert(in, &draft.out(), path, true);
    if (!outcome) return;
    if (const std::string saved = OutputName(path, *outcome);
        restores && (saved != target || is_taken)) {
      if (saved == path) return Report(path, "the saved name is that of the file itself");
      if (!MayWrite(target = saved)) return;
    }
    const bool has_time = restores && outcome->label.modified != 0;
    Expected<void> done = draft.Complete(
        target,
        {info.mode, info.accessed, has_time ? FileTime{outcome->label.modified} : info.modified});
    if (!done) return Report(target, done.error().Message());
    if (!args_.keep) done = ctx_.files.RemoveFile(path);
    if (!done) Warning(fmt::format("{}: {}", path, done.error().Message()));
    if (args_.verbosity <= 0) return;
    ctx_.WriteError(fmt::format("{} -- {} {}\n", Ratio(*outcome),
                                args_.keep ? "created" : "replaced with", target));
  }

  void List(const GzipOutcome& outcome, std::string_view name, const FileInfo& info) {
    const bool verbose = args_.verbosity > 0;
    if (listed_++ == 0 && args_.verbosity >= 0) {
      ctx_.out.Print("{}{:>19} {:>19}  ratio uncompressed_name\n",
                     verbose ? "method  crc     date  time  " : "", "compressed", "uncompressed");
    }
    const std::string time =
        TimeZone(ctx_.env.Get("TZ")).Format("%b %e %H:%M", info.modified.seconds);
    ListSizes(verbose ? fmt::format("defla {:08x} {} ", outcome.crc, time) : "", outcome, name);
    totals_.plain += outcome.plain;
    totals_.packed += outcome.packed;
    totals_.overhead = outcome.overhead;
  }

  void ListSizes(std::string_view lead, const GzipOutcome& sizes, std::string_view name) {
    ctx_.out.Print("{}{:19} {:19} {} {}\n", lead, sizes.packed, sizes.plain, Ratio(sizes), name);
  }

  Context& ctx_;
  const GzipArgs& args_;
  int status_ = 0;
  std::size_t listed_ = 0;
  GzipOutcome totals_;
};

}  // namespace

std::optional<std::string> GzipArgs::PlainName(std::string_view path) const {
  for (const std::string_view known :
       {suffix.c_str(), ".gz", ".z", ".taz", ".tgz", "-gz", "-z", "_z"}) {
    if (BaseName(path).size() <= known.size()) continue;
    const std::size_t start = path.size() - known.size();
    if (!Pattern(EscapeGlob(known), {.ignore_case = true}).Matches(path.substr(start))) continue;
    return std::string(path.substr(0, start)) + (known == ".tgz" || known == ".taz" ? ".tar" : "");
  }
  return std::nullopt;
}

int RunGzip(Context& ctx, const GzipArgs& args) { return Gzipper(ctx, args).Run(); }

}  // namespace shunt::commands
