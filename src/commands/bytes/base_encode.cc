#include <algorithm>

#include "base/text/base_encoding.h"
#include "commands/bytes/pieces.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool decode = false;
  bool ignore_garbage = false;
  std::uint64_t wrap = 76;
  std::vector<std::string> files;
};

void Encode(const BaseEncoding& encoding, std::uint64_t wrap, Reader& in, Output& out) {
  std::string bytes;
  std::string text;
  std::uint64_t column = 0;
  for (bool more = true; more;) {
    const std::string_view piece = NextPiece(in);
    more = !piece.empty();
    bytes += piece;
    const std::size_t ready = bytes.size() - (more ? bytes.size() % encoding.group_bytes() : 0);
    text.clear();
    encoding.Encode(std::string_view(bytes).substr(0, ready), text);
    bytes.erase(0, ready);
    std::string_view rest = text;
    for (; wrap != 0 && rest.size() >= wrap - column; column = 0) {
      out.WriteLine(rest.substr(0, wrap - column));
      rest.remove_prefix(wrap - column);
    }
    out.Write(rest);
    column += rest.size();
  }
  if (wrap != 0 && column != 0) out.Put('\n');
}

void Decode(const BaseEncoding& encoding, bool ignore_garbage, Reader& in, Output& out) {
  std::string text;
  std::string bytes;
  for (bool more = true; more;) {
    std::string_view piece = NextPiece(in);
    more = !piece.empty();
    while (!piece.empty()) {
      const std::string_view line = piece.substr(0, piece.find('\n'));
      text += line;
      piece.remove_prefix(std::min(line.size() + 1, piece.size()));
    }
    if (ignore_garbage)
      std::erase_if(text, [&](char c) { return c != '=' && !encoding.HasDigit(c); });
    // GNU's base32 gives nothing of an unfinished group, and its base64 what it can.
    const bool takes_rest = !more && &encoding == &kBase64;
    const std::size_t ready =
        text.size() - (takes_rest ? 0 : text.size() % encoding.group_digits());
    bytes.clear();
    const bool valid = encoding.Decode(std::string_view(text).substr(0, ready), bytes);
    text.erase(0, ready);
    out.Write(bytes);
    if (!valid || (!more && !text.empty())) Die("invalid input");
  }
}

template <const BaseEncoding& kEncoding>
int Run(Context& ctx, const Args& args) {
  if (args.files.size() > 1) DieWithUsage("extra operand {}", QuoteValue(args.files[1]));
  const auto convert = [&](Reader& in, std::string_view) {
    if (args.decode) return Decode(kEncoding, args.ignore_garbage, in, ctx.out);
    Encode(kEncoding, args.wrap, in, ctx.out);
  };
  return ForEachInput(ctx, args.files, convert, {.read = "read error"});
}

Command Declare(std::string_view name, std::string_view summary,
                int (*run)(Context&, const Args&)) {
  return Spec<Args>(name, "[OPTION]... [FILE]", summary)
      .Flag('d', "decode", &Args::decode, "decode")
      .Flag('i', "ignore-garbage", &Args::ignore_garbage, "skip what is not in the alphabet")
      .Value(
          'w', "wrap", "COLS",
          [](Args& a, std::string_view text) {
            a.wrap = ParseCountOrDie(text, "invalid wrap size");
          },
          "break lines after COLS characters, by default 76; 0 for never")
      .Operands(&Args::files, Role::kRead)
      .Runs(run);
}

}  // namespace

Command Base32() { return Declare("base32", "Encode or decode FILE in base 32.", Run<kBase32>); }
Command Base64() { return Declare("base64", "Encode or decode FILE in base 64.", Run<kBase64>); }

}  // namespace shunt::commands
