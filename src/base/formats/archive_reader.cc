#include <algorithm>
#include <array>
#include <cstdio>

#include "base/formats/archive_library.h"
#include "base/formats/archives.h"

namespace shunt {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kPieceSize = 64 << 10;
constexpr std::size_t kTarBlock = 512;
constexpr std::size_t kBzip2Bytes = std::size_t{4} << 20;

struct Filter {
  Compression compression;
  std::string_view magic;
  int code;
};

constexpr std::array<Filter, 4> kFilters{{
    {Compression::kGzip, "\x1f\x8b", ARCHIVE_FILTER_GZIP},
    {Compression::kBzip2, "BZh", ARCHIVE_FILTER_BZIP2},
    {Compression::kXz, "\xfd\x37zXZ\0"sv, ARCHIVE_FILTER_XZ},
    {Compression::kZstd, "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
}};

std::string TextOf(const char* text) { return text != nullptr ? text : ""; }

FileType TypeOf(archive_entry* entry) {
  switch (SHUNT_ARCHIVE(entry_filetype)(entry)) {
    case AE_IFDIR: return FileType::kDirectory;
    case AE_IFLNK: return FileType::kSymlink;
    case AE_IFCHR: return FileType::kCharDevice;
    case AE_IFBLK: return FileType::kBlockDevice;
    case AE_IFIFO: return FileType::kPipe;
    case AE_IFSOCK: return FileType::kSocket;
    default: return FileType::kRegular;
  }
}

ArchiveMember MemberOf(archive_entry* entry) {
  ArchiveMember member;
  member.name = TextOf(SHUNT_ARCHIVE(entry_pathname)(entry));
  member.info.type = TypeOf(entry);
  member.info.mode = SHUNT_ARCHIVE(entry_perm)(entry) & 07777;
  member.info.size = static_cast<std::uint64_t>(SHUNT_ARCHIVE(entry_size)(entry));
  member.info.modified = {SHUNT_ARCHIVE(entry_mtime)(entry),
                          static_cast<std::int32_t>(SHUNT_ARCHIVE(entry_mtime_nsec)(entry))};
  const char* const original = SHUNT_ARCHIVE(entry_hardlink)(entry);
  member.is_hard_link = original != nullptr;
  member.target = TextOf(member.is_hard_link ? original : SHUNT_ARCHIVE(entry_symlink)(entry));
  member.user_id = SHUNT_ARCHIVE(entry_uid)(entry);
  member.group_id = SHUNT_ARCHIVE(entry_gid)(entry);
  member.user = TextOf(SHUNT_ARCHIVE(entry_uname)(entry));
  member.group = TextOf(SHUNT_ARCHIVE(entry_gname)(entry));
  return member;
}

}  // namespace

std::string_view ArchiveReader::NextInput() {
  CheckBudget();
  if (!sniffed_.empty()) return std::exchange(sniffed_, {});
  const std::string_view piece = in_.Peek().substr(0, kPieceSize);
  in_.Consume(piece.size());
  constexpr std::size_t kHeldForEachByte = 4;
  if (is_zip_ && !has_directory_) charge_.Add(kHeldForEachByte * piece.size());
  return piece;
}

Expected<void> ArchiveReader::Decompress(int filter) {
  if (compression_ == Compression::kXz || compression_ == Compression::kZstd) {
    decoder_ = SHUNT_TRY(compression_ == Compression::kXz ? Decoder::ForXz() : Decoder::ForZstd());
    return {};
  }
  const bool is_bzip2 = compression_ == Compression::kBzip2;
  if (is_bzip2) charge_.Add(kBzip2Bytes);
  const auto support =
      is_bzip2 ? SHUNT_ARCHIVE(read_support_filter_bzip2) : SHUNT_ARCHIVE(read_support_filter_gzip);
  // A library built without a codec warns that it would start a program instead.
  if (support(handle_.get()) != ARCHIVE_OK)
    return Fail(ENOTSUP, "libarchive lacks this compression");
  return Check(SHUNT_ARCHIVE(read_append_filter)(handle_.get(), filter));
}

Expected<void> ArchiveReader::Create() {
  SHUNT_TRY(kLibraries.Check());
  handle_.reset(SHUNT_ARCHIVE(read_new)(), SHUNT_ARCHIVE(read_free));
  if (!handle_) return Fail(ENOMEM);
  SHUNT_ARCHIVE(read_set_callback_data)(handle_.get(), this);
  const auto read = [](archive*, void* data, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(data);
    return Deferring(self.thrown_, [&]() -> la_ssize_t {
      const auto source = [&] { return self.NextInput(); };
      const Expected<std::string_view> piece =
          self.decoder_ != nullptr ? self.decoder_->Read(source) : source();
      if (!piece) {
        self.decoder_error_ = piece.error();
        return ARCHIVE_FATAL;
      }
      *bytes = piece->data();
      return std::ssize(*piece);
    });
  };
  return Check(SHUNT_ARCHIVE(read_set_read_callback)(handle_.get(), read));
}

Expected<void> ArchiveReader::OpenTar() {
  SHUNT_TRY(Create());
  // The library's own guess would peel off layer after layer, beyond the reach of the budget.
  sniffed_ = in_.NextBytes(kTarBlock);
  const bool is_plain = sniffed_.size() == kTarBlock && sniffed_.substr(257).starts_with("ustar");
  for (const Filter& filter : kFilters) {
    if (is_plain || !sniffed_.starts_with(filter.magic)) continue;
    compression_ = filter.compression;
    SHUNT_TRY(Decompress(filter.code));
  }
  SHUNT_TRY(Check(SHUNT_ARCHIVE(read_support_format_tar)(handle_.get())));
  return Check(SHUNT_ARCHIVE(read_open1)(handle_.get()));
}

Expected<void> ArchiveReader::OpenZip(const std::optional<std::string>& password) {
  SHUNT_TRY(Create());
  is_zip_ = true;
  // The library does not know an archive without members.
  is_empty_ = in_.Peek().starts_with("PK\5\6");
  if (is_empty_) return {};
  in_.Release();
  const auto seek = [](archive*, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<ArchiveReader*>(data);
    return Deferring(self.thrown_, [&] {
      using enum Stream::Whence;
      self.in_.Release();
      const Stream::Whence relative = whence == SEEK_END ? kEnd : kCurrent;
      return self.in_.stream()
          .Seek(offset, whence == SEEK_SET ? kStart : relative)
          .value_or(ARCHIVE_FATAL);
    });
  };
  SHUNT_TRY(Check(SHUNT_ARCHIVE(read_set_seek_callback)(handle_.get(), seek)));
  SHUNT_TRY(Check(SHUNT_ARCHIVE(read_support_format_zip_seekable)(handle_.get())));
  if (password)
    SHUNT_TRY(Check(SHUNT_ARCHIVE(read_add_passphrase)(handle_.get(), password->c_str())));
  return Check(SHUNT_ARCHIVE(read_open1)(handle_.get()));
}

Expected<std::optional<ArchiveMember>> ArchiveReader::Next() {
  if (is_empty_) return std::nullopt;
  CheckBudget();
  // Skipping compressed data takes as long as reading it, and only reading checks the budget.
  while (has_unread_data_ && compression_ != Compression::kNone) SHUNT_TRY(Read());
  // A zip member whose name cannot be converted would have none.
  const CharsetScope charset(is_zip_ ? CharsetScope::Charset::kUtf8
                                     : CharsetScope::Charset::kBytes);
  archive_entry* entry = nullptr;
  const int status = SHUNT_ARCHIVE(read_next_header)(handle_.get(), &entry);
  has_directory_ = true;
  // It warns of a name that it cannot convert, and keeps its bytes.
  const bool named = status == ARCHIVE_WARN && SHUNT_ARCHIVE(entry_pathname)(entry) != nullptr;
  SHUNT_TRY(Check(named ? ARCHIVE_OK : status));
  has_unread_data_ = status != ARCHIVE_EOF;
  if (status == ARCHIVE_EOF) {
    // The compression's own checksum comes after the archive's end.
    while (decoder_ != nullptr &&
           !SHUNT_TRY(decoder_->Read([this] { return NextInput(); })).empty()) {
    }
    return std::nullopt;
  }
  ArchiveMember member = MemberOf(entry);
  const std::string format = TextOf(SHUNT_ARCHIVE(format_name)(handle_.get()));
  member.is_deflated = !format.ends_with("(uncompressed)");
  // As in Info-ZIP. The other methods name windows of any size, which the library would take
  // unseen.
  const bool is_bzip2 = format.ends_with("(bzip)");
  is_readable_ = !member.is_deflated || is_bzip2 || format.ends_with("(deflation)");
  if (is_bzip2) charge_.Set(std::max(charge_.bytes(), kBzip2Bytes));
  return member;
}

Expected<std::string_view> ArchiveReader::Read() {
  CheckBudget();
  if (is_zip_ && !is_readable_) return Fail(ENOTSUP, "unsupported compression method");
  buffer_.resize(kPieceSize);
  const la_ssize_t size = SHUNT_ARCHIVE(read_data)(handle_.get(), buffer_.data(), buffer_.size());
  has_unread_data_ = size > 0;
  SHUNT_TRY(Check(size));
  return std::string_view(buffer_.data(), static_cast<std::size_t>(size));
}

std::int64_t ArchiveReader::header_position() const {
  return SHUNT_ARCHIVE(read_header_position)(handle_.get());
}

Expected<void> ArchiveReader::Check(std::int64_t status) const {
  if (thrown_) std::rethrow_exception(thrown_);
  if (status < 0) return std::unexpected(decoder_error_.value_or(LastArchiveError(handle_.get())));
  return {};
}

}  // namespace shunt
