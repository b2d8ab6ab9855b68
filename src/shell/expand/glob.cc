#include "shell/expand/glob.h"

#include <algorithm>
#include <unordered_map>

#include "base/tasks/charge.h"
#include "base/text/path.h"
#include "base/text/pattern.h"
#include "shell/expand/fields.h"
#include "shell/shell.h"
#include "vfs/burst.h"
#include "vfs/operands_ahead.h"

namespace shunt::shell {
namespace {

using Paths = std::vector<std::string>;

// Cuts at each slash, quoted or not.
std::vector<std::string_view> SplitComponents(std::string_view pattern) {
  std::vector<std::string_view> components;
  size_t start = 0;
  for (size_t next = 0; next < pattern.size(); ++next) {
    const size_t end = next;
    if (pattern[next] == '\\' && next + 1 < pattern.size()) ++next;
    if (pattern[next] != '/') continue;
    RequireMemory(components.size() * sizeof(std::string_view));
    components.push_back(pattern.substr(start, end - start));
    start = next + 1;
  }
  components.push_back(pattern.substr(start));
  return components;
}

// Cuts at each colon that is neither quoted nor inside brackets or a group.
std::vector<Pattern> ParseIgnoreList(std::string_view list, const PatternOptions& options) {
  std::vector<Pattern> patterns;
  size_t start = 0;
  int depth = 0;
  for (size_t next = 0; next <= list.size(); ++next) {
    const char c = next < list.size() ? list[next] : ':';
    if (c == '\\' && next + 1 < list.size()) ++next;
    if (c == '[' || c == '(') ++depth;
    if ((c == ']' || c == ')') && depth > 0) --depth;
    if (c != ':' || (depth > 0 && next < list.size())) continue;
    RequireMemory(patterns.size() * sizeof(Pattern));
    patterns.emplace_back(list.substr(start, next - start), options);
    start = next + 1;
  }
  return patterns;
}

Paths WithoutSlashes(Paths directories) {
  for (std::string& path : directories) path.resize(WithoutTrailingSlashes(path).size());
  return directories;
}

// Matches one component at a time. Each path in between is empty or ends in a slash.
class Globber {
 public:
  explicit Globber(Shell& shell)
      : options_(shell.options),
        files_(shell.files().During(burst_)),
        ignored_(GetVariable(shell, "GLOBIGNORE").value_or("")) {}

  Paths Match(std::string_view pattern) {
    const std::vector<std::string_view> components = SplitComponents(pattern);
    Paths paths = {""};
    for (size_t index = 0; index < components.size() && !paths.empty(); ++index) {
      const bool is_last = index + 1 == components.size();
      if (!is_last && IsRecursive(components[index]) && IsRecursive(components[index + 1])) {
        follows_pattern_ = true;
        continue;
      }
      if (!is_last && follows_pattern_ && components[index].empty()) continue;
      keeps_links_ =
          !paths.front().empty() || (index + 2 == components.size() && components.back().empty());
      paths = Step(paths, components[index], is_last);
    }
    RemoveIgnored(paths);
    std::ranges::sort(paths);
    return paths;
  }

 private:
  bool IsRecursive(std::string_view component) const {
    return options_.globstar && component == "**";
  }
  bool shows_hidden() const { return options_.dotglob || !ignored_.empty(); }

  Paths Step(const Paths& parents, std::string_view component, bool is_last) {
    found_.clear();
    if (IsRecursive(component)) {
      for (const std::string& parent : parents) AddTree(parent, is_last);
    } else if (HasGlobCharacters(component, options_.extglob)) {
      const PatternOptions options{.extended = options_.extglob,
                                   .ignore_case = options_.nocaseglob,
                                   .leading_period = !shows_hidden()};
      const Pattern pattern(component, options);
      const Paths unlisted = listed_.empty() ? WithoutSlashes(parents) : Paths();
      const OperandsAhead ahead(operands_, unlisted, OperandsAhead::Need::kEntries);
      for (const std::string& parent : parents) {
        if (component.starts_with('.') || component.starts_with("\\.")) {
          AddDots(parent, pattern, is_last);
        }
        AddMatches(parent, pattern, is_last);
      }
    } else {
      const std::string name = UnescapeGlob(component);
      for (const std::string& parent : parents) Add(parent + name, is_last);
      return is_last ? ThoseThatExist(found_) : std::move(found_);
    }
    follows_pattern_ = true;
    return std::move(found_);
  }

