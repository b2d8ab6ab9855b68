#include "commands/archives/tar/job.h"

#include <algorithm>

#include "base/text/path.h"
#include "commands/files/describe.h"
#include "commands/files/name_list.h"
#include "commands/files/quoting_style.h"

namespace shunt::commands::tar {
namespace {

constexpr std::string_view kFatal = "tar: Error is not recoverable: exiting now";

// The length of the start that ends with the last ".." and the slashes after it.
std::size_t UnsafePrefix(std::string_view name) {
  std::size_t end = 0;
  std::string_view rest = name;
  for (std::string_view part; !(part = TakeComponent(rest)).empty();) {
    if (part == "..") end = static_cast<std::size_t>(part.end() - name.begin());
  }
  return std::min(name.find_first_not_of('/', end), name.size());
}

}  // namespace

Job::Job(Context& context, const Args& arguments)
    : ctx(context),
      args(arguments),
      zone(args.utc ? std::nullopt : ctx.env.Get("TZ")),
      renamer(args.transforms) {
  for (const Step& step : args.steps) {
    if (step.kind == Step::Kind::kNamesFile || step.kind == Step::Kind::kExcludeFile) {
      FollowFile(step);
    } else {
      Follow(step);
    }
  }
}

void Job::Follow(const Step& step) {
  using enum Step::Kind;
  CheckBudget();
  charge_.Add(sizeof(Selection) + step.text.size() + directory.size());
  if (step.kind == kDirectory) directory = JoinPath(directory, step.text);
  if (step.kind == kExclude) exclusions_.emplace_back(step.text);
  if (step.kind == kRecursion || step.kind == kNoRecursion) recursive_ = step.kind == kRecursion;
  if (step.kind != kName) return;
  names_given = true;
  selections.push_back({step.text, directory, recursive_, exclusions_.size()});
}

void Job::FollowFile(const Step& step) {
  const bool holds_names = step.kind == Step::Kind::kNamesFile;
  if (const auto opened = ctx.OpenInput(step.text); !opened)
    DieOf(step.text, "stat", opened.error());
  names_given |= holds_names;
  NameList list(ctx, step.text, holds_names && args.null ? '\0' : '\n');
  for (std::string& line : list.names) {
    if (!line.empty())
      Follow({holds_names ? Step::Kind::kName : Step::Kind::kExclude, std::move(line)});
  }
}

void Job::Complain(std::string_view name, std::string_view action, const Error& error) {
  Complain(name, fmt::format("Cannot {}: {}", action, error.Message()));
}

void Job::Complain(std::string_view name, std::string_view message) {
  ctx.Warn("{}: {}", Escaped(name), message);
  status = kFailure;
}

int Job::Conclude() {
  if (status == kFailure) ctx.Warn("Exiting with failure status due to previous errors");
  return status;
}

// A pattern may match any run of whole components.
bool Job::Excludes(std::string_view name, std::size_t patterns) const {
  patterns = std::min(patterns, exclusions_.size());
  if (patterns == 0) return false;
  name = WithoutTrailingSlashes(name);
  for (std::size_t start = 0; start < name.size();
       start = std::min(name.find('/', start), name.size()) + 1) {
    for (std::size_t end = start; end < name.size();) {
      CheckBudget();
      end = std::min(name.find('/', end + 1), name.size());
      const auto matches = [&](const Pattern& pattern) {
        return pattern.Matches(name.substr(start, end - start));
      };
      if (std::ranges::any_of(std::span(exclusions_).first(patterns), matches)) return true;
    }
  }
  return false;
}

std::string Job::SafeName(std::string_view name, bool is_link_target) {
  const std::size_t prefix = args.absolute_names ? 0 : UnsafePrefix(name);
  if (prefix != 0) {
    const std::string notice = fmt::format("Removing leading `{}' from {}", name.substr(0, prefix),
                                           is_link_target ? "hard link targets" : "member names");
    if (mentioned_.insert(notice).second) {
      charge_.Add(sizeof(Selection) + notice.size());
      ctx.Warn("{}", notice);
    }
  }
  return prefix == name.size() ? "." : std::string(name.substr(prefix));
}

void Job::Show(const ArchiveMember& member, int verbosity) {
  if (verbosity == 0) return;
  std::string line = Escaped(member.name);
  if (verbosity > 1) {
    const auto shown = [&](const std::string& name, std::int64_t id) {
      return name.empty() || args.numeric_owner ? std::to_string(id) : name;
    };
    const std::string owner =
        shown(member.user, member.user_id) + '/' + shown(member.group, member.group_id);
    const std::string size =
        std::to_string(member.info.is_regular() && !member.is_hard_link ? member.info.size : 0);
    owner_and_size_width_ = std::max(owner_and_size_width_, owner.size() + 1 + size.size());
    std::string mode = ModeString(member.info);
    if (member.is_hard_link) mode[0] = 'h';
    line = fmt::format(
        "{} {}{:>{}} {} {}", mode, owner, size, owner_and_size_width_ - owner.size(),
        zone.Format(args.full_time ? "%F %T" : "%F %R", member.info.modified.seconds), line);
    if (!member.target.empty())
      line += (member.is_hard_link ? " link to " : " -> ") + Escaped(member.target);
  }
  if (args.Writes() ? args.archive == "-" : args.to_stdout) return ctx.WriteError(line + '\n');
  ctx.out.WriteLine(line);
}

std::string Escaped(std::string_view name) {
  std::string text = QuoteInStyle(name, QuotingStyle::kEscape);
  // ls escapes blanks in this style, and tar does not.
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || text[i + 1] != ' ') text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

void DieOf(std::string_view name, std::string_view action, const Error& error) {
  Die("{}: Cannot {}: {}\n{}", Escaped(name), action, error.Message(), kFatal);
}

void DieOfDamage(const Error& error) {
  const bool is_short =
      error.message.starts_with("Truncated") || error.message.starts_with("truncated");
  Die("{}\n{}", is_short ? "Unexpected EOF in archive" : error.Message(), kFatal);
}

void OpenArchive(ArchiveReader& archive) {
  const Expected<void> opened = archive.OpenTar();
  if (opened) return;
  if (!opened.error().message.starts_with("Unrecognized")) DieOfDamage(opened.error());
  Die("This does not look like a tar archive\ntar: Exiting with failure status due to previous "
      "errors");
}

std::optional<ArchiveMember> NextMember(ArchiveReader& archive) {
  Expected<std::optional<ArchiveMember>> member = archive.Next();
  if (!member) DieOfDamage(member.error());
  return std::move(*member);
}

}  // namespace shunt::commands::tar
