#include "runtime/monty/differences.h"

#include <fmt/core.h>

#include <set>

namespace shunt::runtime::monty {
namespace {

constexpr std::string_view kHostCalls =
    "open input sleep read readline readlines write read_text read_bytes write_text write_bytes "
    "stat exists isfile isdir islink is_file is_dir is_symlink getsize getmtime listdir scandir "
    "walk glob rglob iterdir resolve realpath mkdir makedirs unlink rename getenv environ";
constexpr std::string_view kChanges = "append extend insert add pop popleft remove update clear";
constexpr std::string_view kOtherEffects = "print global nonlocal raise next";
constexpr std::string_view kTakesFunction =
    "map filter reduce starmap takewhile dropwhile filterfalse defaultdict";
constexpr std::string_view kIgnoresOrder = "sorted sum len min max any all set frozenset";
constexpr std::string_view kShowsOrder = "print list tuple join enumerate zip map iter str repr";
constexpr std::string_view kSetOperations = "union intersection difference symmetric_difference";
constexpr std::string_view kFileErrors =
    "Exception OSError IOError FileNotFoundError FileExistsError PermissionError "
    "IsADirectoryError NotADirectoryError";
constexpr std::string_view kPlainMethods = "__init__ __post_init__ __enter__ __exit__ __call__";
// Monty calls these from its own code, which cannot wait for the host.
constexpr std::string_view kCalledMethods =
    "__repr__ __str__ __eq__ __hash__ __iter__ __next__ __contains__ __getitem__ __add__";

class Finder {
 public:
  Finder(const Tokens& tokens, const Outline& outline, const Layout& layout)
      : tokens_(tokens), outline_(outline), layout_(layout) {}

  Misfit Run() {
    Learn();
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      CheckBudget();
      for (const auto rule :
           {&Finder::Interpreter, &Finder::Definition, &Finder::Errors, &Finder::Callback,
            &Finder::Generator, &Finder::Iterator, &Finder::SetOrder}) {
        if (Misfit misfit = (this->*rule)(i)) return misfit;
      }
    }
    return std::nullopt;
  }

 private:
  using Names = std::set<std::string_view>;

  std::string_view Text(std::size_t i) const { return tokens_[i].text; }
  bool IsIn(std::size_t i, std::string_view words) const { return IsAmong(Text(i), words); }
  bool Calls(std::size_t i, std::string_view names) const {
    return tokens_.Is(i + 1, "(") && IsIn(i, names);
  }
  bool Imports(std::string_view module) const { return outline_.modules.contains(module); }
  bool Says(std::string_view words) const {
    return std::ranges::any_of(outline_.words, [&](auto& word) { return IsAmong(word, words); });
  }
  Range Inside(std::size_t open) const { return {open + 1, tokens_[open].partner}; }

  bool Mentions(Range range, std::string_view words, const Names& functions = {}) const {
    for (std::size_t i = range.first; i < range.end; ++i) {
      CheckBudget();
      if (tokens_.IsName(i) && (IsIn(i, words) || functions.contains(Text(i)))) return true;
    }
    return false;
  }
  bool ReachesHost(Range range) const { return Mentions(range, kHostCalls, reach_host_); }
  bool HasEffect(Range range) const {
    return Mentions(range, kChanges, have_effects_) || Mentions(range, kOtherEffects) ||
           Mentions(range, "write input sleep");
  }

