#include <array>

#include "base/text/text.h"
#include "commands/files/find/primaries.h"
#include "toolkit/quote.h"

namespace shunt::commands::find {
namespace {

bool Always() { return true; }

Predicate ChangeNothing(Search& /*search*/, const Term& /*term*/) { return Always; }

template <auto Member, auto Value>
Predicate Set(Search& search, const Term& /*term*/) {
  search.*Member = Value;
  return Always;
}

template <auto Member>
Predicate SetDepth(Search& search, const Term& term) {
  const std::optional<std::uint64_t> depth = ParseInteger<std::uint64_t>(term.argument());
  if (!depth) {
    Die("Expected a positive decimal integer argument to {}, but got {}", term.name,
        QuoteValue(term.argument()));
  }
  search.*Member = *depth;
  return Always;
}

Predicate SetDayStart(Search& search, const Term& /*term*/) {
  std::tm tomorrow = search.zone.ToLocal(search.started.seconds).value_or(std::tm());
  tomorrow.tm_hour = tomorrow.tm_min = tomorrow.tm_sec = 0;
  ++tomorrow.tm_mday;
  search.midnight = search.zone.FromLocal(tomorrow);
  return Always;
}

Predicate SetRegexType(Search& search, const Term& term) {
  using enum RegexSyntax;
  static constexpr std::array<std::pair<std::string_view, RegexSyntax>, 13> kTypes{{
      {"findutils-default", kEmacs},
      {"ed", kBasic},
      {"emacs", kEmacs},
      {"gnu-awk", kAwk},
      {"grep", kGrepBasic},
      {"posix-awk", kAwk},
      {"awk", kAwk},
      {"posix-basic", kBasic},
      {"posix-egrep", kGrepExtended},
      {"egrep", kGrepExtended},
      {"posix-extended", kExtended},
      {"posix-minimal-basic", kBasic},
      {"sed", kBasic},
  }};
  std::vector<std::string> names;
  for (const auto& [name, syntax] : kTypes) {
    if (name == term.argument()) {
      search.regex_syntax = syntax;
      return Always;
    }
    names.push_back(QuoteValue(name));
  }
  Die("Unknown regular expression type {}; valid types are {}.", QuoteValue(term.argument()),
      Join(names, ", "));
}

Predicate SetRootsFile(Search& search, const Term& term) {
  search.roots_file = term.argument();
  return Always;
}

}  // namespace

std::span<const Primary> Options() {
  using enum Primary::Takes;
  static constexpr auto kOptions = std::to_array<Primary>({
      {"-d", kNothing, Set<&Search::contents_first, true>},
      {"-daystart", kNothing, SetDayStart},
      {"-depth", kNothing, Set<&Search::contents_first, true>},
      {"-files0-from", kFileToRead, SetRootsFile},
      {"-follow", kNothing, Set<&Search::follow, FollowLinks::kAlways>},
      {"-ignore_readdir_race", kNothing, Set<&Search::ignore_vanished, true>},
      {"-maxdepth", kText, SetDepth<&Search::max_depth>},
      {"-mindepth", kText, SetDepth<&Search::min_depth>},
      {"-mount", kNothing, Set<&Search::one_file_system, true>},
      {"-noignore_readdir_race", kNothing, Set<&Search::ignore_vanished, false>},
      {"-regextype", kText, SetRegexType},
      {"-xdev", kNothing, Set<&Search::one_file_system, true>},
      // These two ask for what happens anyway.
      {"-noleaf", kNothing, ChangeNothing},
      {"-nowarn", kNothing, ChangeNothing},
  });
  return kOptions;
}

}  // namespace shunt::commands::find
