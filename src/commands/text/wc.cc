#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "base/io/block_pool.h"
#include "base/io/shared_work.h"
#include "base/text/lanes.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

enum Column : std::uint8_t { kLines, kWords, kCharacters, kBytes, kLongest, kColumnCount };
using Counts = std::array<std::uint64_t, kColumnCount>;
using Columns = std::array<bool, kColumnCount>;

struct Args {
  Columns columns{};
  std::optional<std::string> list;
  std::vector<std::string> files;
};

template <Column kColumn>
void Show(Args& args) {
  args.columns[kColumn] = true;
}

bool SeparatesWords(char32_t code) {
  const bool no_break_space = code == 0xA0 || code == 0x2007 || code == 0x202F || code == 0x2060;
  return no_break_space || IsInClass(code, CharClass::kSpace);
}

// A letter or the like, beyond ASCII. The C library takes long to tell.
bool IsWordCharacter(char32_t code) {
  enum Known : std::uint8_t { kNotYet, kYes, kNo };
  constinit static std::array<std::atomic<Known>, 0x10000> known{};
  const auto ask = [code] { return IsInClass(code, CharClass::kPrint) && !SeparatesWords(code); };
  if (code >= known.size()) return ask();
  Known answer = known[code].load(std::memory_order_relaxed);
  if (answer == kNotYet) known[code].store(answer = ask() ? kYes : kNo, std::memory_order_relaxed);
  return answer == kYes;
}

// Whether all that is beyond ASCII belongs to words. `text` is valid UTF-8.
bool HasOnlyWordCharacters(std::string_view text) {
  std::size_t at = 0;
  for (; at + 2 * kLaneCount <= text.size(); at += kLaneCount) {
    for (std::uint32_t leads = PortableLanes::Equal(&text[at], '\xFF', '\x3F'); leads != 0;
         leads &= leads - 1) {
      const auto* const bytes =
          reinterpret_cast<const unsigned char*>(&text[at + std::countr_zero(leads)]);
      const char32_t two = (bytes[0] & 0x1FU) << 6 | (bytes[1] & 0x3FU);
      const char32_t three = two << 6 | (bytes[2] & 0x3FU);
      if (bytes[0] >= 0xF0 || !IsWordCharacter(bytes[0] < 0xE0 ? two : three)) return false;
    }
  }
  for (; at < text.size(); ++at) {
    if ((text[at] & 0xC0) == 0xC0 && !IsWordCharacter(DecodeRune(text.substr(at)).code))
      return false;
  }
  return true;
}

