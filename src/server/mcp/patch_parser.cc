#include <fmt/core.h>

#include <algorithm>

#include "base/result.h"
#include "base/text/text.h"
#include "server/mcp/patch.h"

namespace shunt::server::mcp {
namespace {

using Text = std::string_view;

class PatchParser {
 public:
  explicit PatchParser(Text text)
      : lines_(Split(text.substr(text.starts_with("\uFEFF") ? 3 : 0), '\n')) {
    for (Text& line : lines_) {
      if (line.ends_with('\r')) line.remove_suffix(1);
    }
    while (!lines_.empty() && (lines_.back().empty() || lines_.back() == "```")) lines_.pop_back();
  }

  Expected<std::vector<FilePatch>> Parse() {
    // What comes before the first header is a message.
    while (!AtEnd() && !AtUnifiedHeader() && !line().starts_with("diff --git ") &&
           line() != "*** Begin Patch")
      ++next_;
    if (Take("*** Begin Patch")) {
      while (!AtEnd() && TrimSpace(line()) != "*** End Patch") SHUNT_TRY(ParseSection());
      if (next_ + 1 != lines_.size()) return Fail(EINVAL, "its last line must be *** End Patch");
    } else {
      while (!AtEnd()) SHUNT_TRY(ParseUnifiedFile());
    }
    if (files_.empty()) return Fail(EINVAL, "it has no --- and +++ lines that name a file");
    return std::move(files_);
  }

 private:
  bool AtEnd() const { return next_ == lines_.size(); }
  Text line(std::size_t ahead = 0) const {
    return next_ + ahead < lines_.size() ? lines_[next_ + ahead] : Text();
  }
  bool AtUnifiedHeader() const {
    return line().starts_with("--- ") && line(1).starts_with("+++ ") && line(2).starts_with("@@");
  }

  std::optional<Text> Take(Text start) {
    if (!line().starts_with(start)) return std::nullopt;
    return lines_[next_++].substr(start.size());
  }

  std::unexpected<Error> Refuse(Text problem) const {
    return Fail(EINVAL, fmt::format("line {} {}", next_ + 1, problem));
  }

  // An empty line is context that has lost its space, unless it ends the hunk.
  void ParseLines(Hunk& hunk) {
    std::size_t empty = 0;
    for (; !AtEnd() && !AtUnifiedHeader() &&
           (line().empty() || Text(" -+\\").contains(line().front()));
         ++next_) {
      if (line().empty()) {
        ++empty;
      } else if (line().front() == '\\') {
        if (!hunk.lines.empty()) hunk.lines.back().lacks_newline = true;
      } else {
        const bool is_new_file = files_.back().from.empty();
        hunk.lines.insert(hunk.lines.end(), std::exchange(empty, 0), {is_new_file ? '+' : ' ', ""});
        const bool has_mark = !is_new_file && line().substr(1).starts_with("\uFEFF");
        hunk.lines.push_back({line().front(), line().substr(has_mark ? 4 : 1)});
      }
    }
  }

  Expected<void> ParseSection() {
    FilePatch& file = files_.emplace_back();
    if (const auto path = Take("*** Delete File: ")) {
      file.from = TrimSpace(*path);
    } else if (const auto added = Take("*** Add File: ")) {
      file.to = TrimSpace(*added);
    } else if (const auto changed = Take("*** Update File: ")) {
      file.from = TrimSpace(*changed);
      file.to = TrimSpace(Take("*** Move to: ").value_or(*changed));
    } else {
      return Refuse("should start with *** Add File:, *** Update File: or *** Delete File:");
    }
    while (!AtEnd() && !line().starts_with("*** ")) {
      const std::size_t first = next_;
      Hunk hunk;
      while (const std::optional<Text> anchor = Take("@@")) {
        if (!TrimSpace(*anchor).empty() && !anchor->starts_with(" -"))
          hunk.anchors.push_back(TrimSpace(*anchor));
      }
      ParseLines(hunk);
      hunk.is_at_end = Take("*** End of File").has_value();
      if (next_ == first) return Refuse("should start with a space, -, + or @@");
      if (!hunk.lines.empty()) file.hunks.push_back(std::move(hunk));
    }
    return {};
  }

