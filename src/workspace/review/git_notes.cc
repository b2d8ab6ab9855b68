#include "workspace/review/git_notes.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/formats/digest.h"
#include "base/formats/git_index.h"
#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "workspace/review/git_roles.h"

namespace shunt::workspace {
namespace {

using Reading = std::string (*)(Overlay&, const std::string&);

// The refs of one side of the changes.
class Refs {
 public:
  Refs(Overlay& overlay, const std::string& git, Reading read)
      : overlay_(overlay), git_(git), read_(read) {
    const std::string text = read(overlay, JoinPath(git, "packed-refs"));
    for (const std::string_view line : Split(text, '\n')) {
      if (line.contains(' ') && !line.starts_with('#'))
        packed.emplace(line.substr(line.find(' ') + 1), line.substr(0, line.find(' ')));
    }
  }

  // An object's name, "ref: NAME", or nothing.
  std::string Find(const std::string& name) const {
    const std::string loose(TrimSpace(read_(overlay_, JoinPath(git_, name))));
    return loose.empty() && packed.contains(name) ? packed.at(name) : loose;
  }

  std::map<std::string, std::string> packed;

 private:
  Overlay& overlay_;
  const std::string& git_;
  const Reading read_;
};

std::string Short(std::string_view value) {
  constexpr std::string_view kSymbolic = "ref: ";
  constexpr std::size_t kShortName = 7;
  if (value.empty()) return "none";
  return std::string(value.starts_with(kSymbolic) ? value.substr(kSymbolic.size())
                                                  : value.substr(0, kShortName));
}

// Its start, which has a commit's parents and subject.
std::string Inflate(std::string_view object) {
  std::string text(64 << 10, '\0');
  uLongf size = text.size();
  uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
             reinterpret_cast<const Bytef*>(object.data()), object.size());
  text.resize(size);
  return text;
}

// Whether the index holds what the workspace's file does.
bool IsAsInFile(Overlay& overlay, const std::string& path, const GitIndexEntry& entry) {
  constexpr std::size_t kModeSize = 4;
  constexpr std::size_t kSha256Size = 32;
  const bool is_sha256 = entry.staged.size() > kModeSize + kSha256Size;
  const std::string text = overlay.ReadLink(path).value_or(ReadInWorkspace(overlay, path));
  Expected<Digest> digest = Digest::Start(is_sha256 ? "SHA256" : "SHA1");
  if (!digest) return false;
  digest->Add(fmt::format("blob {}", text.size()) + '\0');
  digest->Add(text);
  std::string staged;
  for (const unsigned char byte : entry.staged.substr(kModeSize))
    staged += fmt::format("{:02x}", byte);
  return staged.starts_with(digest->Finish());
}

// The diff is of the files, so it does not show these.
void NoteUnseenStaging(Overlay& overlay, const std::string& git, std::vector<std::string>& notes) {
  const std::string index = JoinPath(git, "index");
  std::set<std::pair<std::string, std::string>> before;
  for (const auto& [path, staged] :
       ParseGitIndex(ReadOnHost(overlay, index)).value_or(std::vector<GitIndexEntry>()))
    before.emplace(path, staged);
  const std::string_view tree = git.contains('/') ? DirName(git) : "";
  for (const GitIndexEntry& entry :
       ParseGitIndex(ReadInWorkspace(overlay, index)).value_or(std::vector<GitIndexEntry>())) {
    CheckBudget();
    if (!entry.path.empty() && !before.contains({entry.path, entry.staged}) &&
        !IsAsInFile(overlay, JoinPath(tree, entry.path), entry))
      notes.push_back("staged or committed, but not as the file is: " + entry.path);
  }
}

}  // namespace

std::vector<std::string> DescribeGitChanges(Overlay& overlay, const std::string& git,
                                            std::span<const OverlayChange* const> changes) {
  const Refs before(overlay, git, ReadOnHost);
  const Refs after(overlay, git, ReadInWorkspace);
  std::set<std::string> names;
  std::map<std::string, const Inode*> new_objects;
  std::size_t new_packs = 0;
  std::size_t removed_objects = 0;
  bool stages = false;
  bool drops_stashes = false;
  for (const OverlayChange* change : changes) {
    std::string name = change->path.substr(std::min(change->path.size(), git.size() + 1));
    if (name == "HEAD" || name.starts_with("refs/")) names.insert(name);
    stages = stages || name == "index";
    if (name == "packed-refs") {
      for (const Refs* side : {&before, &after}) {
        for (const auto& [packed, value] : side->packed) names.insert(packed);
      }
    }
    // Each stash but the latest is only in its log.
    if (name == "logs/refs/stash" && change->before)
      drops_stashes =
          !ReadInWorkspace(overlay, change->path).starts_with(ReadOnHost(overlay, change->path));
    if (!name.starts_with("objects/")) continue;
    removed_objects += !change->after && change->before->is_regular() ? 1 : 0;
    new_packs += change->after && name.ends_with(".pack") ? 1 : 0;
    name.erase(0, name.find('/'));
    std::erase(name, '/');
    if (change->after) new_objects.emplace(std::move(name), &*change->after);
  }

  std::vector<std::string> notes;
  std::deque<std::string> commits;
  std::set<std::string> left;  // Old tips that no new commit is known to build on.
  for (const std::string& name : names) {
    CheckBudget();
    const std::string was = before.Find(name);
    commits.push_back(after.Find(name));
    if (was != commits.back())
      notes.push_back(fmt::format("{}: {} -> {}", name, Short(was), Short(commits.back())));
    if (was != commits.back() && !was.empty() && !was.starts_with("ref:")) left.insert(was);
  }
  for (; !commits.empty(); commits.pop_front()) {
    CheckBudget();
    const auto object = new_objects.extract(commits.front());
    const std::string text = object ? Inflate(object.mapped()->data.ReadAll()) : "";
    const std::size_t gap = text.find("\n\n");
    if (!text.starts_with("commit ") || gap == std::string::npos) continue;
    for (const std::string_view line : Split(std::string_view(text).substr(0, gap), '\n')) {
      if (line.starts_with("parent "))
        left.erase(commits.emplace_back(line.substr(line.find(' ') + 1)));
    }
    const std::string_view message = std::string_view(text).substr(gap + 2);
    notes.push_back(
        fmt::format("commit {} {}", Short(commits.front()), message.substr(0, message.find('\n'))));
  }
  for (const std::string& tip : left)
    notes.push_back(fmt::format("commit {} may be dropped", Short(tip)));
  if (drops_stashes) notes.emplace_back("stashes are dropped");
  if (stages) NoteUnseenStaging(overlay, git, notes);
  if (new_packs > 0)
    notes.push_back(fmt::format("new packs, whose commits are not listed: {}", new_packs));
  if (removed_objects > 0)
    notes.push_back(fmt::format("files of objects that are removed: {}", removed_objects));
  if (notes.empty() && stages) notes.emplace_back("the index stages other files");
  return notes;
}

}  // namespace shunt::workspace
