#include "base/text/text.h"
#include "commands/bytes/pieces.h"
#include "commands/bytes/xxd.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

constexpr int kNoDigit = -1;
constexpr int kCannotSeekBack = 5;

int HexValue(char c) {
  if (IsDigit(c)) return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : kNoDigit;
}

// A line is anything, an offset unless the dump is plain, pairs of digits, and then a comment.
class Undumper {
 public:
  Undumper(const XxdArgs& args, std::size_t columns, Output& out)
      : plain_(args.style == XxdArgs::Style::kPlain),
        columns_(columns),
        base_(static_cast<std::uint64_t>(args.seek)),
        out_(out) {}

  void Feed(char c) {
    if (c == '\r' || (plain_ && part_ != Part::kComment && (IsBlank(c) || c == '\n'))) return;
    const int digit = HexValue(c);
    if (part_ == Part::kLead && digit != kNoDigit) StartLine();
    if (part_ == Part::kOffset) {
      FeedOffset(digit);
    } else if (part_ == Part::kData) {
      FeedData(digit);
    }
    if (c == '\n') part_ = Part::kLead;
  }

 private:
  enum class Part : std::uint8_t { kLead, kOffset, kData, kComment };

  void StartLine() {
    part_ = plain_ ? Part::kData : Part::kOffset;
    if (!plain_) offset_ = 0;
    count_ = 0;
    high_ = kNoDigit;
    gap_ = 1;
  }

  void FeedOffset(int digit) {
    if (digit == kNoDigit) {
      part_ = Part::kData;
    } else {
      offset_ = offset_ << 4 | static_cast<unsigned>(digit);
    }
  }

  void FeedData(int digit) {
    if (base_ + offset_ != position_) MoveTo(base_ + offset_);
    if (digit != kNoDigit && high_ != kNoDigit) {
      out_.Put(static_cast<char>((high_ * 16) + digit));
      position_ = base_ + ++offset_;
      high_ = kNoDigit;
      gap_ = 1;
      if (!plain_ && ++count_ == columns_) part_ = Part::kComment;
      return;
    }
    high_ = digit;
    gap_ = digit == kNoDigit ? gap_ + 1 : 0;
    if (gap_ == 3) part_ = Part::kComment;
  }

  void MoveTo(std::uint64_t position) {
    const auto distance = static_cast<std::int64_t>(position - position_);
    out_.Flush();
    if (!out_.stream().Seek(distance, Stream::Whence::kCurrent)) {
      if (distance < 0) throw CommandError{"Sorry, cannot seek backwards.", kCannotSeekBack};
      out_.Repeat('\0', static_cast<std::size_t>(distance));
    }
    position_ = position;
  }

  const bool plain_;
  const std::size_t columns_;
  const std::uint64_t base_;
  Output& out_;
  Part part_ = Part::kLead;
  std::uint64_t offset_ = 0;    // Of the next byte, as the dump has it.
  std::uint64_t position_ = 0;  // In the output.
  std::size_t count_ = 0;
  int high_ = kNoDigit;
  int gap_ = 0;  // Characters since the last digit. The end of a pair counts as one.
};

}  // namespace

void UndoDump(const XxdArgs& args, std::size_t columns, Reader& in, Output& out) {
  Undumper undumper(args, columns, out);
  for (std::string_view piece; !(piece = NextPiece(in)).empty();) {
    for (const char c : piece) undumper.Feed(c);
  }
}

}  // namespace shunt::commands
