#include "commands/files/find/format.h"

#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/files/describe.h"
#include "commands/files/directive.h"

namespace shunt::commands::find {
namespace {

constexpr std::string_view kPathLetters = "dfhHlpPyY";
constexpr std::string_view kStatusLetters = "aAbcCDgGikmMnsStTuU";

std::string Time(const TimeZone& zone, FileTime time, char letter) {
  // GNU's find shows ten digits of a second.
  switch (letter) {
    case '\0': return FormatFileTime(zone, "%a %b %e %T.%N0 %Y", time);
    case '@': return FormatFileTime(zone, "%s.%N0", time);
    case '+': return FormatFileTime(zone, "%F+%T.%N0", time);
    case 'S': return FormatFileTime(zone, "%S.%N0", time);
    case 'T':
    case 'X': return FormatFileTime(zone, "%T.%N0", time);
    default: return zone.Format(std::string{'%', letter}, time.seconds);
  }
}

std::string LinkText(Search& search) {
  if (search.walk->type() != FileType::kSymlink) return {};
  return search.ctx.files.ReadLink(search.path()).value_or("");
}

char TargetType(Search& search) {
  const Expected<FileInfo> target = search.ctx.files.Stat(search.path());
  if (target) return TypeLetter(target->type);
  const int code = target.error().code;
  return code == ELOOP ? 'L' : code == ENOENT || code == ENOTDIR ? 'N' : '?';
}

std::string PathField(Search& search, char letter) {
  const std::string& path = search.path();
  const std::size_t slash = WithoutTrailingSlashes(path).rfind('/');
  switch (letter) {
    case 'f': return path == "/" ? path : path.substr(slash + 1);
    case 'h': return slash == std::string::npos ? "." : path.substr(0, slash);
    case 'H': return std::string(search.root);
    case 'l': return LinkText(search);
    case 'P': return std::string(search.walk->relative_path());
    case 'y': return {TypeLetter(search.walk->type())};
    case 'Y': return {TargetType(search)};
    default: return path;
  }
}

std::uint64_t Kibibytes(const FileInfo& info) { return (info.blocks + 1) / 2; }

std::string StatusField(const TimeZone& zone, const FileInfo& info, char letter, char time_letter) {
  switch (letter) {
    case 'a':
    case 'A': return Time(zone, info.accessed, time_letter);
    case 'c':
    case 'C': return Time(zone, info.changed, time_letter);
    case 't':
    case 'T': return Time(zone, info.modified, time_letter);
    case 'b': return std::to_string(info.blocks);
    case 'D': return std::to_string(info.device);
    case 'g':
    case 'u': return std::string(kUserName);
    case 'G':
    case 'U': return std::to_string(kUserId);
    case 'i': return std::to_string(info.inode);
    case 'k': return std::to_string(Kibibytes(info));
    case 'M': return ModeString(info);
    case 'n': return std::to_string(info.links);
    default: return std::to_string(info.size);
  }
}

std::string Escaped(std::string_view name) {
  constexpr std::string_view kSpecial = "\\ \"\b\f\n\r\t";
  constexpr std::string_view kLetters = "\\ \"bfnrt";
  std::string escaped;
  for (const char byte : name) {
    if (const std::size_t index = kSpecial.find(byte); index != std::string_view::npos) {
      escaped += {'\\', kLetters[index]};
    } else if (byte > ' ' && byte <= '~') {
      escaped += byte;
    } else {
      escaped += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

}  // namespace

Format::Format(Context& ctx, std::string_view text) {
  while (!text.empty()) {
    const char byte = text.front();
    text.remove_prefix(1);
    if (byte == '\\') {
      TakeEscape(ctx, text);
    } else if (byte == '%') {
      TakeDirective(ctx, text);
    } else {
      pieces_.back().text += byte;
    }
  }
}

void Format::TakeEscape(Context& ctx, std::string_view& rest) {
  constexpr std::string_view kLetters = "abtnvfr";
  std::string& text = pieces_.back().text;
  const std::string_view octal =
      rest.substr(0, std::min<std::size_t>(rest.find_first_not_of("01234567"), 3));
  if (const std::optional<int> code = ParseInteger<int>(octal, 8)) {
    text += static_cast<char>(*code);
    return rest.remove_prefix(octal.size());
  }
  const std::string_view letter = rest.substr(0, 1);
  rest.remove_prefix(letter.size());
  if (letter == "c") {
    rest = {};
  } else if (letter == "\\" || letter.empty()) {
    text += '\\';
  } else if (kLetters.contains(letter)) {
    text += static_cast<char>('\a' + kLetters.find(letter));
  } else {
    ctx.Warn("warning: unrecognized escape `\\{}'", letter);
    text.append("\\").append(letter);
  }
}

void Format::TakeDirective(Context& ctx, std::string_view& rest) {
  const std::string_view start = rest;
  Piece& piece = pieces_.back();
  piece.conversion = TakeModifiers(rest);
  if (rest.empty()) Die("error: % at end of format string");
  const char letter = rest.front();
  rest.remove_prefix(1);
  if (std::string_view("BFZ{[(").contains(letter)) Die("-printf %{} is not supported", letter);
  const bool needs_time_letter = letter == 'A' || letter == 'C' || letter == 'T';
  if (letter == '%') {
    piece.text += '%';
  } else if ((!kPathLetters.contains(letter) && !kStatusLetters.contains(letter)) ||
             (needs_time_letter && rest.empty())) {
    ctx.Warn("warning: unrecognized format directive `%{}'", letter);
    piece.text.append("%").append(start.substr(0, start.size() - rest.size()));
  } else {
    piece.letter = letter;
    piece.conversion.letter = letter == 'd' ? 'd' : letter == 'm' ? 'o' : letter == 'S' ? 'g' : 's';
    if (needs_time_letter) piece.time_letter = rest.front();
    rest.remove_prefix(needs_time_letter ? 1 : 0);
    pieces_.emplace_back();
  }
}

void Format::Print(Search& search, Output& out) const {
  for (const auto& [text, conversion, letter, time_letter] : pieces_) {
    out.Write(text);
    if (letter == '\0') continue;
    if (letter == 'd') {
      WriteInteger(out, conversion, search.walk->depth());
    } else if (kPathLetters.contains(letter)) {
      WriteString(out, conversion, PathField(search, letter));
    } else if (const FileInfo* info = search.Info(); info == nullptr) {
      continue;
    } else if (letter == 'm') {
      WriteInteger(out, conversion, info->mode);
    } else if (letter == 'S') {
      WriteFloat(out, conversion, info->size == 0 ? 1 : 512.0L * info->blocks / info->size);
    } else {
      WriteString(out, conversion, StatusField(search.zone, *info, letter, time_letter));
    }
  }
}

void PrintLong(Search& search, Output& out) {
  const FileInfo* info = search.Info();
  if (info == nullptr) return;
  const bool recent = IsRecent(info->modified, FileTime::Now());
  out.Print("{:9} {:6} {} {:3} {:8} {:8} {:8} {} {}{}\n", info->inode, Kibibytes(*info),
            ModeString(*info), info->links, kUserName, kUserName, info->size,
            search.zone.Format(recent ? kRecentTime : kDistantTime, info->modified.seconds),
            Escaped(search.path()), info->is_symlink() ? " -> " + Escaped(LinkText(search)) : "");
}

}  // namespace shunt::commands::find
