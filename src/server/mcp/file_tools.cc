#include "server/mcp/file_tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::unexpected<Error> Refuse(std::string_view path, std::string_view why) {
  return std::unexpected(Error{fmt::format("{}: {}", path, why)});
}

// Removes the first line from `text`, and returns it without its end.
std::string_view TakeLine(std::string_view& text) {
  const std::size_t end = text.find('\n');
  std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  if (end != std::string_view::npos && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// What the numbered lines leave out about the file's form.
std::string DescribeForm(std::string_view bytes) {
  std::string notes;
  if (bytes.starts_with(kByteOrderMark)) notes += "[starts with a byte-order mark]\n";
  if (bytes.contains("\r\n")) notes += "[has CRLF line ends, which edit keeps]\n";
  if (!bytes.ends_with('\n')) notes += "[no newline at the end of the file]\n";
  return notes;
}

}  // namespace

Expected<std::string> ReadText(FileAccess& files, const std::string& path) {
  const Expected<FileStatus> status = files.Stat(path);
  if (!status) return std::unexpected(status.error());
  if (status->kind == FileStatus::Kind::kOther) return Refuse(path, "is not a regular file");
  if (status->size > kLargestFile) return Refuse(path, "is over 64 MiB. Use sed in the shell");
  Expected<std::string> bytes = files.Read(path);
  if (!bytes) return bytes;
  if (bytes->starts_with("\xff\xfe") || bytes->starts_with("\xfe\xff"))
    return Refuse(path, "is UTF-16 or UTF-32. Convert it to UTF-8 first");
  if (bytes->contains('\0')) {
    return Refuse(path, fmt::format("is binary: its {} bytes include NUL. Use od in the shell",
                                    bytes->size()));
  }
  return bytes;
}

Expected<std::string> ReadLines(FileAccess& files, const std::string& path, std::size_t first,
                                std::size_t most) {
  const Expected<std::string> bytes = ReadText(files, path);
  if (!bytes) return bytes;
  std::string_view rest = *bytes;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  if (rest.empty()) return "[the file is empty]\n";
  const std::size_t total = std::ranges::count(rest, '\n') + (rest.ends_with('\n') ? 0 : 1);
  if (first > total)
    return Refuse(path, fmt::format("offset {} is past the last line, {}", first, total));

  std::size_t number = 1;
  for (; number < first; ++number) TakeLine(rest);
  std::string text;
  bool has_escapes = false;
  for (; number <= total && number - first < most; ++number) {
    const std::string_view line = TakeLine(rest);
    const std::string shown = fmt::format("{:6}\t{}\n", number, Abridge(line, kMostShown));
    if (!text.empty() && text.size() + shown.size() > kMostShown) break;
    text += shown;
    has_escapes = has_escapes || TakeCensus(Head(line, kMostShown)).escaped > 0;
  }
  if (number <= total) {
    text += fmt::format("[lines {} to {} of {}; go on with offset {}]\n", first, number - 1, total,
                        number);
  }
  if (has_escapes) text += kEscapeNotice;
  return text + DescribeForm(*bytes);
}

Expected<std::string> WriteFile(FileAccess& files, const std::string& path,
                                std::string_view content) {
  if (path.ends_with('/')) return Refuse(path, "names a directory");
  const std::string parent = path.substr(0, path.rfind('/') + 1);
  Expected<void> done;
  if (!parent.empty()) {
    const Expected<FileStatus> status = files.Stat(parent);
    if (!status && status.error().code == ENOENT) done = files.MakeDirectory(parent);
  }
  if (done) done = files.Write(path, content);
  if (!done) return std::unexpected(done.error());
  return fmt::format("Wrote {} bytes to {}\n", content.size(), Abridge(path));
}

Expected<std::string> EditFile(FileAccess& files, const std::string& path, Edit edit) {
  const Expected<std::string> bytes = ReadText(files, path);
  if (!bytes) return bytes;
  const Expected<Edited> edited = ApplyEdit(*bytes, std::move(edit));
  if (!edited) return Refuse(path, edited.error().message);
  if (const Expected<void> written = files.Write(path, edited->bytes); !written)
    return std::unexpected(written.error());
  return fmt::format("Replaced {} occurrence{} in {}\n", edited->count,
                     edited->count == 1 ? "" : "s", Abridge(path));
}

}  // namespace shunt::server::mcp
