#include "commands/files/describe.h"

#include <array>

#include "toolkit/choice.h"
#include "toolkit/dates/format.h"

namespace shunt::commands {
namespace {

struct TypeWords {
  char letter;
  std::string_view name;
  std::string_view indicator;
};

const TypeWords& WordsFor(FileType type) {
  // In the order of FileType.
  static constexpr std::array<TypeWords, 7> kWords{{
      {'f', "regular file", ""},
      {'d', "directory", "/"},
      {'l', "symbolic link", "@"},
      {'c', "character special file", ""},
      {'b', "block special file", ""},
      {'p', "fifo", "|"},
      {'s', "socket", "="},
  }};
  return kWords[static_cast<std::size_t>(type)];
}

}  // namespace

std::string PermissionString(std::uint32_t mode) {
  std::string text = "rwxrwxrwx";
  for (unsigned i = 0; i < text.size(); ++i) {
    if ((mode & (0400U >> i)) == 0) text[i] = '-';
  }
  for (unsigned i = 0; i < 3; ++i) {
    char& execute = text[(3 * i) + 2];
    if ((mode & (04000U >> i)) != 0) execute = execute == 'x' ? "sst"[i] : "SST"[i];
  }
  return text;
}

std::string ModeString(const FileInfo& info) {
  return (info.is_regular() ? '-' : TypeLetter(info.type)) + PermissionString(info.mode);
}

char TypeLetter(FileType type) { return WordsFor(type).letter; }

std::string_view TypeName(const FileInfo& info) {
  return info.is_regular() && info.size == 0 ? "regular empty file" : WordsFor(info.type).name;
}

std::string_view TypeIndicator(const FileInfo& info) {
  return info.is_regular() && (info.mode & 0111) != 0 ? "*" : WordsFor(info.type).indicator;
}

FileTime TimeOf(const FileInfo& info, TimeField field) {
  if (field == TimeField::kAccessed) return info.accessed;
  return field == TimeField::kChanged ? info.changed : info.modified;
}

TimeField ParseTimeField(std::string_view word) {
  using enum TimeField;
  return Choose<TimeField>("--time", word,
                           {{"atime", kAccessed},
                            {"access", kAccessed},
                            {"use", kAccessed},
                            {"ctime", kChanged},
                            {"status", kChanged},
                            {"mtime", kModified},
                            {"modification", kModified}});
}

bool IsRecent(FileTime time, FileTime now) {
  constexpr std::int64_t kHalfYear = 31556952 / 2;
  return time <= now && time.seconds > now.seconds - kHalfYear;
}

std::string FormatFileTime(const TimeZone& zone, std::string_view format, FileTime time) {
  return FormatDate(format, time, zone).value_or(std::to_string(time.seconds));
}

}  // namespace shunt::commands
