#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/result.h"
#include "base/text/text.h"
#include "server/mcp/display.h"
#include "server/mcp/patch.h"

namespace shunt::server::mcp {
namespace {

class Patcher {
 public:
  explicit Patcher(std::string_view file) {
    if (file.starts_with("\uFEFF")) out_ = file.substr(0, 3);
    file.remove_prefix(out_.size());
    ends_line_ = file.empty() || file.ends_with('\n');
    for (; !file.empty(); file.remove_prefix(lines_.back().size())) {
      lines_.push_back(file.substr(0, std::min(file.find('\n'), file.size() - 1) + 1));
      bare_.push_back(Bare(lines_.back()));
    }
  }

  Expected<void> Apply(const Hunk& hunk) {
    CopyUpTo(SHUNT_TRY(Locate(hunk)));
    bool speaks_of_end = false;
    for (const Hunk::Line& line : hunk.lines) {
      speaks_of_end |= line.lacks_newline;
      if (line.sign == ' ') CopyUpTo(next_ + 1);
      if (line.sign == '-') ++next_;
      if (line.sign == '+') out_.append(line.text).append(EndingAt(next_));
    }
    if (speaks_of_end && next_ == lines_.size())
      ends_line_ = std::ranges::none_of(hunk.lines, [](const Hunk::Line& line) {
        return line.lacks_newline && line.sign != '-';
      });
    return {};
  }

  std::string Finish() {
    CopyUpTo(lines_.size());
    if (!ends_line_ && out_.ends_with('\n'))
      out_.resize(out_.size() - (out_.ends_with("\r\n") ? 2 : 1));
    return std::move(out_);
  }

 private:
  // Models drop the blanks at the end of a line.
  static std::string_view Bare(std::string_view line) {
    return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  }

  // That of the line before `index`, or of the nearest one that has an end.
  std::string_view EndingAt(std::size_t index) const {
    if (lines_.empty()) return "\n";
    std::size_t near = std::max<std::size_t>(index, 1) - 1;
    if (near > 0 && !lines_[near].ends_with('\n')) --near;
    return lines_[near].ends_with("\r\n") ? "\r\n" : "\n";
  }

  void CopyUpTo(std::size_t end) {
    for (; next_ < end; ++next_)
      out_.append(lines_[next_]).append(lines_[next_].ends_with('\n') ? "" : EndingAt(next_));
  }

  Expected<std::size_t> Locate(const Hunk& hunk) const {
    auto from = bare_.begin() + static_cast<std::ptrdiff_t>(next_);
    for (const std::string_view anchor : hunk.anchors) {
      // An earlier hunk may have passed it already.
      const auto is_anchor = [&](std::string_view line) {
        return TrimSpace(line).starts_with(anchor);
      };
      const auto found = std::find_if(from, bare_.end(), is_anchor);
      if (found != bare_.end())
        from = found;
      else if (std::none_of(bare_.begin(), from, is_anchor))
        return Fail(EINVAL, "the line after @@ is not in the file");
    }
    std::vector<std::string_view> old;
    for (const Hunk::Line& line : hunk.lines) {
      if (line.sign != '+') old.push_back(Bare(line.text));
    }
    const auto index_of = [&](auto place) {
      return static_cast<std::size_t>(place - bare_.begin());
    };
    if (old.empty())
      return std::clamp(
          hunk.start.value_or(hunk.anchors.empty() ? lines_.size() : index_of(from) + 1), next_,
          lines_.size());

    std::vector<std::size_t> places;
    const std::boyer_moore_horspool_searcher searcher(old.begin(), old.end());
    constexpr std::size_t kMostPlaces = 10'000;
    for (; places.size() < kMostPlaces &&
           (from = std::search(from, bare_.end(), searcher)) != bare_.end();
         ++from)
      places.push_back(index_of(from));
    if (places.empty())
      return Fail(
          EINVAL,
          fmt::format("its context and - lines are not in the file{}. They start with: {}",
                      next_ > 0 ? ", after the hunk before it" : "", Abridge(old.front(), 200)));
    if (hunk.is_at_end) return places.back();
    if (hunk.start)
      return std::ranges::min(places, {}, [&](std::size_t place) {
        return std::max(place, *hunk.start) - std::min(place, *hunk.start);
      });
    if (places.size() > 1 && hunk.anchors.empty())
      return Fail(EINVAL, "it fits in several places. Add context");
    return places.front();
  }

  std::vector<std::string_view> lines_;  // With their ends.
  std::vector<std::string_view> bare_;
  std::size_t next_ = 0;
  std::string out_;
  bool ends_line_;
};

}  // namespace

Expected<std::string> ApplyHunks(std::string_view file, const std::vector<Hunk>& hunks) {
  Patcher patcher(file);
  for (std::size_t i = 0; i < hunks.size(); ++i)
    SHUNT_TRY(Within(fmt::format("hunk {}", i + 1), patcher.Apply(hunks[i])));
  return patcher.Finish();
}

}  // namespace shunt::server::mcp
