#include "commands/diff/patch/header.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/dates/parse.h"
#include "toolkit/escapes.h"

namespace shunt::commands::patch {
namespace {

using State = Side::State;
using Text = std::string_view;

// A name in C's quotes, or else up to any of `ends`.
std::string TakeName(Text& text, Text ends) {
  if (!TakePrefix(text, "\"")) {
    const Text name = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(name.size());
    return std::string(TrimSpace(name));
  }
  Decoded name;
  while (!text.empty() && !TakePrefix(text, "\"")) {
    if (TakePrefix(text, "\\")) {
      DecodeEscape(text, {Dialect::kBash, EscapeRules::Place::kFormat}, name);
    } else {
      name.bytes += text.front();
      text.remove_prefix(1);
    }
  }
  return name.bytes;
}

// diff -N dates an absent file at the epoch, in whatever zone it ran.
bool IsNearEpoch(Text date) {
  constexpr std::int64_t kHour = 3600;
  if (!date.contains("1970") && !date.contains("1969")) return false;
  const std::optional<FileTime> time = ParseDate(date, {}, {});
  return time && time->seconds > -25 * kHour && time->seconds < 26 * kHour;
}

State StateOfBlob(Text hash) {
  constexpr Text kEmptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
  if (hash.find_first_not_of('0') == Text::npos) return State::kAbsent;
  return kEmptyBlob.starts_with(hash) ? State::kEmpty : State::kFilled;
}

class Scanner {
 public:
  Scanner(Source& source, const Args& args) : source_(source), args_(args) {}

  std::optional<Header> Scan() {
    const std::size_t start = source_.next;
    source_.indent = 0;
    source_.strips_cr = false;
    if (!FindHunk() && !has_git_details_) return std::nullopt;
    header_.text = source_.lines.first(source_.next).subspan(start);
    return std::move(header_);
  }

 private:
  bool FindHunk() {
    for (; !source_.at_end(); source_.Take()) {
      Text line = source_.Peek();
      if (source_.next == 0) TakePrefix(line, "\xEF\xBB\xBF");
      const std::size_t indent = TakeIndent(line);
      const bool has_cr = line.ends_with('\r');
      if (has_cr) line.remove_suffix(1);
      if (line.starts_with("diff --git ") && has_git_details_) return true;
      if (StartsHunk(line)) {
        source_.indent = indent;
        source_.strips_cr = !args_.binary && (has_names_ ? names_have_cr_ : has_cr);
        return true;
      }
      if (ReadName(line)) {
        names_have_cr_ = has_cr;
      } else if (!ReadGitLine(line) && !header_.is_git) {
        header_.follows_prose = true;
      }
    }
    return false;
  }

  bool StartsHunk(Text line) {
    if (!has_names_ && args_.operands.empty()) return false;
    Text next = source_.Peek(1);
    TakeIndent(next);
    Format format = Format::kAny;
    if (line.starts_with("@@ -")) format = Format::kUnified;
    if (line.starts_with("********") && next.starts_with("*** ")) format = Format::kContext;
    if (next.find_first_of("<>") == 0 && ParseNormalCommand(line)) format = Format::kNormal;
    if (format == Format::kAny || (args_.format != Format::kAny && args_.format != format)) {
      return false;
    }
    header_.format = format;
    const bool is_unified = format == Format::kUnified;
    Name(header_.sides[0], is_unified ? minus_line_ : star_line_);
    Name(header_.sides[1], is_unified ? plus_line_ : minus_line_);
    if (is_unified) {
      NoteEmpty(0, line.starts_with("@@ -0,") || line.starts_with("@@ -0 "));
      NoteEmpty(1, line.substr(0, line.find('@', 2)).contains(" +0,"));
    } else if (format == Format::kContext) {
      NoteEmpty(0, next.starts_with("*** 0 "));
      std::size_t ahead = 2;
      while (source_.Peek(ahead).find(' ') == 1) ++ahead;
      NoteEmpty(1, source_.Peek(ahead).starts_with("--- 0 "));
    }
    return true;
  }

