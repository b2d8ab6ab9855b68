#include "base/formats/file_magic.h"

#include <fcntl.h>
#include <magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

#include "base/io/unique_fd.h"
#include "base/processes/worker_path.h"
#include "base/shared_library.h"

namespace shunt {
namespace {

#define SHUNT_MAGIC(function) SHUNT_IMPORT(kLibraries, function)

// Once for the process. The library itself would take a colon in the path for a separator.
Expected<std::pair<void*, std::size_t>> MapDatabase() {
  static std::mutex mutex;
  static std::pair<void*, std::size_t> mapped;
  const std::lock_guard lock(mutex);
  if (mapped.first != nullptr) return mapped;
  const UniqueFd file(open(SHUNT_TRY(FindBundledFile("magic.mgc")).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return Fail(errno);
  const std::size_t size = lseek(file.get(), 0, SEEK_END);
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return Fail(errno);
  return mapped = {start, size};
}

// Some formats are read from their end or by seeking, which the library does only in a file.
Expected<UniqueFd> AsFile(std::string_view bytes) {
  UniqueFd file(memfd_create("file", MFD_CLOEXEC));
  if (!file || pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    return Fail(errno);
  }
  return file;
}

}  // namespace

FileMagic::~FileMagic() {
  if (cookie_ != nullptr) SHUNT_MAGIC(magic_close)(cookie_);
}

Expected<void> FileMagic::Open() {
  SHUNT_TRY(kLibraries.Check());
  auto [database, size] = SHUNT_TRY(MapDatabase());
  // Looking into compressed data would start programs on the host.
  cookie_ = SHUNT_MAGIC(magic_open)(
      MAGIC_NO_CHECK_COMPRESS | (options_.mime_type ? MAGIC_MIME_TYPE : 0) |
      (options_.mime_encoding ? MAGIC_MIME_ENCODING : 0) |
      (options_.extension ? MAGIC_EXTENSION : 0) | (options_.keep_going ? MAGIC_CONTINUE : 0) |
      (options_.raw ? MAGIC_RAW : 0));
  if (cookie_ == nullptr) return Fail(errno);
  // Loading goes through the library's static variables.
  static std::mutex loading;
  const std::lock_guard lock(loading);
  if (SHUNT_MAGIC(magic_load_buffers)(cookie_, &database, &size, 1) != 0) {
    return Fail(ENOENT, "Cannot load the database of libmagic");
  }
  return {};
}

Expected<std::string> FileMagic::Describe(std::string_view start) {
  if (cookie_ == nullptr) SHUNT_TRY(Open());
  const char* text = start.size() < kMostBytes
                         ? SHUNT_MAGIC(magic_descriptor)(cookie_, SHUNT_TRY(AsFile(start)).get())
                         : SHUNT_MAGIC(magic_buffer)(cookie_, start.data(), start.size());
  if (text != nullptr) return text;
  const char* reason = SHUNT_MAGIC(magic_error)(cookie_);
  return Fail(EIO, reason != nullptr ? reason : "");
}

}  // namespace shunt
