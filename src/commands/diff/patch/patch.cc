#include "commands/diff/patch/hunk.h"
#include "commands/diff/patch/session.h"

namespace shunt::commands::patch {
namespace {

std::string ReadPatch(Session& session) {
  const Args& args = session.args;
  const std::string path = args.operands.size() > 1 ? args.operands[1] : args.input.value_or("-");
  Expected<std::string> text =
      path == "-" ? session.ctx.in.ReadAll() : session.tree.files().ReadFile(path);
  if (!text) {
    Fatal("Can't open patch file {} : {}", session.tree.Quote(path), text.error().Message());
  }
  return *std::move(text);
}

void Describe(Session& session, const Header& header, bool is_first) {
  constexpr std::array kNames{"", "normal", "new-style context", "unified"};
  session.Say("Hmm...  {} like a {} diff to me...\n", is_first ? "Looks" : "The next patch looks",
              header.is_binary ? "git binary" : kNames[std::to_underlying(header.format)]);
}

void WriteOutput(Session& session, const std::string& path) {
  if (session.args.dry_run) return;
  if (path == "-") return session.ctx.out.Write(session.output);
  const Tree& tree = session.tree;
  const std::optional<FileInfo> info = tree.Find(path);
  if (!info || info->is_regular()) {
    return tree.Write(path,
                      {std::move(session.output), info ? std::optional(info->mode) : std::nullopt});
  }
  session.ctx.out.Flush();
  if (const Expected<void> done = tree.files().WriteFile(path, session.output); !done) {
    Fatal("Can't create file {} : {}", tree.Quote(path), done.error().Message());
  }
}

}  // namespace

int Run(Context& ctx, const Args& args) {
  if (args.operands.size() > 2) DieWithUsage("{}: extra operand", args.operands[2]);
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Session session{ctx, args};
  const std::string text = ReadPatch(session);
  const diff::SplitText split(text);
  const MemoryCharge charge(text.size() + 3 * split.lines.size() * sizeof(Hunk::Line));
  Source& source = session.source;
  source.lines = split.lines;

  bool is_first = true;
  bool has_tail = !source.at_end();
  while (std::optional<Header> header = ReadHeader(source, args)) {
    if (args.verbose()) Describe(session, *header, is_first);
    if (header->follows_prose) session.originals.clear();
    Plan plan = MakePlan(session, *std::move(header));
    CarryOut(session, plan);
    is_first = false;
    has_tail = !source.at_end();
  }
  if (is_first && has_tail) Fatal("Only garbage was found in the patch input.");
  if (args.verbose())
    session.Say("{}done\n", has_tail ? "Hmm...  Ignoring the trailing garbage.\n" : "");
  if (args.output) WriteOutput(session, *args.output);
  return session.failed ? 1 : 0;
}

}  // namespace shunt::commands::patch
