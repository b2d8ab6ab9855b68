#include "server/mcp/patch_tool.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/result.h"
#include "base/text/path.h"
#include "server/mcp/display.h"
#include "server/mcp/file_tools.h"
#include "server/mcp/patch.h"

namespace shunt::server::mcp {
namespace {

// What becomes of one file. A path is empty if there is no file on that side.
struct FileEdit {
  std::string from;
  std::string to;
  std::string before;
  std::string after;
};

Expected<FileEdit> PlanEdit(FileAccess& files, const std::string& directory,
                            const FilePatch& patch) {
  FileEdit edit{patch.from.empty() ? "" : JoinPath(directory, patch.from),
                patch.to.empty() ? "" : JoinPath(directory, patch.to)};
  if (edit.from.empty() && edit.to.empty())
    return Fail(EINVAL, "the patch leaves out the name of a file");
  if (!edit.from.empty()) edit.before = SHUNT_TRY(ReadText(files, edit.from));
  if (!edit.to.empty() && edit.to != edit.from && files.Stat(edit.to))
    return Fail(EEXIST, edit.to + ": exists already");
  const std::string& name = edit.from.empty() ? edit.to : edit.from;
  edit.after = SHUNT_TRY(Within(name, ApplyHunks(edit.before, patch.hunks)));
  if (edit.to.empty() && !patch.hunks.empty() && !edit.after.empty() && edit.after != "\uFEFF")
    return Fail(EINVAL, name + ": has more lines than the patch deletes");
  if (edit.from == edit.to && edit.after == edit.before)
    return Fail(EINVAL,
                name + ": would stay as it is. A patch keeps line ends and a byte-order mark");
  const Census census = TakeCensus(edit.before);
  if (census.multibyte < census.escaped && TakeCensus(edit.after).multibyte > census.multibyte)
    return Fail(EINVAL, name + ": is not UTF-8, so the patch would mix two encodings. Use edit");
  return edit;
}

// Keeps the way back from each step.
class Transaction {
 public:
  explicit Transaction(FileAccess& files) : files_(files) {}

  Expected<void> CarryOut(const FileEdit& edit) {
    if (edit.to.empty()) {
      SHUNT_TRY(files_.Remove(edit.from));
      undoing_.emplace_back([&] { return files_.Write(edit.from, edit.before); });
      return {};
    }
    if (edit.to != edit.from) SHUNT_TRY(MakeParent(edit.to));
    if (!edit.from.empty() && edit.from != edit.to) {
      SHUNT_TRY(files_.Rename(edit.from, edit.to));
      undoing_.emplace_back([&] { return files_.Rename(edit.to, edit.from); });
    }
    if (!edit.from.empty() && edit.after == edit.before) return {};
    // A write that fails may have done part of its work.
    undoing_.emplace_back([&]() -> Expected<void> {
      const Expected<std::string> now = files_.Read(edit.to);
      if (edit.from.empty()) return now ? files_.Remove(edit.to) : Expected<void>();
      return now && *now == edit.before ? Expected<void>() : files_.Write(edit.to, edit.before);
    });
    return files_.Write(edit.to, edit.after);
  }

  // Returns the first failure.
  Expected<void> Undo() {
    Expected<void> undone;
    for (const auto& step : undoing_ | std::views::reverse) {
      if (const Expected<void> done = step(); undone) undone = done;
    }
    return undone;
  }

 private:
  Expected<void> MakeParent(std::string_view path) {
    std::vector<std::string> missing;
    for (path = DirName(path); path.size() > 1 && !files_.Stat(path); path = DirName(path))
      missing.emplace_back(path);
    for (const std::string& directory : missing | std::views::reverse) {
      SHUNT_TRY(files_.MakeDirectory(directory));
      undoing_.emplace_back([this, directory] { return files_.Remove(directory); });
    }
    return {};
  }

  FileAccess& files_;
  std::vector<std::function<Expected<void>()>> undoing_;
};

std::string DescribeEdit(const FileEdit& edit) {
  if (edit.from.empty()) return "Created " + Abridge(edit.to);
  if (edit.to.empty()) return "Deleted " + Abridge(edit.from);
  return edit.from == edit.to ? "Changed " + Abridge(edit.to)
                              : fmt::format("Moved {} to {}", Abridge(edit.from), Abridge(edit.to));
}

Expected<std::string> CarryOutAll(FileAccess& files, const std::vector<FileEdit>& edits) {
  Transaction transaction(files);
  std::string report;
  for (const FileEdit& edit : edits) {
    if (const Expected<void> done = transaction.CarryOut(edit); !done) {
      const Expected<void> undone = transaction.Undo();
      return Fail(done.error().code, fmt::format("{}: {}",
                                                 undone ? "nothing was changed"
                                                        : "some changes could not be undone (" +
                                                              undone.error().message + ")",
                                                 done.error().message));
    }
    report += DescribeEdit(edit) + '\n';
  }
  return Abridge(report, kMostShown);
}

}  // namespace

Expected<std::string> ApplyPatch(FileAccess& files, const std::string& directory,
                                 std::string_view text) {
  std::vector<FileEdit> edits;
  std::set<std::string> named;
  for (const FilePatch& patch : SHUNT_TRY(ParsePatch(text))) {
    const FileEdit& edit = edits.emplace_back(
        SHUNT_TRY(Within("nothing was changed", PlanEdit(files, directory, patch))));
    for (const std::string& path : std::set{edit.from, edit.to}) {
      if (!path.empty() && !named.insert(files.RealPath(path).value_or(path)).second)
        return Fail(
            EINVAL,
            fmt::format("nothing was changed: {}: the patch names it twice. Put its hunks together",
                        path));
    }
  }
  // A deleted file would come back without its mode, so those go last.
  std::ranges::stable_partition(edits, [](const FileEdit& edit) { return !edit.to.empty(); });
  // Otherwise each step would need an approval of its own, and so would undoing it.
  std::vector<std::string> words{"apply_patch"};
  words.insert(words.end(), named.begin(), named.end());
  Expected<std::string> report;
  files.AsCommand(std::move(words), [&](FileAccess& steps) { report = CarryOutAll(steps, edits); });
  return report;
}

}  // namespace shunt::server::mcp
