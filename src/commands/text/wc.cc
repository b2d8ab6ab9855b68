#include <algorithm>
#include <array>
#include <utility>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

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

class Counter {
 public:
  Counter(const Columns& columns, bool byte_locale)
      : columns_(columns), byte_locale_(byte_locale) {}

  void Read(Reader& in) {
    const bool decodes = columns_[kWords] || columns_[kCharacters] || columns_[kLongest];
    for (std::string_view bytes; !(bytes = in.Peek()).empty(); in.Consume(bytes.size())) {
      counts_[kBytes] += bytes.size();
      if (columns_[kLines]) counts_[kLines] += CountByte(bytes, '\n');
      if (decodes) AddChunk(bytes);
    }
    AddCharacters(cut_off_, cut_off_.size());
  }

  Counts counts() {
    EndLine();
    return counts_;
  }

 private:
  static constexpr std::size_t kBlockSize = 128;
  static constexpr std::size_t kLongestCharacter = 4;

  // The last few bytes wait for the next chunk, which may complete a character.
  void AddChunk(std::string_view bytes) {
    if (!cut_off_.empty()) {
      const std::size_t waiting = cut_off_.size();
      cut_off_ += bytes.substr(0, kLongestCharacter);
      if (bytes.size() <= kLongestCharacter) return Hold(std::string(cut_off_));
      bytes.remove_prefix(AddCharacters(cut_off_, waiting) - waiting);
    }
    while (bytes.size() > kBlockSize + kLongestCharacter) {
      const bool plain = !columns_[kLongest] && AddPlainBlock(bytes.data());
      bytes.remove_prefix(plain ? kBlockSize : AddCharacters(bytes, kBlockSize));
    }
    Hold(bytes);
  }

  void Hold(std::string_view bytes) {
    const std::size_t settled = bytes.size() - std::min(bytes.size(), kLongestCharacter - 1);
    cut_off_ = bytes.substr(AddCharacters(bytes, settled));
  }

  // Printable ASCII and spaces, in loops that the compiler turns into vector code.
  bool AddPlainBlock(const char* text) {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(text);
    unsigned char unusual = 0;
    for (std::size_t i = 0; i < kBlockSize; ++i) {
      unusual |= (bytes[i] > '~') | ((bytes[i] < ' ') & ((bytes[i] < '\t') | (bytes[i] > '\r')));
    }
    if (unusual != 0) return false;
    unsigned char starts = 0;
    for (std::size_t i = 0; i < kBlockSize; ++i) starts += (bytes[i] <= ' ') & (bytes[i + 1] > ' ');
    // The last turn looked one byte past the block.
    starts -= bytes[kBlockSize - 1] <= ' ' && bytes[kBlockSize] > ' ';
    counts_[kWords] += starts + (!in_word_ && bytes[0] > ' ');
    counts_[kCharacters] += kBlockSize;
    in_word_ = bytes[kBlockSize - 1] > ' ';
    return true;
  }

  // Counts the characters that start before `stop`, and returns where they end.
  std::size_t AddCharacters(std::string_view bytes, std::size_t stop) {
    CheckBudget();
    std::size_t at = 0;
    while (at < stop) {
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

// Wide enough for the sum of the files' sizes, or 7 if one has no known size.
std::size_t ColumnWidth(Context& ctx, std::span<const std::string> files, const Columns& columns) {
  if (files.size() == 1 && std::ranges::count(columns, true) == 1) return 1;
  std::size_t least = 1;
  std::uint64_t total = 0;
  for (const std::string& file : files) {
    const Expected<FileInfo> info = file == "-" ? ctx.in.stream().Info() : ctx.files.Stat(file);
    if (info && info->is_regular()) total += info->size;
    if (info && !info->is_regular()) least = 7;
  }
  return std::max(least, std::to_string(total).size());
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
  while (const std::optional<std::string_view> name = in.NextLine('\0')) {
    charge.Add(name->size() + sizeof(std::string));
    files.emplace_back(*name);
  }
  return (*stream)->Info().is_regular();
}

int Run(Context& ctx, const Args& args) {
  Report report{ctx.out,
                args.columns == Columns{} ? Columns{true, true, false, true} : args.columns};
  std::vector<std::string> files = args.files;
  MemoryCharge charge;
  const bool named = args.list || !files.empty();
  if (!named) files.emplace_back("-");
  if (!args.list || ReadList(ctx, args, files, charge)) {
    report.width = ColumnWidth(ctx, files, report.columns);
  }
  if (files.empty()) return 0;

  Counts total{};
  int status = 0;
  const int open_status = ForEachInput(ctx, files, [&](Reader& in, std::string_view name) {
    Counter counter(report.columns, UsesByteLocale(ctx.env));
    try {
      counter.Read(in);
    } catch (const StreamError& failure) {
      WarnOfFile(ctx, "{}", named ? name : "standard input", failure.error);
      status = 1;
    }
    const Counts counts = counter.counts();
    report.Print(counts, named ? std::optional(name) : std::nullopt);
    for (const Column column : {kLines, kWords, kCharacters, kBytes})
      total[column] += counts[column];
    total[kLongest] = std::max(total[kLongest], counts[kLongest]);
  });
  if (files.size() > 1) report.Print(total, "total");
  return status | open_status;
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
