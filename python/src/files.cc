#include "files.h"

namespace shunt::python {
namespace {

template <typename Step>
auto OnFiles(Step step) {
  return OrRaise(Released(step), RaiseAs::kOsError);
}

nb::tuple ToTuple(const FileStatus& status) {
  const char* other = status.kind == FileStatus::Kind::kDirectory ? "directory" : "other";
  return nb::make_tuple(status.kind == FileStatus::Kind::kFile ? "file" : other, status.size,
                        status.mode, status.modified);
}

nb::object ToItem(const std::string& name) { return ToText(name); }
nb::object ToItem(const DirectoryEntry& entry) {
  return nb::make_tuple(ToText(entry.name), ToTuple(entry.status), entry.is_link);
}
nb::object ToItem(const FoundPath& found) {
  return nb::make_tuple(ToText(found.path), found.is_directory);
}
nb::object ToItem(const FoundText& found) {
  return nb::make_tuple(ToText(found.path), found.line, AsBytes(found.text), found.is_match);
}

template <typename Item>
nb::list ToList(const std::vector<Item>& items) {
  nb::list list;
  for (const Item& item : items) list.append(ToItem(item));
  return list;
}

template <typename Item>
nb::tuple ToTuple(const Page<Item>& page) {
  return nb::make_tuple(ToList(page.items), page.has_more, page.unreadable);
}

FileQuery ReadFileQuery(nb::handle given) {
  return {ToBytes(given[0]), nb::cast<bool>(given[1]), nb::cast<std::size_t>(given[2]),
          nb::cast<std::size_t>(given[3])};
}

}  // namespace

nb::object CallFiles(FileAccess& files, nb::handle operation, nb::handle path, nb::handle data) {
  const std::string name = ToBytes(operation);
  const std::string where = ToBytes(path);
  if (name == "read") return AsBytes(OnFiles([&] { return files.Read(where); }));
  if (name == "stat") return ToTuple(OnFiles([&] { return files.Stat(where); }));
  if (name == "list") return ToList(OnFiles([&] { return files.List(where); }));
  if (name == "scan") return ToList(OnFiles([&] { return files.Scan(where); }));
  if (name == "realpath") return ToText(OnFiles([&] { return files.RealPath(where); }));
  if (name == "glob")
    return ToTuple(OnFiles([&, query = ReadFileQuery(data)] { return files.Glob(where, query); }));
  if (name == "search") {
    const TextQuery text{ToBytes(data[4]), nb::cast<bool>(data[5]), nb::cast<bool>(data[6])};
    return ToTuple(
        OnFiles([&, query = ReadFileQuery(data)] { return files.Search(where, text, query); }));
  }
  const std::string bytes = ToBytes(data);
  OnFiles([&]() -> Expected<void> {
    if (name == "write") return files.Write(where, bytes);
    if (name == "mkdir") return files.MakeDirectory(where);
    if (name == "remove") return files.Remove(where);
    if (name == "remove_tree") return files.RemoveTree(where);
    if (name == "rename") return files.Rename(where, bytes);
    return std::unexpected(Error{"unknown file operation " + name});
  });
  return nb::none();
}

}  // namespace shunt::python
