#include "base/formats/decoder.h"

#include <lzma.h>
#include <zstd.h>

#include "base/shared_library.h"

namespace shunt {
namespace {

#define SHUNT_XZ(function) SHUNT_IMPORT(kLibraries, lzma_##function)
#define SHUNT_ZSTD(function) SHUNT_IMPORT(kLibraries, ZSTD_##function)

class XzDecoder final : public Decoder {
 public:
  XzDecoder() {
    if (SHUNT_XZ(stream_decoder)(&stream_, UINT64_MAX, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }
  ~XzDecoder() override { SHUNT_XZ(end)(&stream_); }

 private:
  Expected<Progress> Step(std::string_view& in, bool is_last, std::string& out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = SHUNT_XZ(code)(&stream_, is_last ? LZMA_FINISH : LZMA_RUN);
    in.remove_prefix(in.size() - stream_.avail_in);
    if (status == LZMA_MEM_ERROR) ExceedLimit(Limit::kMemory);
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      return Fail(EIO, "xz: Compressed data is corrupt");
    return Progress{out.size() - stream_.avail_out, status == LZMA_STREAM_END};
  }

  std::size_t allocated() const override { return SHUNT_XZ(memusage)(&stream_); }

  lzma_stream stream_ = LZMA_STREAM_INIT;
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecoder() override { SHUNT_ZSTD(freeDStream)(stream_); }

 private:
  Expected<Progress> Step(std::string_view& in, bool /*is_last*/, std::string& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = SHUNT_ZSTD(decompressStream)(stream_, &to, &from);
    in.remove_prefix(from.pos);
    if (SHUNT_ZSTD(isError)(status) != 0)
      return Fail(EIO, std::string("zstd: ") + SHUNT_ZSTD(getErrorName)(status));
    return Progress{to.pos, status == 0};
  }

  std::size_t allocated() const override { return SHUNT_ZSTD(sizeof_DStream)(stream_); }

  ZSTD_DStream* const stream_ = SHUNT_ZSTD(createDStream)();
};

}  // namespace

Expected<std::unique_ptr<Decoder>> Decoder::ForXz() {
  SHUNT_TRY(kLibraries.Check());
  return std::make_unique<XzDecoder>();
}

Expected<std::unique_ptr<Decoder>> Decoder::ForZstd() {
  SHUNT_TRY(kLibraries.Check());
  return std::make_unique<ZstdDecoder>();
}

Expected<std::string_view> Decoder::Read(const Source& source) {
  constexpr std::size_t kStepSize = 64 << 10;
  constexpr std::size_t kTables = 256 << 10;
  out_.resize(kStepSize);
  while (true) {
    CheckBudget();
    if (in_.empty() && !has_all_input_) has_all_input_ = (in_ = source()).empty();
    if (has_all_input_ && may_end_) return std::string_view();
    // The part of a window that has not been written yet takes no memory.
    charge_.Set(std::min(allocated(), decoded_) + kTables);
    const Progress progress = SHUNT_TRY(Step(in_, has_all_input_, out_));
    may_end_ = progress.may_end;
    decoded_ += progress.written;
    if (progress.written > 0) return std::string_view(out_).substr(0, progress.written);
    if (has_all_input_ && !may_end_) return Fail(EIO, "Unexpected end of compressed input");
  }
}

}  // namespace shunt
