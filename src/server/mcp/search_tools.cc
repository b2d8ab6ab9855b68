#include "server/mcp/search_tools.h"

#include <fmt/core.h>

#include "base/result.h"
#include "base/text/path.h"
#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

constexpr std::size_t kLongestLine = 500;

// A name must not pass for two results.
std::string ShowPath(std::string_view path) {
  std::string shown = Abridge(path);
  for (std::size_t at = 0; (at = shown.find('\n', at)) != std::string::npos;)
    shown.replace(at, 1, "\\n");
  return shown;
}

template <typename Item, typename Describe>
std::string ShowPage(const Page<Item>& page, const FileQuery& query, std::string_view if_none,
                     Describe describe) {
  std::string text;
  std::size_t shown = 0;
  for (; shown < page.items.size(); ++shown) {
    const std::string line = describe(page.items[shown]) + '\n';
    if (text.size() + line.size() > kMostShown) break;
    text += line;
  }
  if (shown == 0)
    text = query.offset > 0 ? fmt::format("[there is no result {}]\n", query.offset + 1) : if_none;
  if (page.has_more || shown < page.items.size())
    text += fmt::format("[results {} to {}; go on with offset {}]\n", query.offset + 1,
                        query.offset + shown, query.offset + shown + 1);
  if (page.unreadable > 0)
    text += fmt::format("[left out, since they could not be read: {} files or directories]\n",
                        page.unreadable);
  return text;
}

std::string_view NoneFound(const FileQuery& query) {
  return query.ignored ? "[no results]\n"
                       : "[no results; in a repository, what .gitignore names is searched only "
                         "with ignored]\n";
}

// Models put the directory into the glob too.
void MoveDirectoryOut(std::string& glob, std::string& path) {
  if (glob.starts_with("./"))
    glob.erase(0, 1);
  else if (glob.starts_with('/') || glob.starts_with("../")) {
    const std::size_t slash = glob.rfind('/', glob.find_first_of("*?[{\\"));
    path = JoinPath(path, glob.substr(0, std::max<std::size_t>(slash, 1)));
    glob.erase(0, slash);
  }
}

}  // namespace

Expected<std::string> ListDirectory(FileAccess& files, const std::string& path,
                                    const FileQuery& query) {
  Page<DirectoryEntry> page{SHUNT_TRY(files.Scan(path))};
  page.items.erase(page.items.begin(), page.items.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                                query.offset, page.items.size())));
  page.has_more = page.items.size() > query.limit;
  if (page.has_more) page.items.resize(query.limit);
  return ShowPage(page, query, "[the directory is empty]\n", [](const DirectoryEntry& entry) {
    const FileStatus& status = entry.status;
    const std::string detail = status.kind == FileStatus::Kind::kFile
                                   ? fmt::format("\t{} bytes", status.size)
                               : status.kind == FileStatus::Kind::kDirectory ? "/"
                                                                             : "";
    return ShowPath(entry.name) + detail + (entry.is_link ? "\t(a link)" : "");
  });
}

Expected<std::string> FindNames(FileAccess& files, std::string path, FileQuery query) {
  MoveDirectoryOut(query.glob, path);
  return ShowPage(SHUNT_TRY(files.Glob(path, query)), query, NoneFound(query),
                  [](const FoundPath& found) {
                    return ShowPath(found.path) + (found.is_directory ? "/" : "");
                  });
}

Expected<std::string> FindLines(FileAccess& files, std::string path, const TextQuery& text,
                                FileQuery query) {
  MoveDirectoryOut(query.glob, path);
  return ShowPage(SHUNT_TRY(files.Search(path, text, query)), query, NoneFound(query),
                  [&](const FoundText& found) {
                    if (text.first_only) return ShowPath(found.path);
                    return fmt::format("{0}{1}{2}{1}{3}", ShowPath(found.path),
                                       found.is_match ? ':' : '-', found.line,
                                       Abridge(found.text, kLongestLine));
                  });
}

}  // namespace shunt::server::mcp
