#include "commands/archives/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/scope_exit.h"
#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt::commands {

std::string Deflate(std::string_view bytes, int level) {
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kBetweenChecks = 16 << 10;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
  const ScopeExit end([&] { deflateEnd(&stream); });
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  for (int status = Z_OK; status == Z_OK;) {
    CheckBudget();
    const std::size_t left = bytes.size() - stream.total_in;
    stream.avail_in = static_cast<uInt>(std::min(left, kBetweenChecks));
    status = deflate(&stream, left <= kBetweenChecks ? Z_FINISH : Z_NO_FLUSH);
  }
  packed.resize(stream.total_out);
  return packed;
}

bool Shrinks(std::string_view bytes, int level) {
  // Seven bits for each byte save more than the tables of the codes take.
  constexpr std::size_t kSurelyShrinking = 2 << 10;
  if (bytes.size() >= kSurelyShrinking && IsAscii(bytes)) return true;
  // What a start saves is enough, if it is more than the rest could grow by.
  constexpr std::size_t kStart = 1 << 10;
  const std::size_t most_growth = 64 + bytes.size() / 1000;
  if (bytes.size() > kStart &&
      Deflate(bytes.substr(0, kStart), level).size() + most_growth < kStart)
    return true;
  return Deflate(bytes, level).size() < bytes.size();
}

}  // namespace shunt::commands
