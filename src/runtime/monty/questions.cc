#include "runtime/monty/questions.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "base/text.h"
#include "runtime/monty/stand_ins.h"

namespace shunt::runtime::monty {
namespace {

// CPython's, besides the exceptions. Monty is asked which of them it has.
constexpr std::string_view kBuiltins =
    "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod "
    "compile complex delattr dict dir divmod enumerate exit filter float format frozenset globals "
    "hash help hex id input int isinstance issubclass iter len list map max memoryview min next "
    "object oct open ord pow print property quit range repr reversed round set setattr slice "
    "sorted "
    "staticmethod str sum super tuple type vars zip __import__ __doc__ __spec__ __builtins__ "
    "__package__ Exception BaseException ExceptionGroup GeneratorExit KeyboardInterrupt "
    "StopIteration StopAsyncIteration";

// Values to try a method on, for a program that says the word. `@` stands for the module.
struct Samples {
  std::string_view word;
  std::string_view module;
  std::string_view values;
};

constexpr std::array kSamples{
    Samples{"open", "", "open('/dev/null')"},
    Samples{"pathlib", "pathlib", "@.Path('/dev/null'), @.Path('/').stat()"},
    Samples{"os", "os", "@.stat('/')"},
    Samples{"scandir", "os", "*list(@.scandir('/dev'))[:1]"},
    Samples{"re", "re", "@.compile(''), @.match('', '')"},
    Samples{"collections", "collections", "@.Counter(), @.deque(), @.namedtuple('T', 'a')(1)"},
    Samples{"datetime", "datetime", "@.datetime(2000, 1, 1), @.timedelta(1)"},
    Samples{"time", "time", "@.gmtime(0)"},
    Samples{"decimal", "decimal", "@.Decimal(1), @.getcontext()"},
    Samples{"hashlib", "hashlib", "@.md5()"},
    Samples{"random", "random", "@.Random(0)"},
    Samples{"io", "io", "@.StringIO()"},
    Samples{"csv", "csv", "@.DictReader([]), @.DictWriter(open('/dev/null'), [])"},
    Samples{"functools", "functools", "@.lru_cache(lambda: 0)"},
};

class Asker {
 public:
  Asker(const Tokens& tokens, const Outline& outline, const Layout& layout)
      : tokens_(tokens), outline_(outline), layout_(layout) {}

  Questions Run() {
    LearnOwnNames();
    for (const Import& import : outline_.imports) AskImport(import);
    const std::size_t imports_end = body_.size();
    auto import = outline_.imports.begin();
    for (std::size_t i = 0; i < tokens_.size();) {
      CheckBudget();
      if (import != outline_.imports.end() && import->first <= i) {
        i = (import++)->last + 1;
      } else {
        i = AskAt(i);
      }
    }
    if (needs_samples_) body_.insert(imports_end, MakeSamples());
    return {fmt::format("{}{}(_lacking + [-1])[0]\n", FindStandIn("_questions")->source, body_),
            std::move(reasons_)};
  }

 private:
  std::string_view Text(std::size_t i) const { return tokens_[i].text; }

  void LearnOwnNames() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      CheckBudget();
      if (layout_.Callee(i) == "namedtuple") LearnFields(i);
      if (!tokens_.IsName(i)) continue;
      const bool is_assigned = IsAmong(Text(i + 1), "= :") && layout_.StartsLine(i);
      const bool is_defined = IsAmong(Text(i - 1), "def class");
      const bool in_class = tokens_.Is(layout_.Header(is_defined ? i - 1 : i), "class");
      if (is_assigned || is_defined) (in_class ? own_members_ : own_variables_).insert(Text(i));
      if (IsAmong(Text(i - 1), "for as")) own_variables_.insert(Text(i));
      if (tokens_.Is(i - 2, "self") && tokens_.Is(i - 1, ".")) own_members_.insert(Text(i));
    }
  }

