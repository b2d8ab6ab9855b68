#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/spec.h"

// What cp, mv and ln have in common: SOURCE... DEST, and backups of what they replace.

namespace shunt::commands {

struct TargetArgs {
  // Without the destination, as far as the words tell.
  std::span<const std::string> sources() const {
    return std::span(operands).first(operands.size() - (directory || operands.size() < 2 ? 0 : 1));
  }

  std::vector<std::string> operands;
  std::optional<std::string> directory;
  bool no_directory = false;
  bool backup = false;
  std::optional<std::string> backup_control;
  std::optional<std::string> backup_suffix;
  bool verbose = false;
};

// Starts the spec of a command whose `Args` derive from TargetArgs.
template <typename Args>
Spec<Args> SpecWithTargets(std::string_view name, std::string_view synopsis,
                           std::string_view summary) {
  Spec<Args> spec(name, synopsis, summary);
  spec.OptionalValue(
          kNoLetter, "backup", "CONTROL",
          [](Args& args, std::optional<std::string_view> control) {
            args.backup = true;
            if (control) args.backup_control = *control;
          },
          "keep what is replaced: none, simple, numbered or existing")
      .Flag('b', kNoName, &Args::backup, "as --backup")
      .Value(
          'S', "suffix", "SUFFIX",
          [](Args& args, std::string_view suffix) {
            args.backup = true;
            args.backup_suffix = suffix;
          },
          "end a simple backup's name with SUFFIX, not ~")
      .Value(
          't', "target-directory", "DIRECTORY",
          [](Args& args, std::string_view directory) {
            if (args.directory) Die("multiple target directories specified");
            args.directory = directory;
          },
          "put every operand into DIRECTORY")
      .As(Role::kWrite)
      .Flag('T', "no-target-directory", &Args::no_directory, "never put anything into the last one")
      .Flag('v', "verbose", &Args::verbose, "say what is done")
      .Operands(&Args::operands, Role::kText);
  return spec;
}

// Tells the policy that the sources are read and the last operand is written.
void InspectTargets(const TargetArgs& args, Usage& usage);

// Where the sources go.
struct Destination {
  std::string For(std::string_view source) const;

  std::string path;
  bool is_directory = false;
};

// Dies if the operands do not fit. `follow` says whether a link to a directory counts as one.
Destination FindDestination(Context& ctx, const TargetArgs& args, Follow follow = Follow::kYes);

class Backups {
 public:
  Backups(const TargetArgs& args, const Environment& env);

  bool enabled() const { return kind_ != Kind::kNone; }
  bool numbered() const { return kind_ == Kind::kNumbered; }
  std::string NameFor(const Files& files, std::string_view path) const;

 private:
  enum class Kind { kNone, kSimple, kExisting, kNumbered };

  Kind kind_ = Kind::kNone;
  std::string suffix_;
};

// Whether the two paths name one entry of one directory, not just one file.
bool IsSameEntry(const Files& files, std::string_view first, std::string_view second);

}  // namespace shunt::commands
