#include "commands/bytes/checksum.h"

#include <algorithm>

#include "base/formats/digest.h"
#include "commands/bytes/pieces.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Args = ChecksumArgs;
using Report = Args::Report;

constexpr std::array<std::string_view, 3> kClassicSums{"bsd", "sysv", "crc"};

const DigestKind* FindKind(std::string_view name) {
  const auto* const found = std::ranges::find(kDigestKinds, name, &DigestKind::name);
  return found == kDigestKinds.end() ? nullptr : found;
}

void SetAlgorithm(Args& args, std::string_view text) {
  std::vector<std::string_view> names(kClassicSums.begin(), kClassicSums.end());
  for (const DigestKind& kind : kDigestKinds) names.push_back(kind.name);
  std::string valid;
  for (const std::string_view name : names) {
    valid += "\n  - " + QuoteValue(name);
    if (name != text) continue;
    args.algorithm = name;
    return;
  }
  DieWithUsage("invalid argument {} for {}\nValid arguments are:{}", QuoteValue(text),
               QuoteValue("--algorithm"), valid);
}

void CheckCombination(const Args& args) {
  if (args.tagged && args.mode == Args::Mode::kText)
    DieWithUsage("--tag does not support --text mode");
  if (args.check) {
    if (args.zero) DieWithUsage("the --zero option is not supported when verifying checksums");
    if (args.tagged) DieWithUsage("the --tag option is meaningless when verifying checksums");
    if (args.mode == Args::Mode::kUnset) return;
    DieWithUsage("the --binary and --text options are meaningless when verifying checksums");
  }
  for (const auto& [given, name] : {std::pair{args.ignore_missing, "ignore-missing"},
                                    {args.report == Report::kStatus, "status"},
                                    {args.report == Report::kWarn, "warn"},
                                    {args.report == Report::kQuiet, "quiet"},
                                    {args.strict, "strict"}}) {
    if (given) DieWithUsage("the --{} option is meaningful only when verifying checksums", name);
  }
}

int PrintDigests(Context& ctx, const Args& args, const DigestKind& kind, bool tagged) {
  ctx.operands.ShowNoContent();
  return ForEachInput(ctx, args.files, [&](Reader& in, std::string_view path) {
    const std::string digest = DigestOf(kind, in);
    const std::string name = args.zero ? std::string(path) : EscapeChecksumName(path);
    if (name != path) ctx.out.Put('\\');
    if (tagged) {
      ctx.out.Print("{} ({}) = {}", kind.tag, name, digest);
    } else {
      ctx.out.Print("{} {}{}", digest, args.mode == Args::Mode::kBinary ? '*' : ' ', name);
    }
    ctx.out.Put(args.zero ? '\0' : '\n');
  });
}

// For the algorithm at this place in kDigestKinds.
template <std::size_t kIndex>
int RunNamedSum(Context& ctx, const Args& args) {
  CheckCombination(args);
  const DigestKind& kind = kDigestKinds[kIndex];
  return args.check ? VerifyChecksums(ctx, args, &kind)
                    : PrintDigests(ctx, args, kind, args.tagged);
}

int RunCksum(Context& ctx, const Args& args) {
  CheckCombination(args);
  const DigestKind* const kind = FindKind(args.algorithm);
  if (args.check) {
    if (kind != nullptr || args.algorithm.empty()) return VerifyChecksums(ctx, args, kind);
    Die("--check is not supported with --algorithm={{bsd,sysv,crc}}");
  }
  if (kind != nullptr) return PrintDigests(ctx, args, *kind, !args.untagged);
  ctx.operands.ShowNoContent();
  return ForEachInput(ctx, args.files, [&](Reader& in, std::string_view name) {
    ctx.out.Write(ClassicSum(args.algorithm, in));
    if (!args.files.empty()) ctx.out.Print(" {}", name);
    ctx.out.Put(args.zero ? '\0' : '\n');
  });
}

Spec<Args> SharedSpec(std::string_view name, std::string_view summary) {
  Spec<Args> spec(name, "[OPTION]... [FILE]...", summary);
  spec.Flag('c', "check", &Args::check, "read checksums from the FILEs and verify them")
      .Flag(kNoLetter, "ignore-missing", &Args::ignore_missing, "with -c, pass over missing files")
      .Flag(kNoLetter, "quiet", &Args::report, Report::kQuiet, "with -c, do not print OK")
      .Flag(kNoLetter, "status", &Args::report, Report::kStatus, "with -c, only set the status")
      .Flag(kNoLetter, "strict", &Args::strict, "with -c, fail on a malformed line")
      .Flag('w', "warn", &Args::report, Report::kWarn, "with -c, warn of each malformed line")
      .Flag('z', "zero", &Args::zero, "end lines with NUL, and do not escape names")
      .Operands(&Args::files, Role::kRead);
  return spec;
}

Command NamedSum(std::string_view name, std::string_view summary,
                 int (*run)(Context&, const Args&)) {
  return SharedSpec(name, summary)
      .Flag('b', "binary", &Args::mode, Args::Mode::kBinary, "mark each name with *")
      .Flag('t', "text", &Args::mode, Args::Mode::kText, "do not mark names, the default")
      .Flag(
          kNoLetter, "tag",
          [](Args& a) {
            a.tagged = true;
            a.mode = Args::Mode::kBinary;
          },
          "name the algorithm on each line")
      .Runs(run);
}

}  // namespace

std::string DigestOf(const DigestKind& kind, Reader& in) {
  Expected<Digest> digest = Digest::Start(kind.algorithm);
  if (!digest) Die("{}", digest.error().Message());
  for (std::string_view piece; !(piece = NextPiece(in)).empty();) digest->Add(piece);
  return digest->Finish();
}

std::string EscapeChecksumName(std::string_view name) {
  std::string escaped;
  for (const char c : name) {
    const std::size_t special = std::string_view("\\\n\r").find(c);
    if (special != std::string_view::npos) escaped += '\\';
    escaped += special == std::string_view::npos ? c : "\\nr"[special];
  }
  return escaped;
}

Command Md5sum() { return NamedSum("md5sum", "Print or verify MD5 checksums.", RunNamedSum<0>); }
Command Sha1sum() {
  return NamedSum("sha1sum", "Print or verify SHA-1 checksums.", RunNamedSum<1>);
}
Command Sha224sum() {
  return NamedSum("sha224sum", "Print or verify SHA-224 checksums.", RunNamedSum<2>);
}
Command Sha256sum() {
  return NamedSum("sha256sum", "Print or verify SHA-256 checksums.", RunNamedSum<3>);
}
Command Sha384sum() {
  return NamedSum("sha384sum", "Print or verify SHA-384 checksums.", RunNamedSum<4>);
}
Command Sha512sum() {
  return NamedSum("sha512sum", "Print or verify SHA-512 checksums.", RunNamedSum<5>);
}

Command B2sum() { return NamedSum("b2sum", "Print or verify BLAKE2b checksums.", RunNamedSum<6>); }

Command Cksum() {
  return SharedSpec("cksum", "Print or verify checksums, by default a CRC and the size.")
      .Value('a', "algorithm", "TYPE", SetAlgorithm,
             "bsd, sysv, crc, md5, sha1, sha224, sha256, sha384, sha512, blake2b or sm3")
      .Flag(kNoLetter, "tag", &Args::untagged, false,
            "name the algorithm on each line, the default")
      .Flag(kNoLetter, "untagged", &Args::untagged, "print lines as md5sum does")
      .Runs(RunCksum);
}

}  // namespace shunt::commands
