#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The variables and functions that the language provides.

namespace shunt::commands::awk {

// These are the first global variables of every program.
enum Special : std::uint8_t {
  kNf,
  // Setting one of these has an effect.
  kFs,
  kFpat,
  kFieldWidths,
  kRs,
  kIgnoreCase,
  kConvFmt,
  kOfmt,
  kOfs,
  // Plain scalars.
  kOrs,
  kSubsep,
  kNr,
  kFnr,
  kFilename,
  kRt,
  kRstart,
  kRlength,
  kErrno,
  kArgc,
  kArgind,
  // Arrays.
  kArgv,
  kEnviron,
  kProcinfo,
  kSpecialCount,
};

inline constexpr std::array<std::string_view, kSpecialCount> kSpecialNames{
    "NF",      "FS",    "FPAT",   "FIELDWIDTHS", "RS",   "IGNORECASE", "CONVFMT", "OFMT",
    "OFS",     "ORS",   "SUBSEP", "NR",          "FNR",  "FILENAME",   "RT",      "RSTART",
    "RLENGTH", "ERRNO", "ARGC",   "ARGIND",      "ARGV", "ENVIRON",    "PROCINFO"};

enum class Builtin : std::uint8_t {
  kAnd,
  kAsort,
  kAsorti,
  kAtan2,
  kClose,
  kCompl,
  kCos,
  kExp,
  kFflush,
  kGensub,
  kGsub,
  kIndex,
  kInt,
  kIsarray,
  kLength,
  kLog,
  kLshift,
  kMatch,
  kMktime,
  kOr,
  kPatsplit,
  kRand,
  kRshift,
  kSin,
  kSplit,
  kSprintf,
  kSqrt,
  kSrand,
  kStrftime,
  kStrtonum,
  kSub,
  kSubstr,
  kSystem,
  kSystime,
  kTolower,
  kToupper,
  kTypeof,
  kXor,
};

struct Signature {
  std::string_view name;
  std::size_t least;
  std::size_t most;
  // A letter for each argument: an array, a regular expression, either an array or a scalar, a
  // number, or a scalar, as are any further ones.
  std::string_view parameters;
  bool changes_variables = false;
};

// In the order of Builtin.
inline constexpr auto kSignatures = std::to_array<Signature>({
    {"and", 2, SIZE_MAX, ""},
    {"asort", 1, 3, "aa", true},
    {"asorti", 1, 3, "aa", true},
    {"atan2", 2, 2, "nn"},
    {"close", 1, 2, "", true},
    {"compl", 1, 1, "n"},
    {"cos", 1, 1, "n"},
    {"exp", 1, 1, "n"},
    {"fflush", 0, 1, ""},
    {"gensub", 3, 4, "r"},
    {"gsub", 2, 3, "r", true},
    {"index", 2, 2, ""},
    {"int", 1, 1, "n"},
    {"isarray", 1, 1, "e"},
    {"length", 0, 1, "e"},
    {"log", 1, 1, "n"},
    {"lshift", 2, 2, "nn"},
    {"match", 2, 3, "sra", true},
    {"mktime", 1, 2, ""},
    {"or", 2, SIZE_MAX, ""},
    {"patsplit", 2, 4, "sara", true},
    {"rand", 0, 0, ""},
    {"rshift", 2, 2, "nn"},
    {"sin", 1, 1, "n"},
    {"split", 2, 4, "sara", true},
    {"sprintf", 1, SIZE_MAX, ""},
    {"sqrt", 1, 1, "n"},
    {"srand", 0, 1, ""},
    {"strftime", 0, 3, ""},
    {"strtonum", 1, 1, ""},
    {"sub", 2, 3, "r", true},
    {"substr", 2, 3, "snn"},
    {"system", 1, 1, ""},
    {"systime", 0, 0, ""},
    {"tolower", 1, 1, ""},
    {"toupper", 1, 1, ""},
    {"typeof", 1, 1, "e"},
    {"xor", 2, SIZE_MAX, ""},
});

inline const Signature& SignatureOf(Builtin builtin) {
  return kSignatures[static_cast<std::size_t>(builtin)];
}

// Where print writes, or getline reads.
enum class Redirect : std::uint8_t { kNone, kFile, kAppend, kPipe, kCoprocess };

}  // namespace shunt::commands::awk
