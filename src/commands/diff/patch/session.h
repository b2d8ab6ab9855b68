#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "commands/diff/patch/header.h"
#include "commands/diff/patch/tree.h"

namespace shunt::commands::patch {

// What lasts from one file of a patch to the next.
struct Session {
  // patch reports on stdout, unless its results go there.
  template <typename... Values>
  void Say(fmt::format_string<Values...> format, Values&&... values) {
    const std::string text = fmt::vformat(format, fmt::make_format_args(values...));
    args.output == "-" ? ctx.WriteError(text) : ctx.out.Write(text);
  }
  // Not under -s.
  template <typename... Values>
  void Note(fmt::format_string<Values...> format, Values&&... values) {
    if (!args.silent()) Say("{}", fmt::vformat(format, fmt::make_format_args(values...)));
  }

  Context& ctx;
  const Args& args;
  Tree tree{ctx, args};
  Source source{};
  std::string output{};  // For -o.
  // All the parts of a git diff start from the same tree. These files have changed since.
  struct Original {
    Contents contents;
    bool was_replaced;  // By another file.
  };
  std::map<std::string, Original> originals{};
  MemoryCharge charge{};
  bool failed = false;
};

// The patch of one file: which file that is, and whether and which way it is applied.
struct Plan {
  const Side& before() const { return header.sides[reverse ? 1 : 0]; }
  const Side& after() const { return header.sides[reverse ? 0 : 1]; }
  bool is_link() const;

  Header header;
  bool reverse = false;
  bool skip = false;
  bool leads_outside = false;  // So not even rejects are written.
  std::string input{};         // Empty if no file was found.
  std::string output{};
};

// Reports why, if it is to be skipped.
Plan MakePlan(Session& session, Header header);
// Answers the question whether a patch that `seems` to be the wrong way round should be turned.
void ConsiderReversing(Session& session, Plan& plan, std::string_view seems);
// Reads the hunks and applies them.
void CarryOut(Session& session, Plan& plan);

}  // namespace shunt::commands::patch
