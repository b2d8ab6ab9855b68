#include "commands/diff/file_comparer.h"

#include <algorithm>

#include "base/diff/unified.h"
#include "base/io/memory_stream.h"
#include "commands/diff/equal_files.h"
#include "commands/files/quoting_style.h"
#include "toolkit/dates/format.h"
#include "toolkit/inputs.h"

namespace shunt::commands {
namespace {

using Style = DiffArgs::Style;

void StripCarriageReturns(std::string& text) {
  std::size_t size = 0;
  for (const char byte : text) {
    if (byte == '\n' && size > 0 && text[size - 1] == '\r') --size;
    text[size++] = byte;
  }
  text.resize(size);
}

}  // namespace

FileComparer::FileComparer(Context& ctx, const DiffArgs& args)
    : ctx_(ctx), args_(args), rules_(args, ctx.env) {}

std::string_view FileComparer::NameOf(const DiffPair& files, std::size_t side) const {
  return side < args_.labels.size() ? args_.labels[side] : files[side].path;
}

bool FileComparer::prints_common_lines() const {
  if (args_.brief) return false;
  return args_.style() == Style::kMerged ||
         (args_.style() == Style::kColumns && !args_.omits_common);
}

// Most pairs are settled without holding either file. Otherwise it leaves them as they were.
std::optional<DiffStatus> FileComparer::CompareInPassing(const DiffPair& files,
                                                         const Streams& streams) {
  std::array<std::uint64_t, 2> starts{};
  for (const std::size_t side : {0U, 1U}) {
    Stream* const stream = streams[side].value_or(nullptr).get();
    const Expected<std::uint64_t> start = stream != nullptr && files[side].info.is_regular()
                                              ? stream->Seek(0, Stream::Whence::kCurrent)
                                              : Fail(ESPIPE);
    if (!start) return std::nullopt;
    starts[side] = *start;
  }
  if (prints_common_lines() || *streams[0] == *streams[1]) return std::nullopt;
  try {
    Reader first(*streams[0]);
    Reader second(*streams[1]);
    const bool is_binary =
        !args_.as_text && (diff::LooksBinary(first.Peek()) || diff::LooksBinary(second.Peek()));
    if (HaveSameBytes(first, second)) return kSame;
    if (is_binary || (args_.brief && !rules_.ignores_anything())) return ReportDifferent(files);
  } catch (const StreamError& failure) {
    // Reading them whole meets it again, and tells whose it is.
    if (failure.direction != StreamError::Direction::kRead) throw;
  }
  for (const std::size_t side : {0U, 1U}) {
    const auto moved =
        (*streams[side])->Seek(static_cast<std::int64_t>(starts[side]), Stream::Whence::kStart);
    if (!moved) Die("{}: {}", files[side].path, moved.error().Message());
  }
  return std::nullopt;
}

DiffStatus FileComparer::ReportDifferent(const DiffPair& files) {
  ctx_.out.Print("{} {} and {} differ\n", args_.brief ? "Files" : "Binary files", NameOf(files, 0),
                 NameOf(files, 1));
  return kDifferent;
}

DiffStatus FileComparer::Compare(const DiffPair& files, bool announce) {
  const auto open = [&](std::size_t side) {
    const DiffFile& file = files[side];
    return file.is_absent || file.path == "-" ? nullptr : sides_[side].Open(file.path);
  };
  const Streams streams{open(0), open(1)};
  if (const std::optional<DiffStatus> status = CompareInPassing(files, streams)) return *status;
  const auto read = [](const Expected<StreamPtr>& stream) {
    return stream ? ReadWhole(**stream) : std::unexpected(stream.error());
  };
  std::array<std::string, 2> texts;
  MemoryCharge charge;
  bool failed = false;
  for (const std::size_t side : {0U, 1U}) {
    if (files[side].is_absent) continue;
    const std::string& path = files[side].path;
    Expected<std::string> text = path != "-"                         ? read(streams[side])
                                 : side == 1 && files[0].path == "-" ? texts[0]
                                                                     : ctx_.in.ReadAll();
    if (!text) ctx_.Warn("{}: {}", path, text.error().Message());
    failed = failed || !text;
    texts[side] = std::move(text).value_or("");
    charge.Add(texts[side].size());
  }
  if (failed) return kTrouble;

  const bool is_binary = !args_.as_text && std::ranges::any_of(texts, diff::LooksBinary);
  DiffStatus status = texts[0] == texts[1] ? kSame : kDifferent;
  const bool bytes_decide = is_binary || (args_.brief && !rules_.ignores_anything());
  if (!bytes_decide && (status == kDifferent || prints_common_lines())) {
    status = CompareTexts(files, texts, announce);
  }
  return status == kDifferent && (is_binary || args_.brief) ? ReportDifferent(files) : status;
}

DiffStatus FileComparer::CompareTexts(const DiffPair& files, std::array<std::string, 2>& texts,
                                      bool announce) {
  std::vector<std::string_view> unfinished;  // ed cannot express these.
  for (const std::size_t side : {0U, 1U}) {
    std::string& text = texts[side];
    if (args_.strips_cr) StripCarriageReturns(text);
    if (args_.style() != Style::kEd || text.empty() || text.ends_with('\n')) continue;
    text += '\n';
    unfinished.push_back(NameOf(files, side));
  }
  const diff::SplitText before(texts[0]);
  const diff::SplitText after(texts[1]);
  const std::vector<diff::Edit> edits = rules_.FindEdits(before.lines, after.lines);
  const MemoryCharge charge(edits.size() * sizeof(diff::Edit));
  const DiffStatus status = std::ranges::all_of(edits, &diff::Edit::ignored) ? kSame : kDifferent;

  if (!args_.brief && (status == kDifferent || prints_common_lines())) {
    if (announce) Announce(files);
    const Comparison comparison{before.lines, after.lines, edits};
    if (args_.style() == Style::kColumns) {
      PrintColumns(ctx_.out, args_, comparison);
    } else if (args_.style() == Style::kMerged) {
      PrintMerged(ctx_.out, args_, comparison);
    } else {
      PrintEdits(ctx_.out, args_, rules_, comparison, {Header(files, 0), Header(files, 1)});
    }
  }
  for (const std::string_view name : unfinished) ctx_.Warn("{}: No newline at end of file\n", name);
  return unfinished.empty() ? status : kTrouble;
}

void FileComparer::Announce(const DiffPair& files) {
  ctx_.out.Write("diff");
  for (const std::string& word : std::span(ctx_.process.argv).subspan(1)) {
    const auto is_this = [&](std::string_view operand) { return operand.data() == word.data(); };
    if (std::ranges::any_of(args_.operands, is_this)) continue;
    ctx_.out.Print(" {}", QuoteInStyle(word, QuotingStyle::kShell));
  }
  for (const std::size_t side : {0U, 1U}) {
    const bool has_label = side < args_.labels.size();
    ctx_.out.Print(" {}", has_label ? args_.labels[side] : diff::HeaderName(files[side].path));
  }
  ctx_.out.Put('\n');
}

std::string FileComparer::Header(const DiffPair& files, std::size_t side) const {
  if (side < args_.labels.size()) return args_.labels[side];
  const bool is_traditional = args_.style() == Style::kContext && UsesByteLocale(ctx_.env);
  const FileTime time = files[side].info.modified;
  const std::optional<std::string> date = FormatDate(
      is_traditional ? "%a %b %e %T %Y" : "%F %T.%N %z", time, TimeZone(ctx_.env.Get("TZ")));
  return diff::HeaderName(files[side].path) + '\t' + date.value_or(std::to_string(time.seconds));
}

}  // namespace shunt::commands
