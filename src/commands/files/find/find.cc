#include <algorithm>

#include "base/text/text.h"
#include "commands/files/find/expression.h"
#include "commands/files/name_list.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using find::Expression;
using find::Primary;
using find::Search;

struct Args {
  std::vector<std::string> words;
};

// The three parts of the command line.
struct Parts {
  explicit Parts(std::span<const std::string> words) {
    for (; !words.empty() && TakeOption(words.front()); words = words.subspan(1)) {
    }
    if (!words.empty() && words.front() == "--") words = words.subspan(1);
    const auto start = std::ranges::find_if(words, find::StartsExpression);
    roots.assign(words.begin(), start);
    expression = {start, words.end()};
  }

  bool TakeOption(std::string_view word) {
    if (word == "-H") follow = FollowLinks::kRoot;
    if (word == "-L") follow = FollowLinks::kAlways;
    if (word == "-P") follow = FollowLinks::kNever;
    // The level of optimisation has no bearing on the result.
    const bool is_level = word.starts_with("-O") && ParseInteger<unsigned>(word.substr(2));
    return word == "-H" || word == "-L" || word == "-P" || is_level;
  }

  FollowLinks follow = FollowLinks::kNever;
  std::vector<std::string> roots;
  std::span<const std::string> expression;
};

class Traversal {
 public:
  Traversal(Search& search, const Expression& expression, std::string_view root)
      : search_(search), expression_(expression), walk_(search.ctx.files, root, search.follow) {
    search.root = root;
    search.walk = &walk_;
    if (!search.may_change_files) walk_.ListAhead();
  }

  void Run() {
    using enum Walker::Event;
    while (!search_.quit && walk_.Next()) {
      search_.reported_current = false;
      switch (walk_.event()) {
        case kFile: Evaluate(); break;
        case kEnter: Enter(); break;
        case kUnreadable: search_.Failed(walk_.path(), walk_.error()); [[fallthrough]];
        case kLeave:
          if (search_.contents_first) Evaluate();
          break;
        case kError: search_.Failed(walk_.path(), walk_.error()); break;
        case kLoop: ReportLoop(); break;
      }
    }
  }

 private:
  void Evaluate() {
    if (walk_.depth() >= search_.min_depth) expression_.Evaluate();
  }

  void Enter() {
    if (walk_.depth() >= search_.max_depth || (search_.one_file_system && LeavesMount()))
      walk_.Prune();
    if (!search_.contents_first) return Evaluate();
    // The tests are to see its times from before any action on its entries.
    walk_.Info();
  }

  bool LeavesMount() {
    const FileInfo* info = search_.Info();
    if (info != nullptr && walk_.depth() == 0) device_ = info->device;
    return info == nullptr || info->device != device_;
  }

  void ReportLoop() {
    search_.ctx.Warn("File system loop detected; {} is part of the same file system loop as {}.",
                     QuoteValue(walk_.path()), QuoteValue(walk_.loop_start()));
    search_.status = 1;
  }

  Search& search_;
  const Expression& expression_;
  Walker walk_;
  std::uint64_t device_ = 0;
};

int Run(Context& ctx, const Args& args) {
  Parts parts(args.words);
  Search search(ctx);
  search.follow = parts.follow;
  const Expression expression(search, parts.expression);
  std::optional<NameList> list;
  if (search.roots_file) {
    if (!parts.roots.empty()) Die("file operands cannot be combined with -files0-from");
    list.emplace(ctx, *search.roots_file, '\0');
  } else if (parts.roots.empty()) {
    parts.roots.emplace_back(".");
  }
  for (const std::string& root : list ? list->names : parts.roots) {
    Traversal(search, expression, root).Run();
  }
  for (const std::function<void()>& finish : search.finishers) finish();
  for (auto& [path, output] : search.outputs) output.Close();
  return search.status;
}

void InspectTerm(const find::Term& term, std::span<const std::string> roots, Usage& usage) {
  const Primary* primary = find::FindPrimary(term.name);
  if (primary == nullptr) return;
  usage.options.emplace_back(term.name);
  if (term.name == "-delete") usage.writes.insert(usage.writes.end(), roots.begin(), roots.end());
  switch (primary->takes) {
    case Primary::Takes::kFileToRead:
      // The argument of -newerXt is a date.
      if (!term.name.ends_with('t')) usage.reads.push_back(term.argument());
      break;
    case Primary::Takes::kFileToWrite:
    case Primary::Takes::kFileAndFormat: usage.writes.push_back(term.argument()); break;
    case Primary::Takes::kCommand:
      usage.commands.emplace_back(term.arguments.begin(), term.arguments.end() - 1);
      usage.adds_words = true;
      break;
    default: break;
  }
}

void Inspect(const Args& args, Usage& usage) {
  Parts parts(args.words);
  if (parts.roots.empty()) parts.roots.emplace_back(".");
  usage.reads = parts.roots;
  while (!parts.expression.empty()) {
    try {
      InspectTerm(find::TakeTerm(parts.expression), parts.roots, usage);
    } catch (const CommandError&) {
      // The word may be an expansion that has not happened yet. What follows it still counts.
    }
  }
}

std::optional<std::string> FindLacking(std::span<const std::string> words) {
  for (Parts parts(words); !parts.expression.empty();) {
    const std::string& name = parts.expression.front();
    try {
      find::TakeTerm(parts.expression);
    } catch (const CommandError&) {
      const bool is_own =
          name == "--help" || name == "--version" || find::FindPrimary(name) != nullptr;
      return name.starts_with('-') && !is_own ? std::optional(name) : std::nullopt;
    }
  }
  return std::nullopt;
}

constexpr std::string_view kDetails =
    "-P follows no symbolic link (the default), -H those among the PATHs, and -L all. Entries are "
    "visited in the order of their names. For a number N, +N means more and -N less.\n\n"
    "Operators: ( ) ! -not -a -and -o -or ,\n\n"
    "Options: -daystart -depth -files0-from FILE -follow -ignore_readdir_race -maxdepth N "
    "-mindepth N -mount -noleaf -nowarn -regextype TYPE -xdev\n\n"
    "Tests of names: -name -iname -path -ipath -wholename -iwholename -lname -ilname PATTERN, "
    "-regex -iregex REGEX\n\n"
    "Tests of times: -atime -ctime -mtime -used DAYS, -amin -cmin -mmin MINUTES, -newer -anewer "
    "-cnewer -newerXY FILE, -newerXt DATE\n\n"
    "Other tests: -type -xtype LETTERS, -size N[cwbkMG], -perm [-/]MODE, -links -inum -uid -gid N, "
    "-user -group NAME, -samefile FILE, -empty -readable -writable -executable -nouser -nogroup "
    "-true -false\n\n"
    "Actions: -print -print0 -ls -delete -prune -quit, -printf FORMAT, -fprint -fprint0 -fls FILE, "
    "-fprintf FILE FORMAT, -exec -execdir -ok -okdir COMMAND ; and -exec -execdir COMMAND {} +";

}  // namespace

Command Find() {
  return Spec<Args>("find", "[-H|-L|-P] [PATH]... [EXPRESSION]",
                    "Apply EXPRESSION to every file below each PATH, or the current directory.")
      .Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kNone)
      .Details(kDetails)
      .Inspect(Inspect)
      .Lacks(FindLacking)
      .Runs(Run);
}

}  // namespace shunt::commands
