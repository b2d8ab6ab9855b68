#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/formats/decoder.h"
#include "base/io/file_info.h"
#include "base/io/output.h"
#include "base/io/reader.h"
#include "base/tasks/budget.h"

// tar and zip archives on streams, through libarchive. The library is loaded on first use, touches
// no file and starts no program. What a stream throws passes through these classes.

struct archive;

namespace shunt {

enum class ArchiveFormat : std::uint8_t { kGnuTar, kPax, kUstar, kV7, kZip };
enum class Compression : std::uint8_t { kNone, kGzip, kBzip2, kXz, kZstd };

struct ArchiveMember {
  std::string name;
  FileInfo info;       // Its type, mode, size and time of modification.
  std::string target;  // Of a link of either kind.
  bool is_hard_link = false;
  bool is_deflated = false;  // In a zip archive.
  std::int64_t user_id = kUserId;
  std::int64_t group_id = kUserId;
  std::string user{kUserName};
  std::string group{kUserName};
};

// Its stream must outlive it. One task uses it at a time.
class ArchiveReader {
 public:
  explicit ArchiveReader(StreamPtr stream) : in_(std::move(stream)) {}

  // Takes any kind of tar, in any compression. The library does not verify gzip's checksum.
  Expected<void> OpenTar();
  // The stream must be able to seek.
  Expected<void> OpenZip(const std::optional<std::string>& password);

  // Nothing at the end.
  Expected<std::optional<ArchiveMember>> Next();
  // More of the member's contents, or none at their end.
  Expected<std::string_view> Read();

  Compression compression() const { return compression_; }
  // Where the last header, or the mark of the end, starts.
  std::int64_t header_position() const;

 private:
  Expected<void> Create();
  Expected<void> Decompress(int filter);
  std::string_view NextInput();
  Expected<void> Check(std::int64_t status) const;

  Reader in_;
  std::string_view sniffed_;  // Read from the stream, but not yet by the library.
  Compression compression_ = Compression::kNone;
  bool is_zip_ = false;
  bool is_empty_ = false;
  bool has_unread_data_ = false;
  bool is_readable_ = true;     // The compression of a zip archive's member.
  bool has_directory_ = false;  // Of a zip archive, which the library reads whole.
  std::string buffer_;
  std::unique_ptr<Decoder> decoder_;
  std::optional<Error> decoder_error_;
  MemoryCharge charge_;  // For what the library holds.
  std::exception_ptr thrown_;
  std::shared_ptr<archive> handle_;
};

// Its stream must outlive it. One task uses it at a time.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(Output& out) : out_(out) {}
  // Writes nothing more, if Close() was not reached.
  ~ArchiveWriter();
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;

  // `options` are as for archive_write_set_options(3).
  Expected<void> Open(ArchiveFormat format, Compression compression,
                      const std::string& options = {});
  // Write() then takes exactly the member's size, if it is a regular file and no hard link.
  Expected<void> Add(const ArchiveMember& member);
  Expected<void> Write(std::string_view bytes);
  Expected<void> FinishMember();
  Expected<void> Close();

  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  Expected<void> Check(std::int64_t status) const;

  Output& out_;
  ArchiveFormat format_ = ArchiveFormat::kGnuTar;
  std::uint64_t bytes_written_ = 0;
  MemoryCharge charge_;  // For what the library holds.
  std::exception_ptr thrown_;
  std::shared_ptr<archive> handle_;
};

}  // namespace shunt
