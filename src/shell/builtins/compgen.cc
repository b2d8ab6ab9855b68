// compgen, which scripts use to list names and to test globs.
#include <algorithm>

#include "base/scope_exit.h"
#include "base/tasks/signals.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

// Collects the candidates that start with a word.
struct Matches {
  void Offer(std::string_view candidate) {
    if (candidate.starts_with(word)) found.emplace_back(candidate);
  }

  Shell& shell;
  std::string_view word;
  std::vector<std::string> found;
};

void OfferAliases(Matches& matches) {
  for (const auto& [name, value] : *matches.shell.aliases) matches.Offer(name);
}

void OfferFunctions(Matches& matches) {
  for (const auto& [name, function] : *matches.shell.functions) matches.Offer(name);
}

template <bool kEnabled, bool kDisabled>
void OfferBuiltins(Matches& matches) {
  for (const BuiltinEntry& entry : AllBuiltins()) {
    if (IsEnabled(matches.shell, entry) ? kEnabled : kDisabled) matches.Offer(entry.builtin.name);
  }
}

template <unsigned kAnyOf>
void OfferVariables(Matches& matches) {
  for (const std::string& name : VariableNames(matches.shell)) {
    if (kAnyOf == 0 || (GetAttributes(matches.shell, name).value_or(0) & kAnyOf) != 0)
      matches.Offer(name);
  }
}

template <auto kList>
void OfferOptions(Matches& matches) {
  for (const OptionName& option : kList()) matches.Offer(option.name);
}

void OfferKeywords(Matches& matches) {
  constexpr std::string_view kKeywords =
      "if then else elif fi case esac for select while until do done in function time { } ! [[ ]] "
      "coproc";
  for (const std::string_view keyword : Split(kKeywords, ' ')) matches.Offer(keyword);
}

void OfferSignals(Matches& matches) {
  matches.Offer("EXIT");
  for (int number = 1; number <= kHighestSignal; ++number) {
    if (const std::string name = SignalName(number); !name.empty()) matches.Offer("SIG" + name);
  }
  for (const std::string_view event : {"DEBUG", "ERR", "RETURN"}) matches.Offer(event);
}

void OfferCommands(Matches& matches) {
  OfferAliases(matches);
  OfferKeywords(matches);
  OfferFunctions(matches);
  OfferBuiltins<true, false>(matches);
  for (const std::string& name : matches.shell.services->commands.catalog.CommandNames())
    matches.Offer(name);
}

template <bool kDirectoriesOnly>
void OfferFiles(Matches& matches) {
  const Files files = matches.shell.files();
  const std::string directory(matches.word.substr(0, matches.word.rfind('/') + 1));
  const Expected<std::vector<DirEntry>> entries = files.List(directory.empty() ? "." : directory);
  if (!entries) return;
  for (const DirEntry& entry : *entries) {
    const std::string path = directory + entry.name;
    if (!kDirectoriesOnly || files.IsDirectory(path)) matches.Offer(path);
  }
}

void OfferUser(Matches& matches) { matches.Offer(kUserName); }

struct Action {
  std::string_view name;
  char letter;
  void (*offer)(Matches& matches);
};

// In the order in which bash lists their results.
constexpr Action kActions[] = {
    {"alias", 'a', OfferAliases},
    {"arrayvar", 0, OfferVariables<kAnyArray>},
    {"builtin", 'b', OfferBuiltins<true, true>},
    {"disabled", 0, OfferBuiltins<false, true>},
    {"enabled", 0, OfferBuiltins<true, false>},
    {"export", 'e', OfferVariables<kExported>},
    {"function", 0, OfferFunctions},
    {"helptopic", 0, OfferBuiltins<true, true>},
    {"keyword", 'k', OfferKeywords},
    {"setopt", 0, OfferOptions<SetOptions>},
    {"shopt", 0, OfferOptions<ShoptOptions>},
    {"signal", 0, OfferSignals},
    {"variable", 'v', OfferVariables<0>},
    {"command", 'c', OfferCommands},
    {"file", 'f', OfferFiles<false>},
    {"user", 'u', OfferUser},
    {"group", 'g', OfferUser},
    {"directory", 'd', OfferFiles<true>},
};

