#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/formats/time_zone.h"
#include "base/io/file_info.h"

// The ways in which several tools show a file's status.

namespace shunt::commands {

// The size of transfer that stat recommends for every file.
inline constexpr std::uint64_t kIoBlockSize = 4096;

// As "rwxr-xr-x".
std::string PermissionString(std::uint32_t mode);
// As "drwxr-xr-x".
std::string ModeString(const FileInfo& info);
// As find has it: f, d, l and so on.
char TypeLetter(FileType type);
// As "regular empty file".
std::string_view TypeName(const FileInfo& info);
// What `ls -F` puts after the name.
std::string_view TypeIndicator(const FileInfo& info);

enum class TimeField : std::uint8_t { kAccessed, kChanged, kModified };

FileTime TimeOf(const FileInfo& info, TimeField field);
// For --time.
TimeField ParseTimeField(std::string_view word);
// Whether a listing shows the time of day rather than the year.
bool IsRecent(FileTime time, FileTime now);

inline constexpr std::string_view kFullIsoTime = "%Y-%m-%d %H:%M:%S.%N %z";
inline constexpr std::string_view kLongIsoTime = "%Y-%m-%d %H:%M";
inline constexpr std::string_view kRecentTime = "%b %e %H:%M";
inline constexpr std::string_view kDistantTime = "%b %e  %Y";

// As `date +FORMAT`. A time whose year does not fit is given as a number.
std::string FormatFileTime(const TimeZone& zone, std::string_view format, FileTime time);

}  // namespace shunt::commands
