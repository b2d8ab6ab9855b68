#include <array>

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "commands/files/describe.h"
#include "commands/files/find/primaries.h"
#include "commands/files/mode_change.h"
#include "toolkit/quote.h"

namespace shunt::commands::find {
namespace {

template <bool Value>
Predicate Constant(Search& /*search*/, const Term& /*term*/) {
  return [] { return Value; };
}

bool IgnoresCase(const Term& term) { return term.name.starts_with("-i"); }

Pattern PatternOf(const Term& term) {
  return Pattern(term.argument(), {.ignore_case = IgnoresCase(term)});
}

Predicate Name(Search& search, const Term& term) {
  return [&search, pattern = PatternOf(term)] { return pattern.Matches(search.walk->name()); };
}

Predicate Path(Search& search, const Term& term) {
  return [&search, pattern = PatternOf(term)] { return pattern.Matches(search.path()); };
}

Predicate LinkText(Search& search, const Term& term) {
  return [&search, pattern = PatternOf(term)] {
    if (search.walk->type() != FileType::kSymlink) return false;
    const Expected<std::string> text = search.ctx.files.ReadLink(search.path());
    if (!text) search.Failed(search.path(), text.error());
    return text && pattern.Matches(*text);
  };
}

Predicate MatchesRegex(Search& search, const Term& term) {
  const auto regex = Regex::Compile(
      term.argument(),
      {.syntax = search.regex_syntax, .ignore_case = IgnoresCase(term), .whole_line = true});
  if (!regex)
    Die("failed to compile regular expression '{}': {}", term.argument(), regex.error().message);
  return [&search, regex = *regex] { return regex.Contains(search.path()); };
}

std::string TypeLetters(const Term& term) {
  const std::string& list = term.argument();
  if (list.empty()) Die("Arguments to {} should contain at least one letter", term.name);
  std::string letters;
  for (std::size_t i = 0; i < list.size(); i += 2) {
    const char letter = list[i];
    if (!std::string_view("bcdpfls").contains(letter)) {
      Die("Unknown argument to {}: {}", term.name, letter);
    }
    if (letters.contains(letter)) {
      Die("Duplicate file type '{}' in the argument list to {}.", letter, term.name);
    }
    if (i + 1 < list.size() && list[i + 1] != ',') {
      Die("Must separate multiple arguments to {} using: ','", term.name);
    }
    letters += letter;
  }
  if (list.ends_with(',')) {
    Die("Last file type in list argument to {} is missing, i.e., list is ending on: ','",
        term.name);
  }
  return letters;
}

Predicate Type(Search& search, const Term& term) {
  return [&search, letters = TypeLetters(term)] {
    return letters.contains(TypeLetter(search.walk->type()));
  };
}

// Follows a link exactly if the search does not.
Predicate OtherType(Search& search, const Term& term) {
  return [&search, letters = TypeLetters(term)] {
    const Walker& walk = *search.walk;
    const auto other = search.ctx.files.Stat(walk.path(), Follow{walk.follow() == Follow::kNo});
    if (!other && other.error().code != ENOENT && other.error().code != ENOTDIR) {
      search.Failed(walk.path(), other.error());
      return false;
    }
    return letters.contains(TypeLetter(other ? other->type : walk.type()));
  };
}

Predicate Empty(Search& search, const Term& /*term*/) {
  return OnInfo(search, [&search](const FileInfo& info) {
    if (!info.is_directory()) return info.is_regular() && info.size == 0;
    const Expected<std::vector<DirEntry>> entries = search.walk->List();
    if (!entries) search.Failed(search.path(), entries.error());
    return entries && entries->empty();
  });
}

std::uint64_t SizeUnit(char letter) {
  switch (letter) {
    case 'b': return 512;
    case 'c': return 1;
    case 'w': return 2;
    case 'k': return 1 << 10;
    case 'M': return 1 << 20;
    case 'G': return 1 << 30;
    default: Die("invalid -size type `{}'", letter);
  }
}

Predicate Size(Search& search, const Term& term) {
  std::string_view text = term.argument();
  if (text.empty()) Die("invalid null argument to -size");
  const bool has_unit = !IsDigit(text.back());
  const std::uint64_t unit = SizeUnit(has_unit ? text.back() : 'b');
  text.remove_suffix(has_unit ? 1 : 0);
  const Comparison comparison = Comparison::Take(text);
  const std::optional<std::uint64_t> count = ParseInteger<std::uint64_t>(text);
  if (!count) Die("Invalid argument `{}' to -size", term.argument());
  return OnInfo(search, [=](const FileInfo& info) {
    return comparison.Holds((info.size + unit - 1) / unit, *count);
  });
}

Predicate Number(Search& search, const Term& term) {
  std::string_view text = term.argument();
  const Comparison comparison = Comparison::Take(text);
  const std::optional<std::uint64_t> limit = ParseInteger<std::uint64_t>(text);
  if (!limit) DieOfArgument(term);
  return OnInfo(search, [=, name = term.name](const FileInfo& info) {
    return comparison.Holds(name == "-inum"    ? info.inode
                            : name == "-links" ? info.links
                                               : kUserId,
                            *limit);
  });
}

Predicate Owner(Search& /*search*/, const Term& term) {
  const std::string& name = term.argument();
  const std::optional<std::uint32_t> id = name == kUserName ? kUserId
                                          : name == "root"  ? 0
                                                            : ParseInteger<std::uint32_t>(name);
  if (!id) {
    Die("{} is not the name of {}", QuoteValue(name),
        term.name == "-user" ? "a known user" : "an existing group");
  }
  return [owns = id == kUserId] { return owns; };
}

Predicate Mode(Search& search, const Term& term) {
  std::string_view text = term.argument();
  const char kind = text.starts_with('-') || text.starts_with('/') ? text.front() : '=';
  text.remove_prefix(kind == '=' ? 0 : 1);
  const std::optional<ModeChange> change = ModeChange::Parse(text);
  // This once meant what /MODE means now.
  const bool obsolete = text.size() > 1 && text.front() == '+' && IsDigit(text[1]);
  if (!change || obsolete) Die("invalid mode {}", QuoteValue(term.argument()));
  return OnInfo(search, [=](const FileInfo& info) {
    const std::uint32_t bits = change->Apply(0, info.is_directory(), 0);
    if (kind == '/') return bits == 0 || (info.mode & bits) != 0;
    return (kind == '-' ? info.mode & bits : info.mode) == bits;
  });
}

template <Permission Wanted>
Predicate Allows(Search& search, const Term& /*term*/) {
  return [&search] { return search.ctx.files.Access(search.path(), Wanted).has_value(); };
}

Predicate SameFile(Search& search, const Term& term) {
  return OnInfo(search, [other = ReferenceInfo(search, term)](const FileInfo& info) {
    return info.IsSameFile(other);
  });
}

}  // namespace

Comparison Comparison::Take(std::string_view& text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return {};
  const Comparison comparison{text.front()};
  text.remove_prefix(1);
  return comparison;
}

void DieOfArgument(const Term& term) {
  Die("invalid argument `{}' to `{}'", term.argument(), term.name);
}

FileInfo ReferenceInfo(Search& search, const Term& term) {
  const Files& files = search.ctx.files;
  Expected<FileInfo> info =
      files.Stat(term.argument(), Follow{search.follow != FollowLinks::kNever});
  if (!info) info = files.Stat(term.argument(), Follow::kNo);
  if (!info) Die("{}: {}", QuoteValue(term.argument()), info.error().Message());
  return *info;
}

std::span<const Primary> Tests() {
  using enum Primary::Takes;
  static constexpr auto kTests = std::to_array<Primary>({
      {"-empty", kNothing, Empty},
      {"-executable", kNothing, Allows<Permission::kExecute>},
      {"-false", kNothing, Constant<false>},
      {"-gid", kText, Number},
      {"-group", kText, Owner},
      {"-ilname", kText, LinkText},
      {"-iname", kText, Name},
      {"-inum", kText, Number},
      {"-ipath", kText, Path},
      {"-iregex", kText, MatchesRegex},
      {"-iwholename", kText, Path},
      {"-links", kText, Number},
      {"-lname", kText, LinkText},
      {"-name", kText, Name},
      {"-nogroup", kNothing, Constant<false>},
      {"-nouser", kNothing, Constant<false>},
      {"-path", kText, Path},
      {"-perm", kText, Mode},
      {"-readable", kNothing, Allows<Permission::kRead>},
      {"-regex", kText, MatchesRegex},
      {"-samefile", kFileToRead, SameFile},
      {"-size", kText, Size},
      {"-true", kNothing, Constant<true>},
      {"-type", kText, Type},
      {"-uid", kText, Number},
      {"-user", kText, Owner},
      {"-wholename", kText, Path},
      {"-writable", kNothing, Allows<Permission::kWrite>},
      {"-xtype", kText, OtherType},
  });
  return kTests;
}

}  // namespace shunt::commands::find