  void Learn() {
    std::vector<std::size_t> definitions;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_.Is(i, "def")) definitions.push_back(i);
      if (tokens_.Is(i, "def") && !tokens_.Is(layout_.Header(i), "class"))
        functions_.insert(Text(i + 1));
      if (tokens_.Is(i, "=") && layout_.Bracket(i) == Layout::kNone &&
          tokens_.EndsStatement(SetEnd(i + 1).value_or(i))) {
        sets_.insert(Text(i - 1));
      }
    }
    for (std::size_t known = SIZE_MAX; known != reach_host_.size() + have_effects_.size();) {
      known = reach_host_.size() + have_effects_.size();
      for (const std::size_t i : definitions) {
        if (ReachesHost(layout_.Block(i))) reach_host_.insert(Text(i + 1));
        if (HasEffect(layout_.Block(i))) have_effects_.insert(Text(i + 1));
      }
    }
    has_endless_ = Imports("itertools") && Says("count cycle repeat");
    lists_paths_ = Imports("pathlib") && Says("glob rglob iterdir");
  }

  Misfit Interpreter(std::size_t i) const {
    if (tokens_.IsVariable(i) && Calls(i, "eval exec getattr hasattr locals"))
      return fmt::format("calls {}, which hides what it needs", Text(i));
    const auto sys = outline_.modules.find("sys");
    if (sys != outline_.modules.end() && sys->second.contains(Text(i)) &&
        IsIn(i, "platform version version_info hexversion implementation setrecursionlimit")) {
      return fmt::format("uses sys.{}", Text(i));
    }
    const auto typing = outline_.modules.find("typing");
    const std::size_t name = outline_.ModuleOf(Text(i)) == "typing" ? i + 2 : i;
    if (typing != outline_.modules.end() && typing->second.contains(Text(name)) &&
        tokens_.Is(i - 1, "=")) {
      return fmt::format("uses typing.{} as a value", Text(name));
    }
    return std::nullopt;
  }

  Misfit Definition(std::size_t i) const {
    const std::string_view name = Text(i);
    if (tokens_.IsVariable(i) && functions_.contains(name) && tokens_.Is(i + 1, ".") &&
        !Calls(i + 2, "cache_info cache_clear")) {
      return fmt::format("uses an attribute of the function {}", name);
    }
    if (!tokens_.Is(i - 1, "def") || !name.starts_with("__") || !name.ends_with("__") ||
        IsIn(i, kPlainMethods) || (IsIn(i, kCalledMethods) && !reach_host_.contains(name))) {
      return std::nullopt;
    }
    return fmt::format("defines {}", name);
  }

  Misfit Errors(std::size_t i) const {
    const bool makes_error = tokens_.Is(i, "raise") && tokens_.Is(i + 2, "(") &&
                             !tokens_.Is(i + 1, "SystemExit") && !tokens_.Is(i + 3, ")");
    if (makes_error && (!tokens_.IsString(i + 3) || ArgumentsOf(tokens_, i + 2).size() > 1))
      return fmt::format("raises {} with what may not be one string", Text(i + 1));
    if (!tokens_.Is(i, "except")) return std::nullopt;
    Range kinds{i + 1, tokens_.Skip(i + 1)};
    while (tokens_.Is(kinds.end, ".")) kinds.end += 2;
    if (!tokens_.Is(kinds.end, "as")) return std::nullopt;
    if (Mentions(kinds, "KeyError LookupError")) return "looks at a KeyError";
    if (Mentions(kinds, kFileErrors) && (Imports("os") || Imports("pathlib")))
      return "looks at the error of a file operation";
    if (Mentions(kinds, "JSONDecodeError ValueError Exception") && Imports("json"))
      return "looks at the error of a JSON text";
    return std::nullopt;
  }

  Misfit Callback(std::size_t i) const {
    if (!Calls(i, kTakesFunction) && !Calls(i, "sort groupby")) return std::nullopt;
    const std::vector<Range> arguments = ArgumentsOf(tokens_, i + 1);
    if (tokens_.Is(i, "sort") && lists_paths_) return "may sort paths in place";
    if (arguments.empty()) return std::nullopt;
    const Range function = tokens_.Is(i, "groupby") ? arguments.back() : arguments.front();
    if (ReachesHost(function)) return fmt::format("uses files or streams inside {}()", Text(i));
    if (IsIn(i, "map filter") && HasEffect(function))
      return fmt::format("relies on when {}() calls its function", Text(i));
    return std::nullopt;
  }

  Misfit Generator(std::size_t open) const {
    if (!tokens_.Is(open, "(") || !tokens_.Encloses(open, "for")) return std::nullopt;
    const std::string_view callee = layout_.Callee(open);
    if (IsAmong(callee, "sum min max sorted list tuple set dict join Counter")) return std::nullopt;
    const Range range = Inside(open);
    const bool may_be_long = has_endless_ || (callee == "next" && Mentions(range, "range"));
    if (!may_be_long && !HasEffect(range) && !Mentions(range, "stdin")) return std::nullopt;
    return "relies on a generator expression being lazy";
  }

  Misfit Iterator(std::size_t i) const {
    if (!tokens_.IsVariable(i) || !Calls(i, "map filter zip enumerate")) return std::nullopt;
    if (tokens_.Is(i - 1, "=") || (has_endless_ && !tokens_.Is(i, "zip")) || ChangesItsSource(i))
      return fmt::format("relies on {}() being lazy", Text(i));
    return std::nullopt;
  }

  // As in `for i, x in enumerate(xs): xs[i + 1] += x`.
  bool ChangesItsSource(std::size_t call) const {
    if (!tokens_.Is(call - 1, "in") || layout_.Bracket(call) != Layout::kNone) return false;
    const std::size_t end = layout_.Block(call).end;
    for (const Range argument : ArgumentsOf(tokens_, call + 1)) {
      if (argument.end != argument.first + 1) continue;
      for (std::size_t i = tokens_.Skip(call + 1); i < end; ++i) {
        CheckBudget();
        if (!tokens_.Is(i, Text(argument.first))) continue;
        if (tokens_.Is(i + 1, ".") && (IsIn(i + 2, kChanges) || IsIn(i + 2, kHostCalls)))
          return true;
        if (tokens_.Is(i - 2, "next")) return true;
        const std::size_t after = tokens_.Skip(i + 1);
        if (tokens_.Is(i + 1, "[") && after > i + 4 && IsIn(after, "= += -= *=")) return true;
      }
    }
    return false;
  }

  // The braces of an f-string follow a value, as a display's never do.
  bool IsField(std::size_t open) const {
    return tokens_.Is(open, "{") &&
           (tokens_[open - 1].kind == Token::Kind::kLiteral || tokens_.Is(open - 1, "}"));
  }

  // The end of the expression at `first`, if it is seen to be a set.
  std::optional<std::size_t> SetEnd(std::size_t first) const {
    std::size_t end = first + 1;
    if (tokens_.IsVariable(first) && Calls(first, "set frozenset")) {
      end = tokens_.Skip(first + 1);
    } else if (tokens_.Is(first, "{") && !IsField(first) && !IsIn(first + 1, "} *") &&
               !tokens_.Encloses(first, ":")) {
      end = tokens_.Skip(first);
    } else if (!tokens_.IsName(first) || !sets_.contains(Text(first))) {
      return std::nullopt;
    }
    while (true) {
      CheckBudget();
      if (tokens_.Is(end, ".") && Calls(end + 1, kSetOperations)) {
        end = tokens_.Skip(end + 2);
      } else if (IsIn(end, "& | - ^")) {
        end = tokens_.Skip(tokens_.Is(end + 2, "(") ? end + 2 : end + 1);
      } else {
        return end;
      }
    }
  }

  bool IsLoopSource(std::size_t first) const {
    if (!tokens_.Is(first - 1, "in")) return false;
    std::size_t i = first - 2;
    while (!IsIn(i, "for if and or not in") && (tokens_.IsName(i) || IsIn(i, ", ( )"))) --i;
    return tokens_.Is(i, "for");
  }

  bool IgnoresOrder(std::size_t open) const {
    return IsAmong(layout_.Callee(open), kIgnoresOrder) && !tokens_.Encloses(open, "key");
  }

  Misfit SetOrder(std::size_t first) const {
    const std::optional<std::size_t> end = SetEnd(first);
    if (!end) return std::nullopt;
    const std::size_t open = layout_.Bracket(first);
    const bool is_argument = IsIn(first - 1, "( , *") && IsIn(*end, ", )");
    const bool is_seen = IsLoopSource(first) ||
                         (open + 1 == first && IsField(open) && tokens_.Is(*end, "}")) ||
                         (tokens_.Is(*end, ".") && tokens_.Is(*end + 1, "pop")) ||
                         (is_argument && IsAmong(layout_.Callee(open), kShowsOrder)) ||
                         (is_argument && tokens_.Encloses(open, "key"));
    if (!is_seen || IgnoresOrder(open) || IgnoresOrder(layout_.Bracket(open))) return std::nullopt;
    return "may show the order of a set";
  }

  const Tokens& tokens_;
  const Outline& outline_;
  const Layout& layout_;
  Names functions_;
  Names reach_host_;
  Names have_effects_;
  Names sets_;
  bool has_endless_ = false;
  bool lists_paths_ = false;
};

}  // namespace

Misfit FindDifference(const Tokens& tokens, const Outline& outline, const Layout& layout) {
  return Finder(tokens, outline, layout).Run();
}

}  // namespace shunt::runtime::monty
