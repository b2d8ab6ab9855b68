// A command's /proc: its own processes, and a few facts about the machine.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "base/io/memory_stream.h"
#include "base/io/reader.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/broker/own_files.h"
#include "vfs/disk/disk_file.h"
#include "vfs/disk/system_files.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::string_view kMounts = "shunt / tmpfs rw 0 0\n";

// Sorted.
const std::vector<DirEntry> kProcessEntries{
    {"cmdline", FileType::kRegular},      {"comm", FileType::kRegular},
    {"cwd", FileType::kSymlink},          {"environ", FileType::kRegular},
    {"exe", FileType::kSymlink},          {"fd", FileType::kDirectory},
    {"io", FileType::kRegular},           {"limits", FileType::kRegular},
    {"maps", FileType::kRegular},         {"mountinfo", FileType::kRegular},
    {"mounts", FileType::kRegular},       {"root", FileType::kSymlink},
    {"smaps_rollup", FileType::kRegular}, {"stat", FileType::kRegular},
    {"statm", FileType::kRegular},        {"status", FileType::kRegular},
    {"task", FileType::kDirectory},
};

Backend& MachineFacts() {
  static const BackendPtr kFacts = [] {
    SystemEntries entries{
        {"/proc/mounts", {SystemEntry::Kind::kText, std::string(kMounts)}},
        {"/proc/sys/kernel/hostname", {SystemEntry::Kind::kText, fmt::format("{}\n", kHostName)}}};
    for (const char* name : {"cpuinfo", "filesystems", "loadavg", "meminfo", "stat", "uptime",
                             "version", "sys/fs/pipe-max-size", "sys/kernel/ngroups_max",
                             "sys/kernel/osrelease", "sys/kernel/pid_max", "sys/kernel/random/uuid",
                             "sys/vm/max_map_count", "sys/vm/overcommit_memory"}) {
      entries.emplace(JoinPath("/proc", name), SystemEntry{SystemEntry::Kind::kPackaged});
    }
    return MakeSystemFiles(entries);
  }();
  return *kFacts;
}

// How far a path leads in the directory of one process or thread.
struct Place {
  pid_t thread;
  const Guest* guest;
  std::string_view entry;  // Empty for the directory itself.
  std::optional<int> fd;
  Reached reached;
  bool is_task = false;  // Below task/, where there is no further one.
};

class ProcFiles final : public Backend {
 public:
  explicit ProcFiles(const OwnFiles::Sources& sources) : from_(sources) {}

  Expected<Reached> Lookup(const Client& /*client*/, std::string_view path) override {
    std::string_view rest = path;
    const std::string_view first = TakeComponent(rest);
    if (first == "self" || first == "thread-self")
      return Reached{first.size(), DescribeMadeUp(FileType::kSymlink)};
    if (const std::optional<Place> place = Locate(path)) return place->reached;
    Reached fact = SHUNT_TRY(MachineFacts().Lookup({}, FactPath(path)));
    fact.length -= std::min(fact.length, kPrefix.size());
    if (fact.is_passage) fact = {fact.length, DescribeMadeUp(FileType::kDirectory)};
    return fact;
  }

  Expected<StreamPtr> Open(const Client& /*client*/, std::string_view path,
                           OpenMode mode) override {
    const std::optional<Place> place = Locate(path);
    if (place && place->fd) return OpenDescriptor(*place, mode);
    if (mode.write || mode.create) return Fail(EACCES);
    if (!place) return MachineFacts().Open({}, FactPath(path), mode);
    return MakeTextSource(SHUNT_TRY(ReadEntry(*place)));
  }

