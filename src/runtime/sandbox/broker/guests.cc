#include "runtime/sandbox/broker/guests.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <csignal>

#include "base/processes/proc_file.h"
#include "base/tasks/exhaustion.h"
#include "base/text/path.h"
#include "runtime/sandbox/parent_of.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

// False if the process is gone.
bool ReadUsage(ProcessInfo& process) {
  const ProcFile file(fmt::format("/proc/{}/stat", process.pid));
  const std::vector<std::string_view> fields =
      Split(file.text().substr(file.text().rfind(')') + 1), ' ');
  // By their numbers in proc(5), where the name is the second.
  enum Field : std::uint8_t {
    kState = 3,
    kParent,
    kUser = 14,
    kSystem,
    kStart = 22,
    kMapped,
    kResident
  };
  if (fields.size() < kResident) return false;
  const auto number = [&](Field field) { return ParseInteger(fields[field - 2]).value_or(0); };
  const auto seconds = [&](Field field) {
    return std::chrono::duration<double>(static_cast<double>(number(field))) / sysconf(_SC_CLK_TCK);
  };
  timespec up{};
  clock_gettime(CLOCK_BOOTTIME, &up);
  // A tracer's stop is none to the program.
  process.state = fields[kState - 2] == "t" ? 'R' : fields[kState - 2].front();
  process.parent_pid = static_cast<int>(number(kParent));
  process.age =
      std::chrono::seconds(up.tv_sec) + std::chrono::nanoseconds(up.tv_nsec) - seconds(kStart);
  process.processor_time = seconds(kUser) + seconds(kSystem);
  process.mapped_bytes = number(kMapped);
  process.resident_bytes = number(kResident) * sysconf(_SC_PAGESIZE);
  return true;
}

}  // namespace

HostId HostId::Of(int fd) {
  struct stat status{};
  fstat(fd, &status);
  return Of(status);
}

void Guests::AddFirst(Guest first) {
  const pid_t id = first.id;
  const std::lock_guard lock(mutex_);
  threads_[id] = std::make_shared<Guest>(std::move(first));
  first_ = id;
}

void Guests::AddChild(pid_t parent, pid_t child, bool is_thread) {
  const auto found = threads_.find(parent);
  if (found == threads_.end()) return;
  std::shared_ptr<Guest> guest = found->second;
  if (!is_thread)
    guest = std::make_shared<Guest>(Guest{child, guest->cwd, guest->umask, guest->image});
  const std::lock_guard lock(mutex_);
  threads_[child] = std::move(guest);
}

void Guests::Remove(pid_t thread) {
  const std::lock_guard lock(mutex_);
  threads_.erase(thread);
  memories_.erase(thread);
  expected_.erase(thread);
}

void Guests::SetImage(Guest& guest, Image image) {
  const std::lock_guard lock(mutex_);
  guest.image = std::make_shared<const Image>(std::move(image));
}

std::vector<ProcessInfo> Guests::Describe() const {
  const std::lock_guard lock(mutex_);
  std::vector<ProcessInfo> processes;
  if (!threads_.contains(first_)) return processes;
  for (const pid_t id : Processes()) {
    const Image& image = *Find(id)->image;
    ProcessInfo process{.pid = id, .name = std::string(BaseName(image.path)), .words = image.words};
    if (ReadUsage(process) || id == first_)
      processes.insert(id == first_ ? processes.begin() : processes.end(), std::move(process));
  }
  return processes;
}

bool Guests::Signal(int pid, int number) const {
  const std::lock_guard lock(mutex_);
  return threads_.contains(pid) && kill(pid, number) == 0;
}

Guest* Guests::Find(pid_t thread) const {
  const auto found = threads_.find(thread);
  return found != threads_.end() ? found->second.get() : nullptr;
}

bool Guests::Includes(pid_t thread) const {
  return threads_.contains(thread) || (thread > 0 && threads_.contains(ParentOf(thread)));
}

std::vector<pid_t> Guests::Processes() const {
  std::vector<pid_t> processes;
  for (const auto& [id, guest] : threads_) {
    if (id == guest->id) processes.push_back(id);
  }
  return processes;
}

std::vector<pid_t> Guests::Threads() const {
  std::vector<pid_t> threads;
  for (const auto& [id, guest] : threads_) threads.push_back(id);
  return threads;
}

std::vector<pid_t> Guests::ThreadsOf(const Guest& guest) const {
  std::vector<pid_t> threads;
  for (const auto& [id, owner] : threads_) {
    if (owner.get() == &guest) threads.push_back(id);
  }
  return threads;
}

Expected<Memory> Guests::MemoryOf(pid_t thread) {
  constexpr std::size_t kMostKept = 16;
  const pid_t process = Find(thread)->id;
  if (const auto kept = memories_.find(process); kept != memories_.end())
    return Memory(kept->second.get());
  if (memories_.size() >= kMostKept) memories_.clear();
  UniqueFd file(open(fmt::format("/proc/{}/mem", thread).c_str(), O_RDWR | O_CLOEXEC));
  if (!file) {
    StopIfOutOfDescriptors(errno);
    return Fail(errno);
  }
  return Memory((memories_[process] = std::move(file)).get());
}

std::optional<Image> Guests::TakeExpectedImage(pid_t thread) {
  auto taken = expected_.extract(thread);
  return taken.empty() ? std::nullopt : std::optional(std::move(taken.mapped()));
}

void Guests::Renamed(std::string_view from, std::string_view to) {
  for (const auto& [id, guest] : threads_) {
    if (id == guest->id) MovePath(guest->cwd, from, to);
  }
}

std::set<HostId> Guests::ListHeldFiles() const {
  std::set<HostId> held;
  std::set<const Guest*> seen;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, guest] : threads_) {
    if (seen.contains(guest.get())) continue;
    const std::string directory = fmt::format("/proc/{}/fd", id);
    // A first thread that has ended shows none, though the others go on.
    for (const std::string& name : ListProcDirectory(directory)) {
      seen.insert(guest.get());
      struct stat status{};
      if (stat(JoinPath(directory, name).c_str(), &status) == 0) held.insert(HostId::Of(status));
    }
  }
  return held;
}

std::string DescriptorPath(pid_t thread, int fd) {
  return fmt::format("/proc/{}/fd/{}", thread, fd);
}

Expected<struct stat> StatDescriptor(pid_t thread, int fd) {
  struct stat status{};
  if (fd < 0 || stat(DescriptorPath(thread, fd).c_str(), &status) != 0) return Fail(EBADF);
  return status;
}

std::vector<std::string> ListProcDirectory(const std::string& path) {
  std::vector<std::string> names;
  const UniqueFd directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) StopIfOutOfDescriptors(errno);
  for (DirEntry& entry : ListDirectory(directory).value_or(std::vector<DirEntry>()))
    names.push_back(std::move(entry.name));
  return names;
}

}  // namespace shunt::runtime::sandbox
