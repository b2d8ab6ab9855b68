#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "commands/bytes/checksum.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

using Report = ChecksumArgs::Report;

// One line of a list of checksums.
struct Claim {
  const DigestKind* kind;
  std::string digest;
  std::string name;
};

void SkipBlanks(std::string_view& text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
}

// TAG (NAME) = DIGEST
std::optional<Claim> ParseTagged(std::string_view line, const DigestKind& kind) {
  if (!line.starts_with(kind.tag)) return std::nullopt;
  line.remove_prefix(kind.tag.size());
  if (line.starts_with(' ')) line.remove_prefix(1);
  const std::size_t close = line.rfind(')');
  if (!line.starts_with('(') || close == std::string_view::npos) return std::nullopt;
  std::string_view digest = line.substr(close + 1);
  SkipBlanks(digest);
  if (!digest.starts_with('=')) return std::nullopt;
  digest.remove_prefix(1);
  SkipBlanks(digest);
  return Claim{&kind, std::string(digest), std::string(line.substr(1, close - 1))};
}

// DIGEST  NAME, DIGEST *NAME or DIGEST NAME
std::optional<Claim> ParseUntagged(std::string_view line, const DigestKind& kind) {
  if (line.size() < kind.digits + 2 || !IsBlank(line[kind.digits])) return std::nullopt;
  std::string_view name = line.substr(kind.digits + 1);
  if (name.size() > 1 && (name.front() == ' ' || name.front() == '*')) name.remove_prefix(1);
  return Claim{&kind, std::string(line.substr(0, kind.digits)), std::string(name)};
}

bool Unescape(std::string& name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '\\') {
      plain += name[i];
      continue;
    }
    const std::size_t special = std::string_view("\\nr").find(name[++i]);
    if (special == std::string_view::npos) return false;
    plain += "\\\n\r"[special];
  }
  name = std::move(plain);
  return true;
}

std::optional<Claim> ParseClaim(std::string_view line, const DigestKind* wanted) {
  SkipBlanks(line);
  const bool escaped = line.starts_with('\\');
  if (escaped) line.remove_prefix(1);
  std::optional<Claim> claim;
  for (const DigestKind& kind : kDigestKinds) {
    if (!claim && (wanted == nullptr || wanted == &kind)) claim = ParseTagged(line, kind);
  }
  if (!claim && wanted != nullptr) claim = ParseUntagged(line, *wanted);
  if (!claim || claim->digest.size() != claim->kind->digits) return std::nullopt;
  for (char& digit : claim->digest) {
    if (digit >= 'A' && digit <= 'F') digit += 'a' - 'A';
    if (!IsDigit(digit) && (digit < 'a' || digit > 'f')) return std::nullopt;
  }
  if (escaped && !Unescape(claim->name)) return std::nullopt;
  return claim;
}

// Verifies one list.
class Verifier {
 public:
  Verifier(Context& ctx, const ChecksumArgs& args, const DigestKind* kind, std::string_view list)
      : ctx_(ctx),
        args_(args),
        kind_(kind),
        from_stdin_(list == "-"),
        list_(QuoteIfNeeded(from_stdin_ ? "standard input" : list)) {}

  bool Run(Reader& in) {
    for (std::size_t number = 1; std::optional<std::string_view> line = in.NextLine(); ++number) {
      if (line->ends_with('\r')) line->remove_suffix(1);
      if (line->empty() || line->starts_with('#')) continue;
      const std::optional<Claim> claim = ParseClaim(*line, kind_);
      if (claim && !(from_stdin_ && claim->name == "-")) {
        Verify(*claim);
        continue;
      }
      ++malformed_;
      if (args_.report != Report::kWarn) continue;
      ctx_.Warn("{}: {}: improperly formatted {} checksum line", list_, number,
                kind_ != nullptr ? kind_->tag : "CRC");
    }
    return Conclude();
  }

 private:
  void Verify(const Claim& claim) {
    any_claim_ = true;
    if (args_.ignore_missing && claim.name != "-") {
      const Expected<FileInfo> info = ctx_.files.Stat(claim.name);
      if (!info && info.error().code == ENOENT) return;
    }
    std::string digest;
    const auto compute = [&](Reader& in, std::string_view) { digest = DigestOf(*claim.kind, in); };
    if (ForEachInput(ctx_, {&claim.name, 1}, compute) != 0) {
      ++unreadable_;
      Tell(claim.name, "FAILED open or read");
    } else if (digest != claim.digest) {
      ++mismatched_;
      Tell(claim.name, "FAILED");
    } else {
      any_match_ = true;
      if (args_.report != Report::kQuiet) Tell(claim.name, "OK");
    }
  }

  void Tell(const std::string& name, std::string_view verdict) {
    if (args_.report == Report::kStatus) return;
    ctx_.out.Print("{}: {}\n", name.contains('\n') ? '\\' + EscapeChecksumName(name) : name,
                   verdict);
  }

  void WarnOf(std::size_t count, std::string_view one, std::string_view many,
              std::string_view fault) {
    if (count != 0) ctx_.Warn("WARNING: {} {} {}", count, count == 1 ? one : many, fault);
  }

  bool Conclude() {
    if (!any_claim_) {
      ctx_.Warn("{}: no properly formatted checksum lines found", list_);
    } else if (args_.report != Report::kStatus) {
      WarnOf(malformed_, "line is", "lines are", "improperly formatted");
      WarnOf(unreadable_, "listed file", "listed files", "could not be read");
      WarnOf(mismatched_, "computed checksum", "computed checksums", "did NOT match");
      if (args_.ignore_missing && !any_match_) ctx_.Warn("{}: no file was verified", list_);
    }
    return any_match_ && mismatched_ + unreadable_ == 0 && (!args_.strict || malformed_ == 0);
  }

  Context& ctx_;
  const ChecksumArgs& args_;
  const DigestKind* const kind_;
  const bool from_stdin_;
  const std::string list_;
  bool any_claim_ = false;
  bool any_match_ = false;
  std::size_t malformed_ = 0;
  std::size_t unreadable_ = 0;
  std::size_t mismatched_ = 0;
};

}  // namespace

int VerifyChecksums(Context& ctx, const ChecksumArgs& args, const DigestKind* kind) {
  bool verified = true;
  ctx.operands.ShowNoContent();
  const int status = ForEachInput(ctx, args.files, [&](Reader& in, std::string_view list) {
    if (!Verifier(ctx, args, kind, list).Run(in)) verified = false;
  });
  return verified ? status : 1;
}

}  // namespace shunt::commands