  void NoteEmpty(std::size_t index, bool is_empty) {
    Side& side = header_.sides[index];
    if (!is_empty) {
      side.state = State::kFilled;
    } else if (side.state == State::kFilled) {
      side.state = IsNearEpoch(side.date) ? State::kAbsent : State::kEmpty;
    }
  }

  void Name(Side& side, Text line) const {
    if (line.empty()) return;
    TakeIndent(line);
    const std::string name = TakeName(line, line.contains('\t') ? "\t" : " ");
    if (name == "/dev/null") {
      side.state = State::kAbsent;
      side.name.clear();
    } else {
      side.name = Strip(name);
      side.date = line;
    }
  }

  std::string Strip(Text name) const {
    for (std::size_t count = 0; count != args_.strip; ++count) {
      const std::size_t slash = name.find('/');
      if (slash == Text::npos) return std::string(args_.strip ? "" : name);
      name.remove_prefix(std::min(name.find_first_not_of('/', slash), name.size()));
    }
    return std::string(name);
  }

  bool ReadName(Text line) {
    if (TakePrefix(line, "--- ")) {
      minus_line_ = line;
    } else if (TakePrefix(line, "+++ ")) {
      plus_line_ = line;
    } else if (TakePrefix(line, "*** ")) {
      star_line_ = line;
    } else if (TakePrefix(line, "Index:")) {
      header_.index_name = Strip(TrimSpace(line));
    } else {
      if (TakePrefix(line, "Prereq:")) header_.prerequisite = TrimSpace(line);
      return false;
    }
    return has_names_ = true;
  }

  bool ReadGitLine(Text line) {
    auto& [before, after] = header_.sides;
    if (TakePrefix(line, "diff --git ")) {
      ReadGitNames(line);
      return true;
    }
    if (!header_.is_git) return false;
    const auto mode = [&] { return ParseInteger<std::uint32_t>(line, 8); };
    if (TakePrefix(line, "index ") && line.contains("..")) {
      before.state = StateOfBlob(TakeName(line, "."));
      TakePrefix(line, "..");
      after.state = StateOfBlob(TakeName(line, " "));
      if (TakePrefix(line, " ")) before.mode = after.mode = mode();
    } else if (TakePrefix(line, "old mode ")) {
      before.mode = mode();
    } else if (TakePrefix(line, "new mode ")) {
      after.mode = mode();
    } else if (TakePrefix(line, "deleted file mode ")) {
      before.mode = mode();
      after.state = State::kAbsent;
    } else if (TakePrefix(line, "new file mode ")) {
      after.mode = mode();
      before.state = State::kAbsent;
    } else if (line.starts_with("rename ") || line.starts_with("copy ")) {
      header_.move = line.starts_with("copy ") ? Header::Move::kCopy : Header::Move::kRename;
    } else if (line == "GIT binary patch" || line.starts_with("Binary files ")) {
      header_.is_binary = true;
    } else {
      return false;
    }
    return has_git_details_ = true;
  }

  void ReadGitNames(Text line) {
    // git does not quote a name for its blanks alone.
    const std::size_t second = line.starts_with('"') ? Text::npos : line.find(" b/");
    Text first = line.substr(0, second);
    header_.sides[0].name = Strip(TakeName(first, second == Text::npos ? " " : ""));
    Text rest = TrimSpace(second == Text::npos ? first : line.substr(second));
    header_.sides[1].name = Strip(TakeName(rest, ""));
    minus_line_ = plus_line_ = star_line_ = {};
    header_.is_git = has_names_ = true;
  }

  Source& source_;
  const Args& args_;
  Header header_;
  Text minus_line_;
  Text plus_line_;
  Text star_line_;
  bool has_names_ = false;
  bool names_have_cr_ = false;
  bool has_git_details_ = false;
};

}  // namespace

std::optional<Header> ReadHeader(Source& source, const Args& args) {
  return Scanner(source, args).Scan();
}

}  // namespace shunt::commands::patch