// Expands `text` as one word of a command, with globs or without.
std::vector<std::string> Expand(Shell& shell, std::string_view text, bool globs) {
  const Options before = shell.options;
  const ScopeExit restore([&] { shell.options = before; });
  shell.options.noglob = !globs;
  shell.options.nullglob = true;
  shell.options.failglob = false;
  const auto arena = std::make_shared<syntax::Arena>();
  std::vector<std::string> fields;
  if (const auto word = syntax::ParseWord(*arena, text)) ExpandWords(shell, {*word, 1}, fields);
  return fields;
}

void AddGlobMatches(Matches& matches, std::string_view pattern) {
  std::string word;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (std::string_view("$`'\"{}~<>").contains(pattern[i])) word += '\\';
    word += pattern[i];
    if (pattern[i] == '\\' && i + 1 < pattern.size()) word += pattern[++i];
  }
  for (std::string& path : Expand(matches.shell, word, true)) {
    if (matches.shell.files().Stat(path, Follow::kNo)) matches.found.push_back(std::move(path));
  }
}

// The list is cut at the characters of IFS that stand outside quotes and brackets.
void OfferWords(Matches& matches, std::string_view list) {
  const std::string separators = GetVariable(matches.shell, "IFS").value_or(" \t\n");
  size_t start = 0;
  std::string closers;
  for (size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (closers.empty() && separators.contains(list[i]))) {
      const std::string_view word = list.substr(start, i - start);
      for (const std::string& field : Expand(matches.shell, word, false)) matches.Offer(field);
      start = i + 1;
    } else if (closers.ends_with(list[i])) {
      closers.pop_back();
    } else if (closers.ends_with('\'')) {
      continue;
    } else if (list[i] == '\\' && i + 1 < list.size()) {
      ++i;
    } else if (const size_t kind = std::string_view("'\"`({").find(list[i]);
               kind != std::string_view::npos) {
      closers += "'\"`)}"[kind];
    }
  }
}

void Filter(Matches& matches, std::string_view filter) {
  const bool extended = matches.shell.options.extglob;
  const bool keeps = filter.starts_with('!') && !(extended && filter.starts_with("!("));
  std::string text;
  for (const char c : filter.substr(keeps ? 1 : 0)) {
    text += c == '&' && !text.ends_with('\\') ? EscapeGlob(matches.word) : std::string(1, c);
  }
  const Pattern pattern(text, {.extended = extended});
  std::erase_if(matches.found,
                [&](const std::string& match) { return pattern.Matches(match) != keeps; });
}

bool CheckSupport(Invocation& call, const BuiltinOptions& options) {
  if (const char letter = options.LastOf("jsoFC")) {
    call.Warn("-{}: this option is not supported", letter);
    return false;
  }
  for (const auto& [letter, value] : options.values) {
    if (letter != 'A' || std::ranges::count(kActions, value, &Action::name) > 0) continue;
    call.Warn("{}: invalid action name", value);
    return false;
  }
  return true;
}

}  // namespace

int CompgenBuiltin(Invocation& call) {
  if (call.args.empty()) return 0;
  const std::optional<BuiltinOptions> options =
      ParseOptions(call, "abcdefgjksuvo:A:G:W:P:S:X:F:C:");
  if (!options || !CheckSupport(call, *options)) return kUsageStatus;
  Matches matches{call.shell};
  if (!options->operands.empty()) matches.word = options->operands.front();
  for (const Action& action : kActions) {
    const bool is_named = std::ranges::count(options->values, std::pair('A', action.name)) > 0;
    if (is_named || options->Has(action.letter)) action.offer(matches);
  }
  if (const auto pattern = options->Value('G')) AddGlobMatches(matches, *pattern);
  if (const auto list = options->Value('W')) OfferWords(matches, *list);
  if (const auto filter = options->Value('X')) Filter(matches, *filter);
  const std::string_view prefix = options->Value('P').value_or("");
  const std::string_view suffix = options->Value('S').value_or("");
  for (const std::string& match : matches.found) call.out.Print("{}{}{}\n", prefix, match, suffix);
  return matches.found.empty() ? 1 : 0;
}

}  // namespace shunt::shell
