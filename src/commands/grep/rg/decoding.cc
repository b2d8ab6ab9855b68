#include "commands/grep/rg/decoding.h"

#include "base/formats/decoder.h"
#include "base/io/memory_stream.h"
#include "base/text/unicode.h"
#include "commands/archives/gzip_stream.h"
#include "commands/text/encodings.h"

namespace shunt::commands::rg {
namespace {

std::string FromUtf16(std::string_view bytes, bool is_big_endian) {
  const std::size_t high = is_big_endian ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xFFFD;
    return static_cast<unsigned char>(bytes[at + high]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  RequireMemory(2 * bytes.size());
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    AppendRune(text, code >> 11 == 0x1B ? 0xFFFD : code);
  }
  return text;
}

class DecodedStream final : public PulledStream {
 public:
  DecodedStream(StreamPtr packed, Expected<std::unique_ptr<Decoder>> decoder)
      : in_(std::move(packed)) {
    if (!decoder) ThrowReadError(decoder.error());
    decoder_ = *std::move(decoder);
  }

 private:
  Chunk Pull() override {
    const Expected<std::string_view> bytes =
        decoder_->Read([this] { return (piece_ = in_.Take()).bytes; });
    if (!bytes) ThrowReadError(bytes.error());
    return Chunk::Own(std::string(*bytes));
  }

  Reader in_;
  Chunk piece_;
  std::unique_ptr<Decoder> decoder_;
};

// ripgrep runs such a program for every format.
StreamPtr UnzipWith(Context& ctx, const std::string& program, StreamPtr packed) {
  const auto plain = std::make_shared<CaptureStream>();
  Process child = ctx.Child({program, "-d", "-c"});
  child.fds.Set(0, std::move(packed));
  child.fds.Set(1, plain);
  const Expected<int> status = ctx.Run(child);
  if (status.value_or(1) != 0)
    ThrowReadError({program + (status ? " failed" : " is needed to read it"), EIO});
  return MakeTextSource(plain->Take());
}

}  // namespace

StreamPtr Unzipped(Context& ctx, std::string_view path, StreamPtr stream) {
  const auto is = [&](auto... endings) { return (path.ends_with(endings) || ...); };
  if (is(".gz", ".tgz")) return Decompressing(std::move(stream));
  if (is(".xz", ".txz"))
    return std::make_shared<DecodedStream>(std::move(stream), Decoder::ForXz());
  if (is(".zst", ".zstd"))
    return std::make_shared<DecodedStream>(std::move(stream), Decoder::ForZstd());
  const char* const program = is(".bz2", ".tbz2") ? "bzip2"
                              : is(".lzma")       ? "xz"
                              : is(".lz4")        ? "lz4"
                              : is(".br")         ? "brotli"
                              : is(".Z")          ? "uncompress"
                                                  : nullptr;
  return program != nullptr ? UnzipWith(ctx, program, std::move(stream)) : stream;
}

std::optional<std::string> Transcode(Reader& in, const std::string& encoding) {
  if (encoding == "none") return std::nullopt;
  if (in.Peek().starts_with("\uFEFF")) {
    in.Consume(3);
    return std::nullopt;
  }
  if (const bool is_big_endian = in.Peek().starts_with("\xFE\xFF");
      is_big_endian || in.Peek().starts_with("\xFF\xFE")) {
    in.Consume(2);
    return FromUtf16(in.ReadAll(), is_big_endian);
  }
  if (encoding == "auto") return std::nullopt;
  return encoding.starts_with("UTF-16") ? FromUtf16(in.ReadAll(), encoding == "UTF-16BE")
                                        : ToUtf8(in.ReadAll(), encoding);
}

}  // namespace shunt::commands::rg