// None if it has a control character, which neither starts nor ends a word.
std::optional<std::uint64_t> CountPlainWords(std::string_view text) {
  using Bytes [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = unsigned char;
  const auto is_control = [](auto byte) {
    return (byte == 0x7F) | ((byte < ' ') & ((byte < '\t') | (byte > '\r')));
  };
  const auto* const bytes = reinterpret_cast<const unsigned char*>(text.data());
  int controls = is_control(bytes[0]);
  std::uint64_t words = bytes[0] > ' ' ? 1 : 0;
  std::size_t at = 1;
  while (at + sizeof(Bytes) <= text.size()) {
    Bytes starts{};
    Bytes seen{};
    for (int turn = 0; turn < 255 && at + sizeof(Bytes) <= text.size();
         ++turn, at += sizeof(Bytes)) {
      const Bytes here = *reinterpret_cast<const Bytes*>(bytes + at);
      starts -= Bytes((*reinterpret_cast<const Bytes*>(bytes + at - 1) <= ' ') & (here > ' '));
      seen |= Bytes(is_control(here));
    }
    for (std::size_t lane = 0; lane < sizeof(Bytes); ++lane) {
      words += starts[lane];
      controls |= seen[lane];
    }
  }
  for (; at < text.size(); ++at) {
    controls |= is_control(bytes[at]);
    words += bytes[at - 1] <= ' ' && bytes[at] > ' ' ? 1 : 0;
  }
  return controls == 0 ? std::optional(words) : std::nullopt;
}

void AddTo(Counts& total, const Counts& more) {
  for (const Column column : {kLines, kWords, kCharacters, kBytes}) total[column] += more[column];
  total[kLongest] = std::max(total[kLongest], more[kLongest]);
}

class Counter {
 public:
  Counter(const Columns& columns, bool byte_locale)
      : columns_(columns), byte_locale_(byte_locale) {}

  void Read(Reader& in) {
    if (columns_ == Columns{false, false, false, true}) SkipToLastBlock(in);
    ForEachPiece(in, [this](const Chunk& piece) -> WorkQueue::Sequel {
      // A newline ends a word and a character, so whole lines can be counted on their own.
      const std::string_view bytes = piece.bytes;
      const std::size_t end = decodes() ? FindLastByte(bytes, '\n') + 1 : bytes.size();
      const std::size_t start = decodes() && end > 0 ? bytes.find('\n') + 1 : 0;
      Counter lines(columns_, byte_locale_);
      lines.AddLines(bytes.substr(start, end - start));
      return [this, head = std::string(bytes.substr(0, start)), body = lines.counts(),
              tail = std::string(bytes.substr(end))] {
        Add(head);
        if (!head.empty()) Flush();
        AddTo(counts_, body);
        Add(tail);
      };
    });
    Flush();
  }

  Counts counts() {
    EndLine();
    return counts_;
  }

 private:
  static constexpr std::size_t kBlockSize = 257;
  static constexpr std::size_t kLongestCharacter = 4;

  bool decodes() const { return columns_[kWords] || columns_[kCharacters] || columns_[kLongest]; }

  // The end is still read, since the size that a file tells may be a guess.
  void SkipToLastBlock(Reader& in) {
    if (!in.stream().is_local_file() || in.Peek().size() < kPooledBlockSize) return;
    in.Release();
    const std::uint64_t last = in.stream().Info().size - kPooledBlockSize;
    const std::uint64_t start = in.stream().Seek(0, Stream::Whence::kCurrent).value_or(last);
    if (start < last && in.stream().Seek(static_cast<std::int64_t>(last), Stream::Whence::kStart))
      counts_[kBytes] += last - start;
  }

  void Add(std::string_view bytes) {
    counts_[kBytes] += bytes.size();
    if (columns_[kLines]) counts_[kLines] += CountByte(bytes, '\n');
    if (decodes() && !bytes.empty()) AddChunk(bytes);
  }

  void Flush() { AddCharacters(std::string_view(std::exchange(cut_off_, {})), SIZE_MAX); }

  // In parts, so that one odd character does not slow down all.
  void AddLines(std::string_view lines) {
    constexpr std::size_t kPart = 4 << 10;
    if (!decodes()) return Add(lines);
    while (!lines.empty()) {
      const std::string_view part =
          lines.substr(0, std::min(lines.find('\n', kPart), lines.size()) + 1);
      lines.remove_prefix(part.size());
      if (AddUsualLines(part)) continue;
      Add(part);
      Flush();
    }
  }

  bool AddUsualLines(std::string_view text) {
    if (columns_[kLongest]) return false;
    if (!IsAscii(text) &&
        (byte_locale_ || !IsValidUtf8(text) || (columns_[kWords] && !HasOnlyWordCharacters(text))))
      return false;
    const std::optional<std::uint64_t> words = columns_[kWords] ? CountPlainWords(text) : 0;
    if (!words) return false;
    AddTo(counts_, {CountByte(text, '\n'), *words, text.size() - CountByte(text, '\xBF', '\x3F'),
                    text.size()});
    return true;
  }

  // The last few bytes wait for the next chunk, which may complete a character.
  void AddChunk(std::string_view bytes) {
    if (!cut_off_.empty()) {
      const std::size_t waiting = cut_off_.size();
      cut_off_ += bytes.substr(0, kLongestCharacter);
      if (bytes.size() <= kLongestCharacter) return Hold(std::string(cut_off_));
      bytes.remove_prefix(AddCharacters(cut_off_, waiting) - waiting);
    }
    while (bytes.size() > kBlockSize + kLongestCharacter) {
      const bool plain = !columns_[kLongest] && AddPlainBlock(bytes.substr(0, kBlockSize));
      bytes.remove_prefix(plain ? kBlockSize : AddCharacters(bytes, kBlockSize));
    }
    Hold(bytes);
  }

  void Hold(std::string_view bytes) {
    const std::size_t settled = bytes.size() - std::min(bytes.size(), kLongestCharacter - 1);
    cut_off_ = bytes.substr(AddCharacters(bytes, settled));
  }

  // Printable ASCII and spaces, within a long line.
  bool AddPlainBlock(std::string_view text) {
    const std::optional<std::uint64_t> words = IsAscii(text) ? CountPlainWords(text) : std::nullopt;
    if (!words) return false;
    counts_[kWords] += *words - (in_word_ && text.front() > ' ' ? 1 : 0);
    counts_[kCharacters] += text.size();
    in_word_ = text.back() > ' ';
    return true;
  }

  // Counts the characters that start before `stop`, and returns where they end.
  std::size_t AddCharacters(std::string_view bytes, std::size_t stop) {
    CheckBudget();
    std::size_t at = 0;
    while (at < std::min(stop, bytes.size())) {
      const Rune rune =
          byte_locale_ && (bytes[at] & 0x80) != 0 ? Rune{0, 1, true} : DecodeRune(bytes.substr(at));
      at += rune.size;
      if (rune.valid) AddCharacter(rune.code);
    }
    return at;
  }

  // What is not printable neither starts nor ends a word.
  void AddCharacter(char32_t code) {
    ++counts_[kCharacters];
    if (code < 0x80 && IsSpace(static_cast<char>(code))) {
      in_word_ = false;
      if (code == ' ') ++column_;
      if (code == '\t') column_ += 8 - column_ % 8;
      if (code == '\n' || code == '\r' || code == '\f') EndLine();
    } else if (code < 0x80 ? code > ' ' && code <= '~' : IsInClass(code, CharClass::kPrint)) {
      if (columns_[kLongest]) column_ += std::max(RuneWidth(code), 0);
      const bool in_word = code < 0x80 || !SeparatesWords(code);
      if (!std::exchange(in_word_, in_word) && in_word) ++counts_[kWords];
    }
  }

  void EndLine() { counts_[kLongest] = std::max(counts_[kLongest], std::exchange(column_, 0)); }

  const Columns& columns_;
  const bool byte_locale_;
  Counts counts_{};
  std::string cut_off_;
  std::uint64_t column_ = 0;
  bool in_word_ = false;
};

struct Row {
  std::optional<Counts> counts;  // None if the file did not open.
  std::optional<Error> error;
};

Row Count(Context& ctx, Reader& in, const Columns& columns) {
  Counter counter(columns, UsesByteLocale(ctx.env));
  try {
    counter.Read(in);
  } catch (const StreamError& failure) {
    return {counter.counts(), failure.error};
  }
  return {counter.counts()};
}

// What the files' statuses tell before anything is printed.
struct Sizes {
  void Add(const FileInfo& info) {
    has_unknown |= !info.is_regular();
    has_output |= info.is_regular() && info.IsSameFile(output);
    if (info.is_regular()) total += info.size;
  }
  // Wide enough for their sum, or 7 if one has no known size.
  std::size_t Width() const {
    return std::max<std::size_t>(has_unknown ? 7 : 1, std::to_string(total).size());
  }

  FileInfo output;
  std::uint64_t total = 0;
  bool has_unknown = false;
  bool has_output = false;
};

// Nothing can be printed until every size is known. So that the first files need not be looked up
// twice, they are counted meanwhile, while that cannot take long.
std::vector<Row> CountFirstFiles(Context& ctx, std::span<const std::string> files,
                                 const Columns& columns, Sizes& sizes) {
  constexpr std::uint64_t kMostBytes = 32 << 20;
  RequireMemory(files.size() * sizeof(Row));
  std::vector<Row> rows;
  const OperandsAhead ahead(ctx.operands, files, OperandsAhead::Need::kContent);
  for (const std::string& file : files) {
    CheckBudget();
    const Expected<FileInfo> info = file == "-" ? Fail(ESPIPE) : ctx.operands.Stat(file);
    if (!info || !info->is_regular() || info->size > kMostBytes - sizes.total ||
        info->IsSameFile(sizes.output))
      break;
    sizes.Add(*info);
    Expected<StreamPtr> stream = ctx.operands.Open(file);
    if (!stream) {
      rows.push_back({.error = stream.error()});
      continue;
    }
    Reader in(*std::move(stream));
    rows.push_back(Count(ctx, in, columns));
    if (!in.stream().is_local_file()) break;
  }
  return rows;
}

void AddSizes(Context& ctx, std::span<const std::string> files, Sizes& sizes) {
  const OperandsAhead ahead(ctx.operands, files, OperandsAhead::Need::kStatus);
  for (const std::string& file : files) {
    const Expected<FileInfo> info = file == "-" ? ctx.in.stream().Info() : ctx.operands.Stat(file);
    if (info) sizes.Add(*info);
  }
}

struct Report {
  void Print(const Counts& counts, std::optional<std::string_view> name) const {
    std::string_view gap;
    for (std::size_t column = 0; column < kColumnCount; ++column) {
      if (columns[column]) out.Print("{}{:{}}", std::exchange(gap, " "), counts[column], width);
    }
    if (name) out.Print(" {}", name->contains('\n') ? QuoteIfNeeded(*name) : std::string(*name));
    out.Put('\n');
  }

  Output& out;
  Columns columns;
  std::size_t width = 1;
};

// Returns whether the list is a file, whose names are known before counting starts.
bool ReadList(Context& ctx, const Args& args, std::vector<std::string>& files,
              MemoryCharge& charge) {
  if (!args.files.empty()) {
    DieWithUsage("extra operand {}\nfile operands cannot be combined with --files0-from",
                 QuoteName(args.files.front()));
  }
  const Expected<StreamPtr> stream = ctx.OpenInput(*args.list);
  if (!stream)
    Die("cannot open {} for reading: {}", QuoteName(*args.list), stream.error().Message());
  Reader in(*stream);
  try {
    while (const std::optional<std::string_view> name = in.NextLine('\0')) {
      charge.Add(name->size() + sizeof(std::string));
      files.emplace_back(*name);
    }
  } catch (const StreamError& failure) {
    Die("{}: read error: {}", QuoteIfNeeded(*args.list), failure.error.Message());
  }
  return (*stream)->Info().is_regular();
}

void WarnOfRefusedName(Context& ctx, const Args& args, std::string_view name, std::size_t index) {
  if (name == "-") {
    ctx.Warn("when reading file names from stdin, no file name of '-' allowed");
  } else if (args.list) {
    ctx.Warn("{}:{}: invalid zero-length file name", QuoteIfNeeded(*args.list), index + 1);
  } else {
    ctx.Warn("invalid zero-length file name");
  }
}

int Run(Context& ctx, const Args& args) {
  Report report{ctx.out,
                args.columns == Columns{} ? Columns{true, true, false, true} : args.columns};
  std::vector<std::string> files = args.files;
  MemoryCharge charge;
  const bool named = args.list || !files.empty();
  if (!named) files.emplace_back("-");
  const bool knows_names = !args.list || ReadList(ctx, args, files, charge);
  if (files.empty()) return 0;
  ctx.operands.ShowNoContent();
  std::vector<Row> first;
  Sizes sizes;
  if (knows_names && (files.size() > 1 || std::ranges::count(report.columns, true) > 1)) {
    sizes.output = ctx.out.stream().Info();
    first = CountFirstFiles(ctx, files, report.columns, sizes);
    charge.Add(first.capacity() * sizeof(Row));
    AddSizes(ctx, std::span(files).subspan(first.size()), sizes);
    report.width = sizes.Width();
  }

  Counts total{};
  int status = 0;
  const auto print = [&](const Row& row, std::string_view name) {
    if (row.error) {
      WarnOfFile(ctx, "{}", named ? name : "standard input", *row.error);
      status = 1;
    }
    if (!row.counts) return;
    report.Print(*row.counts, named ? std::optional(name) : std::nullopt);
    AddTo(total, *row.counts);
  };
  for (std::size_t i = 0; i < first.size(); ++i) print(first[i], files[i]);
  const auto count = [&](Reader& in, std::string_view name) {
    print(Count(ctx, in, report.columns), name);
  };
  const auto is_refused = [&](const std::string& name) {
    return name.empty() || (name == "-" && args.list == "-");
  };
  for (auto next = files.begin() + std::ssize(first); next != files.end();) {
    if (is_refused(*next)) {
      WarnOfRefusedName(ctx, args, *next, next - files.begin());
      status = 1;
      ++next;
      continue;
    }
    // A file that takes the output has the rows before its own.
    if (sizes.has_output) ctx.out.Flush();
    const auto end = sizes.has_output ? next + 1 : std::find_if(next, files.end(), is_refused);
    if (ForEachInput(ctx, {next, end}, count) != 0) status = 1;
    next = end;
  }
  if (files.size() > 1) report.Print(total, "total");
  return status;
}

}  // namespace

Command Wc() {
  return Spec<Args>("wc", "[OPTION]... [FILE]...", "Count the lines, words and bytes of each FILE.")
      .Flag('c', "bytes", Show<kBytes>, "count bytes")
      .Flag('m', "chars", Show<kCharacters>, "count characters")
      .Flag('l', "lines", Show<kLines>, "count newlines")
      .Flag('L', "max-line-length", Show<kLongest>, "measure the widest line")
      .Flag('w', "words", Show<kWords>, "count words")
      .Value(kNoLetter, "files0-from", "LIST", &Args::list, "take NUL-terminated names from LIST")
      .As(Role::kRead)
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
