#include <fcntl.h>
#include <sys/stat.h>

#include "runtime/fuse/operations.h"

namespace shunt::runtime::fuse {
namespace {

// Each may hold a descriptor of the host's process.
constexpr std::size_t kMostOpenFiles = 4096;

OpenMode ModeOf(std::uint32_t flags) {
  const std::uint32_t access = flags & O_ACCMODE;
  // A file that can be read can be mapped, and its pages come back with their offsets.
  return {.read = access != O_WRONLY,
          .write = access != O_RDONLY,
          .truncate = (flags & O_TRUNC) != 0,
          .append = access == O_WRONLY && (flags & O_APPEND) != 0};
}

}  // namespace

Expected<StreamPtr> Operations::OpenStream(const std::string& path, OpenMode mode) const {
  if (open_files_.size() >= kMostOpenFiles) return Fail(ENFILE);
  StreamPtr stream = SHUNT_TRY(files_.Open(path, mode));
  // The workspace has just put something else there, such as a link to a pipe, which would block.
  if (!stream->Info().is_regular()) return Fail(ESTALE);
  return stream;
}

std::string Operations::Keep(OpenFile file) {
  open_files_.emplace(++last_handle_, std::move(file));
  return BytesOf(fuse_open_out{.fh = last_handle_});
}

Expected<OpenFile*> Operations::FindFile(std::uint64_t handle) {
  const auto found = open_files_.find(handle);
  if (found == open_files_.end()) return Fail(EBADF);
  return &found->second;
}

Answer Operations::Open(Request& request) {
  const OpenMode mode = ModeOf(request.Take<fuse_open_in>().flags);
  StreamPtr stream = SHUNT_TRY(OpenStream(SHUNT_TRY(nodes_.Path(request.node())), mode));
  return Keep({request.node(), std::move(stream), mode.truncate});
}

Answer Operations::Create(Request& request) {
  const auto wanted = request.Take<fuse_create_in>();
  const std::string path = SHUNT_TRY(TakePath(request.node(), request));
  OpenMode mode = ModeOf(wanted.flags);
  mode.create = true;
  mode.exclusive = (wanted.flags & O_EXCL) != 0;
  mode.permissions = wanted.mode & ALLPERMS;
  StreamPtr stream = SHUNT_TRY(OpenStream(path, mode));
  const fuse_entry_out entry = Remember(path, stream->Info());
  return BytesOf(entry) + Keep({entry.nodeid, std::move(stream), true});
}

Answer Operations::Read(Request& request) {
  const auto range = request.Take<fuse_read_in>();
  return SHUNT_TRY(FindFile(range.fh))->Read(range.offset, range.size);
}

Answer Operations::Write(Request& request) {
  const auto range = request.Take<fuse_write_in>();
  // The kernel's idea of the end is stale if the workspace has written since.
  const bool appends = (range.flags & O_APPEND) != 0;
  OpenFile* const file = SHUNT_TRY(FindFile(range.fh));
  SHUNT_TRY(file->Write(appends ? std::nullopt : std::optional(range.offset),
                        request.rest().substr(0, range.size)));
  return BytesOf(fuse_write_out{.size = range.size});
}

Answer Operations::Commit(std::uint64_t handle) {
  OpenFile* const file = SHUNT_TRY(FindFile(handle));
  SHUNT_TRY(file->Commit());
  return {};
}

// Only what was written through a mapping is left to commit, and the program cannot be told.
Answer Operations::Release(Request& request) {
  const std::uint64_t handle = request.Take<fuse_release_in>().fh;
  if (const Answer committed = Commit(handle); !committed) lost_write_ = committed.error();
  open_files_.erase(handle);
  return {};
}

void Operations::Finish() {
  for (auto& [handle, file] : open_files_) {
    if (const Expected<void> committed = file.Commit(); !committed) lost_write_ = committed.error();
  }
  if (lost_write_) ThrowWriteError(*lost_write_);
}

Answer Operations::OpenDirectory(NodeId node) {
  Listing listing;
  listing.Reset(SHUNT_TRY(files_.List(SHUNT_TRY(nodes_.Path(node)))));
  listings_.emplace(++last_handle_, std::move(listing));
  return BytesOf(fuse_open_out{.fh = last_handle_});
}

Answer Operations::ReadDirectory(Request& request) {
  const auto range = request.Take<fuse_read_in>();
  const auto found = listings_.find(range.fh);
  if (found == listings_.end()) return Fail(EBADF);
  Listing& listing = found->second;
  const bool is_rewound = std::exchange(listing.was_read, true) && range.offset == 0;
  if (is_rewound) listing.Reset(SHUNT_TRY(files_.List(SHUNT_TRY(nodes_.Path(request.node())))));
  return listing.Encode(range.offset, range.size);
}

}  // namespace shunt::runtime::fuse
