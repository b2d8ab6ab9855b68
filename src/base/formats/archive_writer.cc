#include <array>

#include "base/formats/archive_library.h"
#include "base/formats/archives.h"
#include "base/text/unicode.h"

namespace shunt {
namespace {

void Describe(const ArchiveMember& member, archive_entry* entry) {
  const FileInfo& info = member.info;
  constexpr std::array kTypes{AE_IFREG, AE_IFDIR, AE_IFLNK, AE_IFCHR,
                              AE_IFBLK, AE_IFIFO, AE_IFSOCK};
  SHUNT_ARCHIVE(entry_copy_pathname)(entry, member.name.c_str());
  SHUNT_ARCHIVE(entry_set_mode)(entry, kTypes[static_cast<std::size_t>(info.type)] | info.mode);
  const bool has_data = info.is_regular() && !member.is_hard_link;
  SHUNT_ARCHIVE(entry_set_size)(entry, has_data ? static_cast<la_int64_t>(info.size) : 0);
  SHUNT_ARCHIVE(entry_set_mtime)(entry, info.modified.seconds, info.modified.nanoseconds);
  SHUNT_ARCHIVE(entry_set_uid)(entry, member.user_id);
  SHUNT_ARCHIVE(entry_set_gid)(entry, member.group_id);
  SHUNT_ARCHIVE(entry_copy_uname)(entry, member.user.c_str());
  SHUNT_ARCHIVE(entry_copy_gname)(entry, member.group.c_str());
  if (member.is_hard_link) {
    SHUNT_ARCHIVE(entry_copy_hardlink)(entry, member.target.c_str());
  } else if (info.is_symlink()) {
    SHUNT_ARCHIVE(entry_copy_symlink)(entry, member.target.c_str());
  }
}

}  // namespace

ArchiveWriter::~ArchiveWriter() {
  // Freeing the handle would complete the archive. This makes its first write fail.
  if (!thrown_) thrown_ = std::make_exception_ptr(Error{.code = ECANCELED});
}

Expected<void> ArchiveWriter::Open(ArchiveFormat format, Compression compression,
                                   const std::string& options) {
  SHUNT_TRY(kLibraries.Check());
  format_ = format;
  // What each encoder takes at its usual level.
  constexpr std::array<std::size_t, 5> kEncoderKibibytes{0, 384, 8 << 10, 96 << 10, 4 << 10};
  charge_.Set(kEncoderKibibytes[static_cast<std::size_t>(compression)] << 10);
  handle_.reset(SHUNT_ARCHIVE(write_new)(), SHUNT_ARCHIVE(write_free));
  if (!handle_) return Fail(ENOMEM);
  constexpr std::array kFormats{"gnutar", "pax", "ustar", "v7tar", "zip"};
  constexpr std::array kFilters{ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2,
                                ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD};
  SHUNT_TRY(Check(SHUNT_ARCHIVE(write_set_format_by_name)(
      handle_.get(), kFormats[static_cast<std::size_t>(format)])));
  // A library built without the codec warns that it would start a program. That fails here.
  SHUNT_TRY(Check(SHUNT_ARCHIVE(write_add_filter)(
      handle_.get(), kFilters[static_cast<std::size_t>(compression)])));
  SHUNT_TRY(Check(SHUNT_ARCHIVE(write_set_options)(handle_.get(), options.c_str())));
  SHUNT_TRY(Check(SHUNT_ARCHIVE(write_set_bytes_per_block)(handle_.get(), 0)));
  const auto write = [](archive*, void* data, const void* bytes, std::size_t size) -> la_ssize_t {
    auto& self = *static_cast<ArchiveWriter*>(data);
    return Deferring(self.thrown_, [&] {
      self.out_.Write({static_cast<const char*>(bytes), size});
      self.bytes_written_ += size;
      return size;
    });
  };
  return Check(SHUNT_ARCHIVE(write_open)(handle_.get(), this, nullptr, write, nullptr));
}

Expected<void> ArchiveWriter::Add(const ArchiveMember& member) {
  using enum CharsetScope::Charset;
  const CharsetScope charset(IsValidUtf8(member.name) ? kUtf8 : kBytes);
  const std::shared_ptr<archive_entry> entry(SHUNT_ARCHIVE(entry_new)(), SHUNT_ARCHIVE(entry_free));
  if (!entry) return Fail(ENOMEM);
  Describe(member, entry.get());
  if (format_ == ArchiveFormat::kZip) {
    constexpr std::size_t kDirectoryEntry = 128;
    charge_.Add(kDirectoryEntry + member.name.size());
    const auto choose = member.is_deflated ? SHUNT_ARCHIVE(write_zip_set_compression_deflate)
                                           : SHUNT_ARCHIVE(write_zip_set_compression_store);
    SHUNT_TRY(Check(choose(handle_.get())));
  }
  // It warns of a name that is not UTF-8, and keeps its bytes.
  const int status = SHUNT_ARCHIVE(write_header)(handle_.get(), entry.get());
  return Check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
}

Expected<void> ArchiveWriter::Write(std::string_view bytes) {
  return Check(SHUNT_ARCHIVE(write_data)(handle_.get(), bytes.data(), bytes.size()));
}

Expected<void> ArchiveWriter::FinishMember() {
  return Check(SHUNT_ARCHIVE(write_finish_entry)(handle_.get()));
}

Expected<void> ArchiveWriter::Close() { return Check(SHUNT_ARCHIVE(write_close)(handle_.get())); }

Expected<void> ArchiveWriter::Check(std::int64_t status) const {
  if (thrown_) std::rethrow_exception(thrown_);
  if (status < 0) return std::unexpected(LastArchiveError(handle_.get()));
  return {};
}

}  // namespace shunt