  void LearnFields(std::size_t open) {
    for (std::size_t i = open; i < tokens_[open].partner; ++i) {
      std::string_view rest = tokens_[i].literal;
      while (!rest.empty()) {
        const std::size_t size = std::min(rest.find_first_of("'\", "), rest.size());
        own_members_.insert(rest.substr(0, size));
        rest.remove_prefix(std::min(size + 1, rest.size()));
      }
    }
  }

  // The statement fails if Monty lacks something.
  void Ask(const std::string& statement, std::string reason) {
    if (!asked_.insert(statement).second) return;
    charge_.Add(3 * statement.size() + reason.size());
    body_ += fmt::format("try: {}\nexcept BaseException: _lacking.append({})\n", statement,
                         reasons_.size());
    reasons_.push_back(std::move(reason));
  }

  void AskImport(const Import& import) {
    if (import.from == "__future__") return;
    if (!import.from.empty()) Ask(fmt::format("import {}", import.from), "imports " + import.from);
    for (const Import::Item& item : import.items) {
      const std::string alias = item.alias.empty() ? "" : fmt::format(" as {}", item.alias);
      imported_.emplace(item.alias.empty() ? item.name.substr(0, item.name.find('.')) : item.alias);
      if (import.from.empty()) {
        Ask(fmt::format("import {}{}", item.name, alias), "imports " + item.name);
      } else {
        Ask(fmt::format("from {} import {}{}", import.from, item.name, alias),
            fmt::format("imports {}.{}", import.from, item.name));
      }
    }
  }

  // Returns the next token to look at.
  std::size_t AskAt(std::size_t i) {
    if (!tokens_.IsName(i)) return i + 1;
    if (const std::size_t end = LookUpKeyEnd(tokens_, i)) return end;
    if (tokens_.Is(i - 1, ".")) {
      AskMember(i);
      return i + 1;
    }
    const bool is_given = imported_.contains(Text(i)) || IsBuiltin(Text(i));
    if (!is_given || tokens_.Is(i + 1, "=") || tokens_.Is(i - 1, "def")) return i + 1;
    return AskPath(i);
  }

  bool IsBuiltin(std::string_view name) const {
    return !own_variables_.contains(name) &&
           (IsAmong(name, kBuiltins) || name.ends_with("Error") || name.ends_with("Warning"));
  }

  // As in `os.path.join(a, b)`, where the object is known.
  std::size_t AskPath(std::size_t first) {
    std::string path(Text(first));
    std::size_t last = first;
    for (; tokens_.Is(last + 1, ".") && tokens_.IsName(last + 2); last += 2) {
      path += fmt::format(".{}", Text(last + 2));
    }
    const std::string arguments = Arguments(last);
    Ask(fmt::format("_try(lambda _: {}{}, [0])", path, arguments), Reason(path, last));
    AskLiteral(path, last);
    return last + 1;
  }

  // As in `row.split()`, where it is not.
  void AskMember(std::size_t name) {
    const bool is_type_name = tokens_.Is(name, "__name__") && tokens_.Is(name - 2, ")") &&
                              layout_.Callee(tokens_[name - 2].partner) == "type";
    if (own_members_.contains(Text(name)) || is_type_name) return;
    needs_samples_ = true;
    Ask(fmt::format("_try(lambda _: _.{}{}, _samples)", Text(name), Arguments(name)),
        Reason(fmt::format(".{}", Text(name)), name));
  }

  std::string Reason(std::string_view what, std::size_t name) const {
    if (!tokens_.Is(name + 1, "(")) return fmt::format("uses {}", what);
    std::vector<std::string> keywords;
    for (const Range argument : ArgumentsOf(tokens_, name + 1)) {
      if (tokens_.Is(argument.first + 1, "="))
        keywords.push_back(fmt::format("{}=", Text(argument.first)));
    }
    return fmt::format("calls {}({})", what, Join(keywords, ", "));
  }

