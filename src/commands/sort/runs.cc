#include "commands/sort/runs.h"

#include <algorithm>

#include "base/io/reader.h"
#include "base/random_id.h"
#include "base/text/path.h"
#include "toolkit/quote.h"
#include "vfs/store/store_backend.h"

namespace shunt::commands::sort {

Expected<void> Runs::Open() {
  const std::string path = JoinPath(directory_, "sort" + RandomHex(4));
  const Expected<StreamPtr> file = ctx_.files.Open(
      path, {.read = true, .write = true, .create = true, .exclusive = true, .permissions = 0600});
  Expected<void> made = file ? ctx_.files.RemoveFile(path) : std::unexpected(file.error());
  // An object store drops what is written to a file with no name.
  if (made && IsReplacedWhole((*file)->Info())) made = Fail(EOPNOTSUPP);
  if (!made) {
    return Fail("cannot create temporary file in {}: {}", QuoteName(directory_),
                made.error().Message());
  }
  files_.push_back(*file);
  return {};
}

void Runs::Store(const std::function<void(Output&)>& print) try {
  Output out(*files_.back());
  print(out);
  out.Flush();
} catch (const StreamError& failure) {
  Die("write failed: {}: {}", QuoteIfNeeded(directory_), failure.error.Message());
}

void Runs::MergeInto(Output& out, std::span<const std::string_view> last, bool unique) {
  struct Head {
    std::string_view line;
    std::size_t run;
  };
  std::deque<Reader> readers;
  for (const StreamPtr& file : files_) {
    std::ignore = file->Seek(0, Stream::Whence::kStart);
    readers.emplace_back(file);
  }
  std::vector<Head> heap;
  const auto comes_later = [&](const Head& a, const Head& b) {
    const std::weak_ordering order = ordering_.Compare(a.line, b.line);
    return order != 0 ? order > 0 : a.run > b.run;
  };
  const auto next_line = [&](std::size_t run) -> std::optional<std::string_view> {
    constexpr std::size_t kFetchAhead = 16;
    if (run < readers.size()) return readers[run].NextLine(delimiter_);
    if (last.empty()) return std::nullopt;
    if (last.size() > kFetchAhead) __builtin_prefetch(last[kFetchAhead].data());
    return std::exchange(last, last.subspan(1)).front();
  };
  for (std::size_t run = 0; run <= readers.size(); ++run) {
    if (const std::optional<std::string_view> line = next_line(run)) heap.push_back({*line, run});
  }
  std::ranges::make_heap(heap, comes_later);
  for (std::optional<std::string> printed; !heap.empty();) {
    std::ranges::pop_heap(heap, comes_later);
    Head& head = heap.back();
    std::optional<std::string_view> line;
    // While one run has the least lines, each costs one comparison.
    do {
      CheckBudget();
      if (!printed || ordering_.Compare(*printed, head.line) != 0) {
        out.WriteLine(head.line, delimiter_);
        if (unique) printed = head.line;
      }
      line = next_line(head.run);
      head.line = line.value_or("");
    } while (line && (heap.size() == 1 || !comes_later(head, heap.front())));
    line ? static_cast<void>(std::ranges::push_heap(heap, comes_later)) : heap.pop_back();
  }
}

}  // namespace shunt::commands::sort
