#include "base/formats/file_magic.h"

#include <magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

#include "base/io/unique_fd.h"
#include "base/shared_library.h"

namespace shunt {
namespace {

const SharedLibrary& MagicLibrary() {
  static const SharedLibrary kLibrary("libmagic.so.1");
  return kLibrary;
}

#define SHUNT_MAGIC(function) SHUNT_IMPORT(MagicLibrary(), function)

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
  SHUNT_TRY(MagicLibrary().Check());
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
  if (SHUNT_MAGIC(magic_load)(cookie_, nullptr) != 0) {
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