  Expected<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    const std::optional<Place> place = Locate(path);
    // The last of them is task/.
    if (place && place->entry.empty())
      return std::vector(kProcessEntries.begin(), kProcessEntries.end() - (place->is_task ? 1 : 0));
    std::vector<DirEntry> entries;
    const auto add_directories = [&](const std::vector<pid_t>& ids) {
      for (const pid_t id : ids) entries.push_back({std::to_string(id), FileType::kDirectory});
    };
    if (!place) entries = SHUNT_TRY(MachineFacts().List({}, FactPath(path)));
    if (path.empty()) {
      add_directories(from_.guests.Processes());
      entries.push_back({"self", FileType::kSymlink});
    } else if (place && place->entry == "task") {
      add_directories(from_.guests.ThreadsOf(*place->guest));
    } else if (place) {
      for (std::string& name : ListProcDirectory(fmt::format("/proc/{}/fd", place->thread)))
        entries.push_back({std::move(name), FileType::kSymlink});
    }
    std::ranges::sort(entries, {}, &DirEntry::name);
    return entries;
  }

  Expected<std::string> ReadLink(std::string_view path) override {
    const Guest* asker = from_.guests.Find(from_.asker);
    if (asker != nullptr && path == "self") return std::to_string(asker->id);
    if (asker != nullptr && path == "thread-self")
      return fmt::format("{}/task/{}", asker->id, from_.asker);
    const std::optional<Place> place = Locate(path);
    if (!place) return Fail(ENOENT);
    if (place->entry == "root") return "/";
    if (place->entry == "cwd") return place->guest->cwd;
    if (place->entry == "exe") return place->guest->image->executable;
    const std::string target = place->fd ? NameOf(place->thread, *place->fd) : "";
    if (target.empty()) return Fail(EINVAL);
    return target;
  }

  bool serves_devices() const override { return true; }

 private:
  static constexpr std::string_view kPrefix = "proc/";

  static std::string FactPath(std::string_view path) {
    return path.empty() ? "proc" : std::string(kPrefix).append(path);
  }

  static std::optional<int> NumberIn(std::string_view name) {
    const std::optional<int> number = ParseInteger<int>(name);
    return number && std::to_string(*number) == name ? number : std::nullopt;
  }

  std::optional<Place> Locate(std::string_view path) const {
    std::string_view rest = path;
    const pid_t id = NumberIn(TakeComponent(rest)).value_or(0);
    Place place{id, from_.guests.Find(id)};
    if (place.guest == nullptr) return std::nullopt;
    const auto reach = [&](const FileInfo& info) {
      place.reached = {path.size() - rest.size(), info};
    };
    reach(DescribeMadeUp(FileType::kDirectory));
    while (!rest.empty() && place.entry.empty()) {
      const auto entry = std::ranges::find(kProcessEntries, TakeComponent(rest), &DirEntry::name);
      if (entry == kProcessEntries.end() || (place.is_task && entry->name == "task")) break;
      place.entry = entry->name;
      reach(DescribeMadeUp(entry->type));
      const std::optional<int> number = NumberIn(TakeComponent(rest));
      if (number && place.entry == "task" && from_.guests.Find(*number) == place.guest) {
        place.thread = *number;
        place.is_task = true;
        place.entry = {};
        reach(DescribeMadeUp(FileType::kDirectory));
      } else if (number && place.entry == "fd") {
        if (const Expected<FileInfo> info = DescribeDescriptor(place.thread, *number)) {
          place.fd = number;
          reach(*info);
        }
      }
    }
    return place;
  }

  bool IsSystemPath(std::string_view path) const {
    if (!IsAbsolute(path) || NormalizePath("/", path) != path) return false;
    const Expected<Reached> reached = from_.system.backend->Lookup({}, path.substr(1));
    return reached && !reached->is_passage && reached->length + 1 == path.size();
  }

  // Empty for a pipe, a socket or a removed file.
  std::string NameOf(pid_t thread, int fd) const {
    const Expected<struct stat> status = StatDescriptor(thread, fd);
    if (!status) return {};
    if (const OpenFile* file = from_.open_files.Find(HostId::Of(*status)))
      return file->is_removed ? "" : file->path;
    std::array<char, PATH_MAX> target{};
    std::ignore = readlink(DescriptorPath(thread, fd).c_str(), target.data(), target.size() - 1);
    const std::string path = target.data();
    return IsSystemPath(path) || (S_ISCHR(status->st_mode) && path.starts_with("/dev/")) ? path
                                                                                         : "";
  }

  // One with a name is a link to it, so that opening it is admitted. Any other is the file itself.
  Expected<FileInfo> DescribeDescriptor(pid_t thread, int fd) const {
    if (!NameOf(thread, fd).empty()) return DescribeMadeUp(FileType::kSymlink);
    const UniqueFd file(open(DescriptorPath(thread, fd).c_str(), O_PATH | O_CLOEXEC));
    const FileInfo info = SHUNT_TRY(StatAt(file.get()));
    if (info.is_directory()) return Fail(ENOENT);
    return info;
  }

  Expected<StreamPtr> OpenDescriptor(const Place& place, OpenMode mode) const {
    // Held first, since another thread may put something else at that number.
    const UniqueFd held(open(DescriptorPath(place.thread, *place.fd).c_str(), O_PATH | O_CLOEXEC));
    const FileInfo info = SHUNT_TRY(StatAt(held.get()));
    if (info.type != FileType::kPipe) {
      const OpenFile* file = from_.open_files.Find({info.device, info.inode});
      if (file == nullptr || !info.is_regular()) return Fail(ENXIO);
      const bool writes = mode.write || mode.truncate;
      if ((mode.read && !file->is_readable) || (writes && !file->is_writable)) return Fail(EACCES);
    }
    return WrapDescriptor(SHUNT_TRY(
        Reopen(held.get(), AccessFlags(mode) | O_NONBLOCK | (mode.truncate ? O_TRUNC : 0))));
  }

  Expected<std::string> ReadEntry(const Place& place) const {
    constexpr std::size_t kLongestCommandName = 15;
    const Image& image = *place.guest->image;
    const std::string_view name = BaseName(image.path).substr(0, kLongestCommandName);
    if (place.entry == "mounts") return std::string(kMounts);
    if (place.entry == "mountinfo") return "1 1 0:1 / / rw - tmpfs shunt rw\n";
    if (place.entry == "comm") return fmt::format("{}\n", name);
    if (place.entry == "cmdline") return Join(image.words, std::string(1, '\0')) + '\0';

    const std::string path = fmt::format("/proc/{}/{}", place.thread, place.entry);
    std::string text;
    try {
      text = Reader(OpenSystemFile(SHUNT_TRY(OpenWithoutLinks(path, O_RDONLY)))).ReadAll();
    } catch (const StreamError& failure) {
      return std::unexpected(failure.error);
    }
    if (place.entry == "stat" && text.contains(')'))
      return fmt::format("{} ({}{}", place.thread, name, text.substr(text.rfind(')')));
    if (place.entry != "status" && place.entry != "maps") return text;
    std::string edited;
    for (const std::string_view line : Split(text, '\n')) {
      if (line.empty()) continue;
      edited += place.entry == "maps" ? EditMapping(line) : EditStatus(line, name, *place.guest);
      edited += '\n';
    }
    return edited;
  }

  // Where a workspace's file lies on the host is not the program's to know.
  std::string EditMapping(std::string_view line) const {
    const std::size_t start = std::min(line.find('/'), line.size());
    return std::string(IsSystemPath(line.substr(start)) ? line : line.substr(0, start));
  }

  static std::string EditStatus(std::string_view line, std::string_view name, const Guest& guest) {
    const std::string_view key = line.substr(0, line.find(':'));
    if (key == "Name") return fmt::format("Name:\t{}", name);
    if (key == "Umask") return fmt::format("Umask:\t{:04o}", guest.umask);
    if (key == "Uid" || key == "Gid") return fmt::format("{0}:\t{1}\t{1}\t{1}\t{1}", key, kUserId);
    if (key == "Groups") return fmt::format("Groups:\t{}", kUserId);
    return key == "TracerPid" ? "TracerPid:\t0" : std::string(line);
  }

  const OwnFiles::Sources from_;
};

}  // namespace

BackendPtr MakeProcFiles(const OwnFiles::Sources& sources) {
  return std::make_shared<ProcFiles>(sources);
}

}  // namespace shunt::runtime::sandbox
