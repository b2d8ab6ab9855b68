#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shunt::commands {

// The C library loads a module into our process for each encoding. Its rarely used ones have had
// buffer overflows, so only these are offered.
inline constexpr std::string_view kEncodings =
    "ANSI_X3.4-1968 ASCII BIG5 CP437 CP737 CP775 CP850 CP852 CP855 CP857 CP858 CP862 CP866 CP874 "
    "CP932 CP936 CP949 CP950 CP1250 CP1251 CP1252 CP1253 CP1254 CP1255 CP1256 CP1257 CP1258 "
    "EBCDIC-US EUC-CN EUC-JP EUC-KR GB2312 GB18030 GBK IBM037 IBM437 IBM500 IBM850 IBM866 IBM1047 "
    "ISO-2022-JP ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 "
    "ISO-8859-8 ISO-8859-9 ISO-8859-10 ISO-8859-11 ISO-8859-13 ISO-8859-14 ISO-8859-15 ISO-8859-16 "
    "KOI8-R KOI8-U LATIN1 LATIN2 LATIN5 LATIN-9 MAC MACINTOSH SHIFT_JIS SJIS TIS-620 UCS-2 UCS-2BE "
    "UCS-2LE UCS-4 UCS-4BE UCS-4LE UNICODE US-ASCII UTF-7 UTF-8 UTF-16 UTF-16BE UTF-16LE UTF-32 "
    "UTF-32BE UTF-32LE WINDOWS-31J WINDOWS-874 WINDOWS-1250 WINDOWS-1251 WINDOWS-1252 WINDOWS-1253 "
    "WINDOWS-1254 WINDOWS-1255 WINDOWS-1256 WINDOWS-1257 WINDOWS-1258";

// The listed spelling of an encoding.
std::optional<std::string> FindEncoding(std::string_view name);

// From a listed encoding, with U+FFFD for each byte that it does not allow.
std::string ToUtf8(std::string bytes, const std::string& encoding);

}  // namespace shunt::commands
