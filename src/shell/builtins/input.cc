#include "shell/builtins/input.h"

#include <bit>
#include <climits>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

class RecordReader {
 public:
  RecordReader(Stream& stream, const RecordRules& rules) : stream_(stream), rules_(rules) {}

  Record Read() && {
    while (!complete_ && (count_ < rules_.most || missing_bytes_ > 0)) {
      CheckBudget();
      if ((rules_.until != kNever || rules_.trapping != nullptr) && !AwaitInput()) {
        record_.end = Record::End::kTimeout;
        break;
      }
      // No character is shorter than a byte, so this never reads too far.
      const Chunk chunk = stream_.Read(std::max<size_t>(rules_.most - count_, 1), rules_.delimiter);
      if (chunk.bytes.empty()) {
        if (count_ < rules_.most) record_.end = Record::End::kEndOfInput;
        break;
      }
      Add(chunk.bytes);
    }
    return std::move(record_);
  }

 private:
  // False at the deadline, or if a trap leaves the command.
  bool AwaitInput() {
    constexpr std::chrono::milliseconds kTrapDelay{10};
    Shell* const shell = rules_.trapping;
    while (Clock::now() < rules_.until) {
      if (shell == nullptr) return stream_.WaitReadable(rules_.until);
      if (stream_.WaitReadable(std::min(rules_.until, After(kTrapDelay)))) return true;
      RunSignalTraps(*shell);
      if (shell->flow != Flow::kNext) break;
    }
    return false;
  }

  bool IsDelimiter(char byte) const { return static_cast<unsigned char>(byte) == rules_.delimiter; }

  void Add(std::string_view bytes) {
    constexpr size_t kUncharged = 4096;
    const size_t size = record_.text.size() + bytes.size();
    if (size > kUncharged) record_.charge.Set(size);
    const bool ends = IsDelimiter(bytes.back());
    const std::string_view body = bytes.substr(0, bytes.size() - (ends ? 1 : 0));
    if (rules_.most == SIZE_MAX && !after_backslash_ && !body.contains('\0') &&
        (rules_.is_raw || !bytes.contains('\\'))) {
      record_.text += body;
      complete_ = ends;
      return;
    }
    for (const char byte : bytes) AddByte(byte);
  }

  void AddByte(char byte) {
    if (std::exchange(after_backslash_, false)) {
      if (byte == '\n' || byte == '\0') return;
      record_.escaped.resize(record_.text.size());
      record_.escaped.push_back(true);
      Keep(byte);
    } else if (byte == '\\' && !rules_.is_raw) {
      after_backslash_ = true;
    } else if (IsDelimiter(byte)) {
      complete_ = true;
    } else if (byte != '\0') {
      Keep(byte);
    }
  }

  void Keep(char byte) {
    record_.text += byte;
    if (missing_bytes_ > 0 && IsContinuation(byte)) {
      --missing_bytes_;
      return;
    }
    count_ = std::min(count_ + 1, rules_.most);
    const int size = rules_.uses_bytes ? 1 : std::countl_one(static_cast<unsigned char>(byte));
    missing_bytes_ = size >= 2 && size <= 4 ? size - 1 : 0;
  }

  Stream& stream_;
  const RecordRules& rules_;
  Record record_;
  size_t count_ = 0;       // Of characters, if their number is limited.
  int missing_bytes_ = 0;  // Of the last character.
  bool after_backslash_ = false;
  bool complete_ = false;
};

}  // namespace

std::optional<int> ChooseDescriptor(Invocation& call, const BuiltinOptions& options) {
  const std::optional<std::string_view> text = options.Value('u');
  if (!text) return 0;
  const int64_t fd = ParseNumber(*text).value_or(-1);
  if (fd < 0 || fd > INT_MAX) {
    call.Warn("{}: invalid file descriptor specification", *text);
  } else if (call.shell.fds.Get(static_cast<int>(fd)) == nullptr) {
    call.Warn("{}: invalid file descriptor: Bad file descriptor", fd);
  } else {
    return fd;
  }
  return std::nullopt;
}

char ChooseDelimiter(const BuiltinOptions& options) {
  const std::string_view text = options.Value('d').value_or("\n");
  return text.empty() ? '\0' : text.front();
}

Record ReadRecord(Stream& stream, const RecordRules& rules) {
  return RecordReader(stream, rules).Read();
}

FieldCursor::FieldCursor(const Record& record, std::string_view separators)
    : text_(record.text), escaped_(record.escaped), separators_(separators) {
  for (const char byte : separators) starts_[static_cast<unsigned char>(byte)] = true;
  SkipSpace();
}

size_t FieldCursor::SeparatorAt(size_t position) const {
  if (position == text_.size()) return 0;
  const auto byte = static_cast<unsigned char>(text_[position]);
  if (!starts_[byte] || (position < escaped_.size() && escaped_[position])) return 0;
  if (byte < 0x80) return 1;
  const Rune rune = DecodeRune(text_.substr(position));
  if (!rune.valid) return IsValidUtf8(separators_) ? 0 : 1;
  return separators_.contains(text_.substr(position, rune.size)) ? rune.size : 0;
}

bool FieldCursor::IsSpaceAt(size_t position) const {
  return SeparatorAt(position) > 0 && IsSpace(text_[position]);
}

void FieldCursor::SkipSpace() {
  while (IsSpaceAt(next_)) ++next_;
}

std::string_view FieldCursor::TakeField() {
  const size_t start = next_;
  const auto may_separate = [this](char byte) { return starts_[static_cast<unsigned char>(byte)]; };
  while (true) {
    next_ = std::find_if(text_.begin() + next_, text_.end(), may_separate) - text_.begin();
    if (done() || SeparatorAt(next_) > 0) break;
    ++next_;
  }
  const std::string_view field = text_.substr(start, next_ - start);
  SkipSpace();
  next_ += SeparatorAt(next_);
  SkipSpace();
  return field;
}

std::string_view FieldCursor::TakeRest() {
  if (separators_.empty()) return text_.substr(std::exchange(next_, text_.size()));
  const size_t start = next_;
  const std::string_view field = TakeField();
  if (done()) return field;
  size_t end = next_ = text_.size();
  // Here alone, bash does not count a carriage return or form feed as white space.
  while (end > start && std::string_view(" \t\n").contains(text_[end - 1]) && IsSpaceAt(end - 1))
    --end;
  return text_.substr(start, end - start);
}

}  // namespace shunt::shell
