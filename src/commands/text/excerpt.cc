#include "commands/text/excerpt.h"

#include "base/io/shared_work.h"
#include "base/text/scan.h"
#include "toolkit/numbers.h"

namespace shunt::commands {
namespace {

// The size of the start of `bytes` that `left` covers, which is deducted from it.
std::size_t Deduct(Amount& left, std::string_view bytes, char delimiter) {
  if (left.unit == Amount::Unit::kBytes) {
    const std::size_t size = std::min<std::uint64_t>(left.count, bytes.size());
    left.count -= size;
    return size;
  }
  // A stretch that is no longer than the count cannot hold too many lines.
  constexpr std::size_t kLeastStretch = 256;
  std::size_t size = 0;
  while (left.count > kLeastStretch && size < bytes.size()) {
    const std::string_view stretch = bytes.substr(size, left.count - 1);
    left.count -= CountByte(stretch, delimiter);
    size += stretch.size();
  }
  for (; left.count > 0; --left.count, ++size) {
    size = bytes.find(delimiter, size);
    if (size == std::string_view::npos) return bytes.size();
  }
  return size;
}

}  // namespace

Amount Amount::Parse(std::string_view text, Unit unit, char sign) {
  const bool from_other_end = text.starts_with(sign);
  if (text.starts_with('-')) text.remove_prefix(1);
  const char* complaint =
      unit == Unit::kLines ? "invalid number of lines" : "invalid number of bytes";
  return {unit, ParseCountOrDie(text, complaint, kSizeSuffixes), from_other_end};
}

void HeaderPrinter::Print(std::string_view name) {
  if (!enabled_) return;
  out_.Print("{}==> {} <==\n", first_ ? "" : "\n", name == "-" ? "standard input" : name);
  first_ = false;
}

void TakeFirst(Reader& in, Amount amount, char delimiter, Output* out) {
  if (out == nullptr && amount.unit == Amount::Unit::kLines)
    amount.count -= SkipManyLines(in, amount.count, delimiter);
  while (amount.count > 0 && !in.Peek().empty()) {
    const Chunk part = in.Take(Deduct(amount, in.Peek(), delimiter));
    if (out == nullptr) continue;
    // Of many files, each start would wake the next command.
    constexpr std::size_t kLittle = 4 << 10;
    if (part.bytes.size() < kLittle && in.stream().is_local_file()) {
      out->Write(part.bytes);
    } else {
      out->Forward(part);
    }
  }
}

std::size_t StartOfLast(std::string_view text, Amount amount, char delimiter) {
  if (amount.unit == Amount::Unit::kBytes || amount.count == 0) {
    return text.size() - std::min<std::uint64_t>(amount.count, text.size());
  }
  if (text.ends_with(delimiter)) text.remove_suffix(1);
  for (; amount.count > 0; --amount.count) {
    const std::size_t end = FindLastByte(text, delimiter);
    if (end == std::string_view::npos) return 0;
    text = text.substr(0, end);
  }
  return text.size() + 1;
}

std::string TakeAllButLast(Reader& in, Amount amount, char delimiter, Output* out) {
  std::string held;
  MemoryCharge charge;
  const auto release = [&](std::size_t size) {
    if (out != nullptr) out->Write(std::string_view(held).substr(0, size));
    held.erase(0, size);
  };
  std::size_t next_trim = 0;
  for (std::string_view bytes; !(bytes = in.Peek()).empty(); in.Consume(bytes.size())) {
    const std::size_t start = StartOfLast(bytes, amount, delimiter);
    if (start > 0) release(held.size());
    if (out != nullptr) out->Write(bytes.substr(0, start));
    charge.Set(held.size() + bytes.size() - start);
    held += bytes.substr(start);
    if (held.size() < next_trim) continue;
    release(StartOfLast(held, amount, delimiter));
    next_trim = 2 * held.size();  // So that each byte is looked at only a few times.
  }
  release(StartOfLast(held, amount, delimiter));
  return held;
}

}  // namespace shunt::commands