  // The text of an argument that is one constant, else nothing.
  std::string_view Constant(Range range) const {
    if (range.end != range.first + 1) return {};
    const Token token = tokens_[range.first];
    if (tokens_.IsString(range.first)) return token.literal;
    const bool is_constant =
        token.kind == Token::Kind::kLiteral || IsAmong(token.text, "True False None");
    return is_constant ? token.text : std::string_view{};
  }

  // Those of the call after `name`, if there is one, with none of the program's values but its
  // constants. The first is always empty, so that the call finds nothing to work on.
  std::string Arguments(std::size_t name) const {
    if (!tokens_.Is(name + 1, "(")) return {};
    std::vector<std::string> arguments;
    bool is_spread = false;
    for (Range range : ArgumentsOf(tokens_, name + 1)) {
      is_spread = is_spread || tokens_.Is(range.first, "*");
      if (tokens_.Is(range.first, "*")) continue;
      std::string keyword;
      if (tokens_.Is(range.first + 1, "=")) {
        keyword = fmt::format("{}=", Text(range.first));
        range.first += 2;
      }
      const std::string_view value = arguments.empty() && keyword.empty() ? "" : Constant(range);
      arguments.push_back(keyword + std::string(value.empty() ? "''" : value));
    }
    if (is_spread) arguments.insert(arguments.begin(), "*_spread");
    return fmt::format("({})", Join(arguments, ", "));
  }

  // Patterns and date formats are small languages, of which Monty has dialects.
  void AskLiteral(const std::string& path, std::size_t name) {
    if (!tokens_.Is(name + 1, "(")) return;
    const std::vector<Range> arguments = ArgumentsOf(tokens_, name + 1);
    if (arguments.empty()) return;
    const std::string_view root = Text(name - 2);
    const std::string_view pattern = Constant(arguments.front());
    if (outline_.ModuleOf(root) == "re" && !tokens_.Is(name, "escape") && !pattern.empty()) {
      const bool repeats = !IsAmong(Text(name), "match search fullmatch");
      const bool is_verbose = outline_.words.contains("VERBOSE");
      Ask(fmt::format("_try_pattern({}.compile({}, {}), {})", root, pattern, is_verbose ? 64 : 0,
                      repeats ? "True" : "False"),
          fmt::format("has a pattern that Monty reads otherwise, in {}()", path));
    }
    if (!tokens_.Is(name, "strptime")) return;
    const std::string_view given = Constant(arguments.back());
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      CheckBudget();
      const std::string_view format = tokens_[i].literal;
      if (given.empty() ? !format.contains('%') : format != given) continue;
      Ask(fmt::format("_try_format({})", format), "parses a date that Monty cannot");
    }
  }

  std::string MakeSamples() const {
    std::string code;
    for (const Samples& samples : kSamples) {
      if (!outline_.words.contains(samples.word)) continue;
      const std::string alias = fmt::format("_{}", samples.module);
      std::string values(samples.values);
      for (std::size_t at = 0; (at = values.find('@', at)) != std::string::npos; ++at) {
        values.replace(at, 1, alias);
      }
      code += "try:\n";
      if (!samples.module.empty()) code += fmt::format(" import {} as {}\n", samples.module, alias);
      code += fmt::format(" _samples += [{}]\nexcept Exception: pass\n", values);
    }
    return code;
  }

  const Tokens& tokens_;
  const Outline& outline_;
  const Layout& layout_;
  Outline::Names imported_;
  std::set<std::string_view> own_variables_;
  std::set<std::string_view> own_members_;
  std::set<std::string> asked_;
  std::vector<std::string> reasons_;
  std::string body_;
  bool needs_samples_ = false;
  MemoryCharge charge_;
};

}  // namespace

Questions MakeQuestions(const Tokens& tokens, const Outline& outline, const Layout& layout) {
  return Asker(tokens, outline, layout).Run();
}

}  // namespace shunt::runtime::monty
