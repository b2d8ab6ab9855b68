#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/time_zone.h"
#include "base/text/pattern.h"
#include "commands/archives/tar/args.h"
#include "commands/archives/tar/renamer.h"
#include "toolkit/context.h"

namespace shunt::commands::tar {

// An operand, with the options that came before it.
struct Selection {
  std::string name;
  std::string directory;
  bool recursive = true;
  std::size_t exclusions = 0;  // How many of the patterns.
};

// What writing and reading an archive share.
class Job {
 public:
  Job(Context& context, const Args& arguments);

  // Prints "tar: NAME: Cannot ACTION: ERROR", and makes the run a failure.
  void Complain(std::string_view name, std::string_view action, const Error& error);
  void Complain(std::string_view name, std::string_view message);
  // Returns the status, after tar's last word on a failure.
  int Conclude();

  bool Excludes(std::string_view name, std::size_t patterns = SIZE_MAX) const;
  // Without what would lead out of the target, which it mentions once.
  std::string SafeName(std::string_view name, bool is_link_target);
  // Prints the member's name at verbosity 1, and its details too from 2.
  void Show(const ArchiveMember& member, int verbosity);

  Context& ctx;
  const Args& args;
  const TimeZone zone;
  const Renamer renamer;
  std::vector<Selection> selections;
  std::string directory = ".";  // After the last -C.
  bool names_given = false;
  int status = 0;

 private:
  void Follow(const Step& step);
  void FollowFile(const Step& step);

  bool recursive_ = true;
  std::vector<Pattern> exclusions_;
  std::set<std::string> mentioned_;
  std::size_t owner_and_size_width_ = 19;
  MemoryCharge charge_;
};

// As tar shows a name.
std::string Escaped(std::string_view name);
[[noreturn]] void DieOf(std::string_view name, std::string_view action, const Error& error);
// These two die with tar's words for a damaged archive.
void OpenArchive(ArchiveReader& archive);
std::optional<ArchiveMember> NextMember(ArchiveReader& archive);
[[noreturn]] void DieOfDamage(const Error& error);

void WriteArchive(Job& job);
void ReadArchive(Job& job);

}  // namespace shunt::commands::tar
