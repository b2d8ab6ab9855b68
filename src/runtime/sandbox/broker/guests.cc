#include "runtime/sandbox/broker/guests.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/tasks/exhaustion.h"
#include "base/text/path.h"
#include "runtime/sandbox/parent_of.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {

HostId HostId::Of(int fd) {
  struct stat status{};
  fstat(fd, &status);
  return Of(status);
}

void Guests::AddFirst(Guest first) {
  const pid_t id = first.id;
  const std::lock_guard lock(mutex_);
  threads_[id] = std::make_shared<Guest>(std::move(first));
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

bool MovePath(std::string& path, std::string_view from, std::string_view to) {
  if (!IsWithin(path, from)) return false;
  path.replace(0, from.size(), to);
  return true;
}

}  // namespace shunt::runtime::sandbox