  // git puts a name in quotes if it has a byte beyond ASCII, and writes those in octal.
  static std::string PathIn(Text header) {
    Text path = TrimSpace(header.substr(0, header.find('\t')));
    if (!path.starts_with('"')) return std::string(path == "/dev/null" ? "" : path);
    std::string plain;
    for (path.remove_prefix(1); !path.empty() && path.front() != '"'; path.remove_prefix(1)) {
      if (path.front() != '\\' || path.size() < 2) {
        plain += path.front();
      } else if (path.size() > 3 && IsDigit(path[1])) {
        plain += static_cast<char>(((path[1] - '0') * 64) + ((path[2] - '0') * 8) + path[3] - '0');
        path.remove_prefix(3);
      } else {
        path.remove_prefix(1);
        const std::size_t control = Text("abtnvfr").find(path.front());
        plain += control != Text::npos ? static_cast<char>('\a' + control) : path.front();
      }
    }
    return plain;
  }

  // Models miscount. But a last hunk that is short, and ends in a change, was likely cut off.
  static bool IsCutOff(Text header, const Hunk& hunk) {
    const auto lacks_lines = [&](char side, char other) {
      const Text range = header.substr(std::min(header.find(side), header.size()));
      const Text numbers = range.substr(0, range.find(' '));
      const auto has = std::ranges::count_if(
          hunk.lines, [&](const Hunk::Line& each) { return each.sign != other; });
      return numbers.contains(',') &&
             ParseInteger<std::ptrdiff_t>(numbers.substr(numbers.find(',') + 1)) > has;
    };
    return (hunk.lines.empty() || hunk.lines.back().sign != ' ') &&
           (lacks_lines('-', '+') || lacks_lines('+', '-'));
  }

  Expected<void> ParseGitHeader(Text names, FilePatch& file) {
    // Unless it is renamed, the two names are the same.
    file.from = file.to =
        PathIn(names.substr(std::min(names.size(), (names.size() / 2) + 1))).erase(0, 2);
    for (; !AtEnd() && !AtUnifiedHeader() && !line().starts_with("diff --git ");) {
      if (const auto from = Take("rename from ")) {
        file.from = PathIn(*from);
      } else if (const auto to = Take("rename to ")) {
        file.to = PathIn(*to);
      } else if (Take("new file mode 100644")) {
        file.from.clear();
      } else if (Take("deleted file mode 100")) {
        file.to.clear();
      } else if (!Take("index ") && !Take("similarity index ") && !(line().empty() && Take(""))) {
        return Refuse(
            "is about a mode, a link, a copy or a binary file. Use git apply in the shell");
      }
    }
    return {};
  }

  Expected<void> ParseUnifiedFile() {
    FilePatch& file = files_.emplace_back();
    const std::optional<Text> names = Take("diff --git ");
    if (names) SHUNT_TRY(ParseGitHeader(*names, file));
    if (!names && !Take("diff ")) Take("Index: ");
    if (!AtUnifiedHeader())
      return names ? Expected<void>() : Refuse("should start with a space, -, + or @@");
    file.from = PathIn(*Take("--- "));
    file.to = PathIn(*Take("+++ "));
    if ((file.from.empty() || file.from.starts_with("a/")) &&
        (file.to.empty() || file.to.starts_with("b/"))) {
      file.from.erase(0, 2);
      file.to.erase(0, 2);
    }
    // Only git's header means a move. Otherwise the first name is that of some old copy.
    if (!names && !file.from.empty() && !file.to.empty()) file.from = file.to;
    while (const std::optional<Text> header = Take("@@")) {
      Hunk& hunk = file.hunks.emplace_back();
      ParseLines(hunk);
      if (AtEnd() && IsCutOff(*header, hunk))
        return Fail(EINVAL,
                    "its last hunk has fewer lines than its @@ line says, so it may be cut off");
      const Text range = header->substr(std::min<std::size_t>(2, header->size()));
      const std::optional<std::size_t> first =
          ParseInteger<std::size_t>(range.substr(0, range.find_first_of(", ")));
      const bool only_adds =
          std::ranges::all_of(hunk.lines, [](const Hunk::Line& each) { return each.sign == '+'; });
      if (first) hunk.start = *first - (only_adds || *first == 0 ? 0 : 1);
    }
    return {};
  }

  std::vector<Text> lines_;
  std::size_t next_ = 0;
  std::vector<FilePatch> files_;
};

}  // namespace

Expected<std::vector<FilePatch>> ParsePatch(Text text) {
  return Within("the patch", PatchParser(text).Parse());
}

}  // namespace shunt::server::mcp
