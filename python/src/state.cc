#include "state.h"

#include <nanobind/stl/string.h>

namespace shunt::python {
namespace {

using Self = const Owned<Workspace>&;

std::vector<std::string> ToStrings(nb::handle texts) {
  std::vector<std::string> strings;
  for (const nb::handle text : texts) strings.push_back(ToBytes(text));
  return strings;
}

nb::list ToList(const std::vector<std::string>& strings) {
  nb::list texts;
  for (const std::string& bytes : strings) texts.append(ToText(bytes));
  return texts;
}

template <typename Method, typename... Arguments>
auto Call(Self self, Method method, const Arguments&... arguments) {
  const Workspace& workspace = self.Get();
  const WithoutGil released;
  return (workspace.*method)(arguments...);
}

FileStatus ReadStatus(nb::handle fields) {
  const bool is_directory = nb::cast<bool>(fields[0]);
  return {is_directory ? FileStatus::Kind::kDirectory : FileStatus::Kind::kFile,
          nb::cast<std::uint64_t>(fields[1]), 0, nb::cast<double>(fields[2])};
}

std::vector<DirectoryEntry> ReadEntries(nb::handle pairs) {
  std::vector<DirectoryEntry> entries;
  for (const nb::handle pair : pairs) entries.push_back({ToBytes(pair[0]), ReadStatus(pair[1])});
  return entries;
}

class PythonStore final : public FileStore {
 public:
  explicit PythonStore(CallbackId id) : id_(id) {}

  Expected<std::string> Read(std::string_view path) override {
    return Ask("read", path, {}, ToBytes);
  }
  Expected<FileStatus> Stat(std::string_view path) override {
    return Ask("stat", path, {}, ReadStatus);
  }
  Expected<std::vector<std::string>> List(std::string_view path) override {
    return Ask("list", path, {}, ToStrings);
  }
  Expected<std::vector<DirectoryEntry>> Scan(std::string_view path) override {
    return Ask("scandir", path, {}, ReadEntries);
  }
  Expected<std::string> ReadRange(std::string_view path, std::uint64_t offset,
                                  std::size_t size) override {
    return Ask("read_range", path, std::to_string(offset) + ' ' + std::to_string(size), ToBytes);
  }
  Expected<void> Write(std::string_view path, std::string_view bytes) override {
    return Tell("write", path, bytes);
  }
  Expected<void> MakeDirectory(std::string_view path) override { return Tell("mkdir", path, {}); }
  Expected<void> Remove(std::string_view path) override { return Tell("remove", path, {}); }

 private:
  template <typename T>
  Expected<T> Ask(const char* operation, std::string_view path, std::string_view bytes,
                  T (*read)(nb::handle)) const {
    Expected<T> outcome;
    WithPython([&] {
      const nb::object answer =
          Dispatch(id_, nb::make_tuple(operation, ToText(path), AsBytes(bytes)));
      const int code = nb::cast<int>(answer[0]);
      outcome = code == 0 ? Expected<T>(read(answer[1])) : std::unexpected(Error{{}, code});
    });
    return outcome;
  }

  Expected<void> Tell(const char* operation, std::string_view path, std::string_view bytes) const {
    const Expected<bool> done = Ask<bool>(operation, path, bytes, [](nb::handle) { return true; });
    return done ? Expected<void>() : std::unexpected(done.error());
  }

  CallbackId id_;
};

}  // namespace

std::shared_ptr<FileStore> MakeStore(CallbackId id) { return std::make_shared<PythonStore>(id); }

void BindState(nb::class_<Owned<Workspace>>& workspace) {
  using Text = nb::handle;
  workspace
      .def("review",
           [](Self self, Text paths, bool ignored, bool lists_only) {
             return OrRaise(Call(self, &Workspace::Review, ToStrings(paths),
                                 ReviewOptions{ignored, lists_only}))
                 .ToJson();
           })
      .def("diff",
           [](Self self, Text paths, bool ignored) {
             return ToText(
                 OrRaise(Call(self, &Workspace::Diff, ToStrings(paths), ReviewOptions{ignored})));
           })
      .def("apply",
           [](Self self, Text paths, bool ignored, bool merge, bool force, Text review) {
             OrRaise(Call(self, &Workspace::Apply, ToStrings(paths),
                          ApplyOptions{ignored, merge, force, ToBytes(review)}));
           })
      .def("discard",
           [](Self self, Text paths) {
             OrRaise(
                 Call(self, &Workspace::Discard, ToStrings(paths), std::string(), std::string()));
           })
      .def("snapshot",
           [](Self self, Text name) {
             return ToText(OrRaise(Call(self, &Workspace::Snapshot, ToBytes(name))));
           })
      .def("snapshots", [](Self self) { return ToList(Call(self, &Workspace::Snapshots)); })
      .def("restore",
           [](Self self, Text name) {
             OrRaise(Call(self, &Workspace::Restore, ToBytes(name), std::string()));
           })
      .def("drop_snapshot",
           [](Self self, Text name) {
             OrRaise(Call(self, &Workspace::DropSnapshot, ToBytes(name)));
           })
      .def("fork",
           [](Self self, Text snapshot, Text state) {
             return Owned(OrRaise(
                 Call(self, &Workspace::Fork, ForkOptions{ToBytes(snapshot), ToBytes(state)})));
           })
      .def("new_session",
           [](Self self, Text agent_id, Text profile) {
             return Owned(OrRaise(Call(self, &Workspace::NewSession,
                                       SessionOptions{ToBytes(agent_id), ToBytes(profile)})));
           })
      .def("find_session",
           [](Self self, Text id) {
             return Owned(OrRaise(Call(self, &Workspace::FindSession, ToBytes(id))));
           })
      .def("sessions", [](Self self) { return ToList(Call(self, &Workspace::Sessions)); })
      .def("answer",
           [](Self self, Text id, AskAnswer answer, Text by) {
             OrRaise(Call(self, &Workspace::Answer, ToBytes(id), answer, ToBytes(by)));
           })
      .def("close", [](Self self) { Call(self, &Workspace::Close); });
}

}  // namespace shunt::python
