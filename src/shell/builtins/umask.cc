#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

constexpr uint32_t kAllPermissions = 0777;

// Takes the leading letters of `text` that are among `letters`, and joins their bits.
uint32_t TakeBits(std::string_view& text, std::string_view letters,
                  std::initializer_list<uint32_t> bits) {
  uint32_t joined = 0;
  for (; !text.empty() && letters.contains(text.front()); text.remove_prefix(1)) {
    joined |= std::data(bits)[letters.find(text.front())];
  }
  return joined;
}

std::optional<uint32_t> ApplySymbolic(Invocation& call, std::string_view text, uint32_t mask) {
  uint32_t allowed = ~mask & kAllPermissions;
  for (std::string_view clause : Split(text, ',')) {
    uint32_t who = TakeBits(clause, "ugoa", {0700, 0070, 0007, kAllPermissions});
    if (who == 0) who = kAllPermissions;
    const std::string_view op = clause.substr(0, 1);
    if (op != "+" && op != "-" && op != "=") {
      call.Warn("`{}': invalid symbolic mode operator", op);
      return std::nullopt;
    }
    clause.remove_prefix(1);
    const uint32_t bits = TakeBits(clause, "rwx", {0444, 0222, 0111}) & who;
    if (!clause.empty()) {
      call.Warn("`{}': invalid symbolic mode character", clause.front());
      return std::nullopt;
    }
    if (op == "=") allowed &= ~who;
    allowed = op == "-" ? allowed & ~bits : allowed | bits;
  }
  return ~allowed & kAllPermissions;
}

std::optional<uint32_t> ParseMask(Invocation& call, const std::string& text) {
  if (!IsDigit(text[0])) return ApplySymbolic(call, text, call.shell.umask);
  const std::optional<uint32_t> mask = ParseInteger<uint32_t>(text, 8);
  if (mask && *mask <= 07777) return *mask & kAllPermissions;
  call.Warn("{}: octal number out of range", text);
  return std::nullopt;
}

std::string Letters(uint32_t allowed) {
  return fmt::format("{}{}{}", (allowed & 4) != 0 ? "r" : "", (allowed & 2) != 0 ? "w" : "",
                     (allowed & 1) != 0 ? "x" : "");
}

}  // namespace

int UmaskBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "Sp");
  if (!options) return kUsageStatus;
  uint32_t& mask = call.shell.umask;
  const bool symbolic = options->Has('S');
  if (!options->operands.empty()) {
    const std::optional<uint32_t> parsed = ParseMask(call, options->operands.front());
    if (!parsed) return 1;
    mask = *parsed;
    if (!symbolic) return 0;
  } else if (options->Has('p')) {
    call.out.Write(symbolic ? "umask -S " : "umask ");
  }
  if (symbolic) {
    call.out.Print("u={},g={},o={}\n", Letters(~mask >> 6), Letters(~mask >> 3), Letters(~mask));
  } else {
    call.out.Print("{:04o}\n", mask);
  }
  return 0;
}

}  // namespace shunt::shell
