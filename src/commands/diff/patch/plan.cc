#include <algorithm>
#include <tuple>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/diff/patch/session.h"

namespace shunt::commands::patch {
namespace {

using State = Side::State;

bool ClimbsOut(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '/');
  return IsAbsolute(name) || std::ranges::find(parts, "..") != parts.end();
}

// The names in the header that may be used.
std::vector<std::string> SafeNames(Session& session, Header& header) {
  auto& [before, after] = header.sides;
  if (!before.name.empty() || !after.name.empty()) header.index_name.clear();
  std::vector<std::string> names;
  std::string refused;
  for (std::string* name : {&before.name, &after.name, &header.index_name}) {
    if (ClimbsOut(*name) && !session.tree.Contains("/")) {
      if (*name != refused) {
        session.Say("Ignoring potentially dangerous file name {}\n", session.tree.Quote(*name));
      }
      refused = std::exchange(*name, {});
    }
    if (!name->empty()) names.push_back(*name);
  }
  return names;
}

// An existing file comes first, then the one that needs the fewest new directories, then the
// shortest.
std::string BestName(const Tree& tree, const std::vector<std::string>& names) {
  if (names.empty()) return {};
  return std::ranges::min(names, {}, [&](std::string_view name) {
    std::size_t missing = 0;
    for (std::string_view path = name; path != DirName(path) && !tree.Find(path); ++missing) {
      path = DirName(path);
    }
    return std::tuple(missing, std::ranges::count(name, '/'), BaseName(name).size(), name.size());
  });
}

// A patch that creates a file that exists, or removes one that does not, may be applied already.
void CheckDirection(Session& session, Plan& plan, const std::string& name) {
  const std::optional<FileInfo> info = session.tree.Find(name);
  const bool is_empty = !info || info->size == 0;
  const State present = (info ? plan.before() : plan.after()).state;
  const State other = (info ? plan.after() : plan.before()).state;
  if (is_empty && present == State::kEmpty && other == State::kAbsent) return;
  if (is_empty ? plan.after().state == State::kFilled : plan.before().state != State::kAbsent) {
    return;
  }
  std::pair words{"create", "already exists"};
  if (is_empty) words = {"empty out", "is already empty"};
  if (!info) words = {"delete", "does not exist"};
  ConsiderReversing(session, plan,
                    fmt::format("The next patch{} would {} the file {},\nwhich {}!",
                                plan.reverse ? ", when reversed," : "", words.first,
                                session.tree.Quote(name), words.second));
}

void ChooseInput(Session& session, Plan& plan) {
  const Tree& tree = session.tree;
  if (!session.args.operands.empty()) {
    plan.input = session.args.operands[0];
    CheckDirection(session, plan, plan.input);
    return;
  }
  const std::string name = BestName(tree, SafeNames(session, plan.header));
  if (name.empty()) return;
  if (plan.header.move != Header::Move::kNone) {
    if (plan.before().name.empty() || plan.after().name.empty()) {
      session.Say("Cannot {} file without two valid file names\n",
                  plan.header.move == Header::Move::kCopy ? "copy" : "rename");
      plan.skip = true;
    } else if (tree.Find(plan.before().name) || session.originals.contains(plan.before().name)) {
      plan.input = plan.before().name;
      return;
    }
  }
  CheckDirection(session, plan, name);
  if (tree.Find(name) || plan.before().state != State::kFilled) plan.input = name;
}

void ShowHeader(Session& session, const Header& header) {
  if (header.text.empty()) return;
  session.Say("The text leading up to this was:\n--------------------------\n");
  for (const std::string_view line : header.text) session.Say("|{}", line);
  session.Say("--------------------------\n");
}

void Introduce(Session& session, Plan& plan) {
  const Args& args = session.args;
  const Source& source = session.source;
  if (source.indent > 0) {
    session.Note("(Patch is indented {} space{}.)\n", source.indent, source.indent == 1 ? "" : "s");
  }
  if (source.strips_cr) {
    session.Note("(Stripping trailing CRs from patch; use --binary to disable.)\n");
  }
  if (!plan.input.empty()) {
    if (args.verbose()) ShowHeader(session, plan.header);
    return;
  }
  session.Note("can't find file to patch at input line {}\n",
               std::min(source.next + 1, source.lines.size()));
  if (plan.header.format != Format::kNormal) {
    session.Note("Perhaps you {} -p or --strip option?\n",
                 args.strip ? "used the wrong" : "should have used the");
  }
  ShowHeader(session, plan.header);
  if (args.force || args.batch) {
    session.Say("No file to patch.  Skipping patch.\n");
  } else {
    session.Say("File to patch: \nSkip this patch? [y] \n");
    session.Note("Skipping patch.\n");
  }
  plan.skip = true;
}

bool MayPatch(Session& session, Plan& plan) {
  const Args& args = session.args;
  const Tree& tree = session.tree;
  for (const std::string& name : {plan.input, plan.output}) {
    if (!args.operands.empty() || tree.Contains(name)) continue;
    session.Say("Invalid file name {} -- skipping patch\n", tree.Quote(name));
    plan.leads_outside = true;
    return false;
  }
  const std::string name = tree.Quote(plan.input);
  if (plan.header.is_binary) {
    session.Say("File {}: git binary diffs are not supported.\n", name);
    return false;
  }
  const std::optional<FileInfo> info = tree.Find(plan.input);
  if (!info) return true;
  if (plan.is_link() ? !info->is_symlink() : !info->is_regular()) {
    session.Say("File {} is not a {} -- refusing to patch\n", name,
                plan.is_link() ? "symbolic link" : "regular file");
    return false;
  }
  if ((info->mode & 0200) != 0 || args.read_only == Args::ReadOnly::kIgnore) return true;
  const bool tries = args.read_only == Args::ReadOnly::kWarn;
  session.Say("File {} is read-only; {}\n", name,
              tries ? "trying to patch anyway" : "refusing to patch");
  return tries;
}

}  // namespace

bool Plan::is_link() const {
  constexpr std::uint32_t kLinkMode = 0120000;
  return before().mode == kLinkMode || after().mode == kLinkMode;
}

void ConsiderReversing(Session& session, Plan& plan, std::string_view seems) {
  const Args& args = session.args;
  if (args.forward) {
    session.Say("{}  Skipping patch.\n", seems);
    plan.skip = true;
  } else if (args.force) {
    session.Note("{}  Applying it anyway.\n", seems);
  } else if (args.batch) {
    session.Say("{}  {} -R.\n", seems, plan.reverse ? "Ignoring" : "Assuming");
    plan.reverse = !plan.reverse;
  } else {
    session.Say("{}  {} -R? [n] \nApply anyway? [n] \n", seems, plan.reverse ? "Ignore" : "Assume");
    session.Note("Skipping patch.\n");
    plan.skip = true;
  }
}

Plan MakePlan(Session& session, Header header) {
  Plan plan{std::move(header), session.args.reverse};
  ChooseInput(session, plan);
  if (plan.skip) return plan;
  Introduce(session, plan);
  if (plan.skip) return plan;
  const bool moves = plan.header.move != Header::Move::kNone && session.args.operands.empty();
  plan.output = moves ? plan.after().name : plan.input;
  plan.skip = !MayPatch(session, plan);
  return plan;
}

}  // namespace shunt::commands::patch