  Paths ThoseThatExist(const Paths& paths) {
    const OperandsAhead ahead(operands_, paths, OperandsAhead::Need::kStatus);
    Paths existing;
    for (const std::string& path : paths) {
      if (operands_.Stat(path, Follow::kNo)) existing.push_back(path);
    }
    return existing;
  }

  void Add(std::string path, bool is_last) {
    if (!is_last) path += '/';
    charge_.Add(sizeof(std::string) + path.size());
    found_.push_back(std::move(path));
  }

  std::vector<DirEntry> List(const std::string& directory) {
    CheckBudget();
    if (auto known = listed_.extract(directory)) return std::move(known.mapped());
    return operands_.List(directory.empty() ? "." : WithoutTrailingSlashes(directory))
        .value_or(std::vector<DirEntry>());
  }

  bool LeadsToDirectory(const std::string& parent, const DirEntry& entry) const {
    return entry.type == FileType::kDirectory ||
           (entry.type == FileType::kSymlink && files_.IsDirectory(parent + entry.name));
  }

  void AddDots(const std::string& parent, const Pattern& pattern, bool is_last) {
    if (options_.globskipdots || !ignored_.empty()) return;
    for (const char* name : {".", ".."}) {
      if (pattern.Matches(name) && files_.IsDirectory(parent + name)) Add(parent + name, is_last);
    }
  }

  void AddMatches(const std::string& parent, const Pattern& pattern, bool is_last) {
    for (const DirEntry& entry : List(parent)) {
      if (pattern.Matches(entry.name) && (is_last || LeadsToDirectory(parent, entry))) {
        Add(parent + entry.name, is_last);
      }
    }
  }

  // For **, which also matches no directory at all.
  void AddTree(const std::string& parent, bool is_last) {
    if (!parent.empty() && !files_.IsDirectory(parent)) return;
    if (is_last && follows_pattern_ && !parent.empty()) {
      Add(parent.substr(0, parent.size() - 1), true);
    } else if (!is_last || !parent.empty()) {
      Add(parent, true);
    }
    AddBelow(parent, is_last);
  }

  void AddBelow(const std::string& parent, bool is_last) {
    CheckStack();
    CheckBudget();
    std::vector<DirEntry> entries =
        files_.List(parent.empty() ? "." : parent).value_or(std::vector<DirEntry>());
    for (const DirEntry& entry : entries) {
      if (entry.name.starts_with('.') && !shows_hidden()) continue;
      const bool is_directory = entry.type == FileType::kDirectory;
      if (is_last || is_directory || (keeps_links_ && LeadsToDirectory(parent, entry))) {
        Add(parent + entry.name, is_last);
      }
      if (is_directory) AddBelow(parent + entry.name + '/', is_last);
    }
    constexpr std::size_t kMostKept = 100'000;
    if (!is_last && (listed_count_ += entries.size() + 1) < kMostKept &&
        kept_charge_.TrySet(2 * listed_count_ * sizeof(DirEntry)))
      listed_[parent] = std::move(entries);
  }

  void RemoveIgnored(Paths& paths) const {
    if (ignored_.empty()) return;
    const PatternOptions options{
        .extended = options_.extglob, .ignore_case = options_.nocaseglob, .pathname = true};
    for (const Pattern& pattern : ParseIgnoreList(ignored_, options)) {
      CheckBudget();
      std::erase_if(paths, [&](const std::string& path) { return pattern.Matches(path); });
    }
  }

  const Options& options_;
  Burst burst_;
  Files files_;
  Operands operands_{files_};
  std::unordered_map<std::string, std::vector<DirEntry>> listed_;  // By **, for the next component.
  std::size_t listed_count_ = 0;
  std::string ignored_;
  Paths found_;
  bool follows_pattern_ = false;  // An earlier component was a pattern.
  bool keeps_links_ = false;  // **/ and x/** list links to directories, but ** never enters them.
  LazyCharge charge_;
  Charge kept_charge_{Resource::kCaches};
};

}  // namespace

std::vector<std::string> MatchPaths(Shell& shell, std::string_view pattern) {
  return Globber(shell).Match(pattern);
}

}  // namespace shunt::shell
