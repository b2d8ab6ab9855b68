#include "commands/process/ps_fields.h"

#include <unistd.h>

#include <cmath>

#include "commands/process/listing.h"

namespace shunt::commands {
namespace {

using Info = const ProcessInfo&;
using Zone = const TimeZone&;
using enum PsField::Side;

template <auto kMember>
double Number(Info process) {
  return process.*kMember;
}
template <auto kMember>
double Kilobytes(Info process) {
  return static_cast<double>(process.*kMember >> 10);
}
double User(Info /*process*/) { return kUserId; }
double Age(Info process) { return std::max(process.age.count(), 0.0); }
double Start(Info process) {
  return static_cast<double>(FileTime::Now().seconds) - std::floor(Age(process));
}
double Time(Info process) { return process.processor_time.count(); }
double Load(Info process) { return 100 * Time(process) / std::max(Age(process), 0.01); }
double Memory(Info process) {
  return 100 * static_cast<double>(process.resident_bytes) /
         static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

template <auto kNumber>
std::string Tenths(Info process, Zone /*zone*/) {
  return fmt::format("{:.1f}", kNumber(process));
}

std::string Span(double seconds, bool always_hours) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return (whole >= 86400 ? fmt::format("{}-", whole / 86400) : "") +
         (whole >= 3600 || always_hours ? fmt::format("{:02}:", whole / 3600 % 24) : "") +
         fmt::format("{:02}:{:02}", whole / 60 % 60, whole % 60);
}

std::string Started(Info process, Zone zone, std::string_view today, std::string_view earlier) {
  return zone.Format(Age(process) < 86400 ? today : earlier,
                     static_cast<std::int64_t>(Start(process)));
}

std::string State(Info process, Zone /*zone*/) {
  return std::string(1, process.state) + (process.niceness > 0 ? "N" : "") +
         (process.pid == process.group ? "s" : "");
}

std::string Line(Info process, Zone /*zone*/) { return CommandLineOf(process); }
std::string Name(Info process, Zone /*zone*/) { return ShortName(process.name); }
std::string UserName(Info /*process*/, Zone /*zone*/) { return std::string(kUserName); }
std::string Terminal(Info /*process*/, Zone /*zone*/) { return "?"; }

constexpr PsField kFields[] = {
    {"pid", "PID", 7, kRight, Number<&ProcessInfo::pid>},
    {"ppid", "PPID", 7, kRight, Number<&ProcessInfo::parent_pid>},
    {"pgid pgrp", "PGID", 7, kRight, Number<&ProcessInfo::group>},
    {"sid sess session", "SID", 7, kRight, Number<&ProcessInfo::group>},
    {"uid euid", "UID", 5, kRight, User},
    {"gid egid", "GID", 5, kRight, User},
    {"user euser uname", "USER", 8, kLeft, nullptr, UserName},
    {"group egroup", "GROUP", 8, kLeft, nullptr, UserName},
    {"args command", "COMMAND", 27, kLeft, nullptr, Line},
    {"cmd", "CMD", 27, kLeft, nullptr, Line},
    {"comm ucomm", "COMMAND", 15, kLeft, nullptr, Name},
    {"ucmd", "CMD", 15, kLeft, nullptr, Name},
    {"tty tt", "TT", 8, kLeft, nullptr, Terminal},
    {"tname", "TTY", 8, kLeft, nullptr, Terminal},
    {"stat", "STAT", 4, kLeft, nullptr, State},
    {"state s", "S", 1, kLeft, nullptr,
     [](Info process, Zone) { return std::string(1, process.state); }},
    {"ni nice", "NI", 3, kRight, Number<&ProcessInfo::niceness>},
    {"pcpu %cpu", "%CPU", 4, kRight, Load, Tenths<Load>},
    {"c", "C", 2, kRight, Load},
    {"pmem %mem", "%MEM", 4, kRight, Memory, Tenths<Memory>},
    {"vsz vsize", "VSZ", 6, kRight, Kilobytes<&ProcessInfo::mapped_bytes>},
    {"rss rsz rssize", "RSS", 5, kRight, Kilobytes<&ProcessInfo::resident_bytes>},
    {"etime", "ELAPSED", 11, kRight, Age,
     [](Info process, Zone) { return Span(Age(process), false); }},
    {"etimes", "ELAPSED", 7, kRight, Age},
    {"time cputime", "TIME", 8, kRight, Time,
     [](Info process, Zone) { return Span(Time(process), true); }},
    {"times cputimes", "TIME", 8, kRight, Time},
    {"bsdtime", "TIME", 6, kRight, Time,
     [](Info process, Zone) {
       const auto seconds = static_cast<std::int64_t>(Time(process));
       return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
     }},
    {"start_time", "START", 5, kRight, Start,
     [](Info process, Zone zone) { return Started(process, zone, "%H:%M", "%b%d"); }},
    {"stime", "STIME", 5, kRight, Start,
     [](Info process, Zone zone) { return Started(process, zone, "%H:%M", "%b%d"); }},
    {"start", "STARTED", 8, kRight, Start,
     [](Info process, Zone zone) { return Started(process, zone, "%T", "%b %d"); }},
    {"lstart", "STARTED", 24, kRight, Start,
     [](Info process, Zone zone) { return Started(process, zone, "%c", "%c"); }},
};

}  // namespace

const PsField& FindPsField(std::string_view name) {
  for (const PsField& field : kFields) {
    if (std::ranges::count(Split(field.names, ' '), name) > 0) return field;
  }
  Die("unknown user-defined format specifier \"{}\"", name);
}

}  // namespace shunt::commands
