#include <iconv.h>

#include <algorithm>
#include <clocale>

#include "base/io/memory_stream.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/text/encodings.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::string from;
  std::string to;
  bool omit_invalid = false;
  bool list = false;
  std::optional<std::string> output;
  std::vector<std::string> files;
};

// The listed spelling of an encoding, without its //SUFFIX.
std::string ChooseEncoding(std::string_view name, const Environment& env) {
  const std::string_view wanted = name.substr(0, name.find('/'));
  if (wanted.empty()) return UsesByteLocale(env) ? "ASCII" : "UTF-8";
  if (std::optional<std::string> known = FindEncoding(wanted)) return *std::move(known);
  Die("encoding '{}' is not supported; 'iconv -l' lists those that are", name);
}

class Converter {
 public:
  Converter(const Args& args, const Environment& env)
      : omits_(args.omit_invalid), ignores_(omits_ || ToUpper(args.to).contains("IGNORE")) {
    // Transliteration follows the thread's locale.
    static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    static const locale_t kPlain = newlocale(LC_CTYPE_MASK, "C", nullptr);
    locale_ = UsesByteLocale(env) ? kPlain : kUnicode;
    std::string to = ChooseEncoding(args.to, env);
    if (ToUpper(args.to).contains("TRANSLIT")) to += "//TRANSLIT";
    if (ignores_) to += "//IGNORE";
    const std::string from = ChooseEncoding(args.from, env);
    handle_ = iconv_open(to.c_str(), from.c_str());
    if (std::bit_cast<std::intptr_t>(handle_) == -1) {
      Die("the system cannot convert from {} to {}", from, to);
    }
  }
  ~Converter() { iconv_close(handle_); }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  void Convert(Reader& in, Output& out) {
    std::string pending;  // Between turns, at most the start of one character.
    std::uint64_t position = 0;
    bool skipped = false;
    for (std::string_view chunk; !(chunk = in.Peek().substr(0, kPiece)).empty();) {
      CheckBudget();
      pending += chunk;
      in.Consume(chunk.size());
      while (!pending.empty()) {
        const std::size_t before = pending.size();
        const int error = Step(&pending, out);
        position += before - pending.size();
        if (error == EINVAL) break;
        if (error == EILSEQ && (!ignores_ || pending.size() == before)) DieAt(position);
        skipped = skipped || error == EILSEQ;
      }
    }
    if (!pending.empty()) Die("incomplete character or shift sequence at end of buffer");
    Step(nullptr, out);
    if (skipped && !omits_) DieAt(position);
  }

 private:
  static constexpr std::size_t kPiece = 4096;

  [[noreturn]] static void DieAt(std::uint64_t position) {
    Die("illegal input sequence at position {}", position);
  }

  // Converts and removes a start of `text`, or without one ends the output. Returns an errno value.
  int Step(std::string* text, Output& out) {
    std::array<char, 8 * kPiece> buffer;
    char* source = text != nullptr ? text->data() : nullptr;
    std::size_t left = text != nullptr ? text->size() : 0;
    char* target = buffer.data();
    std::size_t room = buffer.size();
    const locale_t outer = uselocale(locale_);
    const int error = iconv(handle_, &source, &left, &target, &room) == SIZE_MAX ? errno : 0;
    uselocale(outer);
    if (text != nullptr) text->erase(0, text->size() - left);
    out.Write({buffer.data(), target});
    return error;
  }

  const bool omits_;
  const bool ignores_;
  locale_t locale_;
  iconv_t handle_;
};

int ConvertFiles(Context& ctx, const Args& args, Converter& converter, Output& out) {
  if (args.files.empty()) converter.Convert(ctx.in, out);
  int status = 0;
  for (const std::string& path : args.files) {
    if (Expected<StreamPtr> stream = ctx.OpenInput(path)) {
      Reader in(std::move(*stream));
      converter.Convert(in, out);
    } else {
      ctx.Warn("cannot open input file `{}': {}", path, stream.error().Message());
      status = 1;
    }
  }
  return status;
}

int Run(Context& ctx, const Args& args) {
  if (args.list) {
    for (const std::string_view name : Split(kEncodings, ' ')) ctx.out.Print("{}//\n", name);
    return 0;
  }
  Converter converter(args, ctx.env);
  if (args.output.value_or("-") == "-") return ConvertFiles(ctx, args, converter, ctx.out);
  // The file may be an input too, so it is written only once all is converted.
  CaptureStream converted;
  Output out(converted);
  const int status = ConvertFiles(ctx, args, converter, out);
  out.Flush();
  const std::string bytes = converted.Take();
  if (status != 0 && bytes.empty()) return status;
  const Expected<void> written = ctx.files.WriteFile(*args.output, bytes);
  if (!written) Die("cannot open output file: {}", written.error().Message());
  return status;
}

}  // namespace

Command Iconv() {
  return Spec<Args>("iconv", "[OPTION]... [FILE]...", "Convert text to another encoding.")
      .Value('f', "from-code", "NAME", &Args::from, "the encoding of the input")
      .Value('t', "to-code", "NAME", &Args::to, "the encoding of the output")
      .Flag('c', kNoName, &Args::omit_invalid, "leave out what cannot be converted")
      .Flag('l', "list", &Args::list, "list the encodings")
      .Value('o', "output", "FILE", &Args::output, "write to FILE")
      .As(Role::kWrite)
      .Implied('s', "silent", "print no warnings, of which there are none")
      .Operands(&Args::files, Role::kRead)
      .Details("After the name of -t, //TRANSLIT asks for look-alikes and //IGNORE reads on.")
      .Runs(Run);
}

}  // namespace shunt::commands
