#include "runtime/monty/adapt.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/result.h"
#include "base/text/text.h"
#include "runtime/monty/outline.h"
#include "runtime/monty/stand_ins.h"

namespace shunt::runtime::monty {
namespace {

// Whether `word` is in `words`, which spaces separate.
bool IsAmong(std::string_view word, std::string_view words) {
  return std::ranges::count(Split(words, ' '), word) > 0;
}

// Where `key=OBJECT.METHOD` ends, if `first` is such an OBJECT and METHOD one that looks an item
// up. Otherwise zero.
std::size_t LookUpKeyEnd(const Tokens& tokens, std::size_t first) {
  if (!tokens.Is(first - 2, "key") || !tokens.Is(first - 1, "=") || !tokens.IsName(first)) return 0;
  std::size_t last = first;
  while (tokens.Is(last + 1, ".") && tokens.IsName(last + 2)) last += 2;
  const bool matches = last > first && IsAmong(tokens[last].text, "get count index") &&
                       IsAmong(tokens[last + 1].text, ", )");
  return matches ? last + 1 : 0;
}

// Monty's own version of these is faster, and right unless the program says one of the words.
struct Condition {
  std::string_view member;
  std::string_view words;
};

constexpr std::string_view kChangesDict = "]= del setdefault update pop clear";
constexpr std::string_view kOrdersFiles = "getsize getmtime stat isdir isfile exists open pathlib";
constexpr std::array kConditions{
    Condition{"print", "file= stdout="},
    Condition{"dumps", "default="},
    Condition{"environ", kChangesDict},
    Condition{"getenv", kChangesDict},
    Condition{"sorted", kOrdersFiles},
    Condition{"min", kOrdersFiles},
    Condition{"max", kOrdersFiles},
    Condition{"enumerate", "next"},
    Condition{"filter", "next"},
    Condition{"map", "next"},
    Condition{"zip", "next"},
};

// Monty accepts these, and then goes on as if the class did not have them.
constexpr std::array<std::string_view, 12> kIgnoredMethods{
    "__bool__", "__len__", "__format__", "__getattr__", "__getattribute__", "__setattr__",
    "__new__",  "__del__", "__iadd__",   "__isub__",    "__imul__",         "__ior__"};

// Keywords that an expression in brackets may follow.
constexpr std::array<std::string_view, 9> kOperatorWords{"return", "in",  "if",    "else",  "and",
                                                         "or",     "not", "while", "assert"};

class Adapter {
 public:
  Adapter(std::string_view source, std::string_view file)
      : source_(source), file_(file), tokens_(source), outline_(tokens_) {}

  std::expected<Adapted, Exception> Run() {
    SHUNT_TRY(RefuseIgnoredMethods());
    BindModules();
    BindBuiltins();
    for (const Import& import : outline_.imports) RewriteImport(import);
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      CheckBudget();
      RewriteAt(i);
    }
    return Finish();
  }

 private:
  struct Edit {
    const char* begin;
    const char* end;
    std::string text;
  };

  std::expected<void, Exception> RefuseIgnoredMethods() const {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view name = tokens_[i + 1].text;
      if (!tokens_.Is(i, "def")) continue;
      if (std::ranges::find(kIgnoredMethods, name) == kIgnoredMethods.end()) continue;
      const std::size_t line = 1 + std::count(source_.begin(), name.begin(), '\n');
      return std::unexpected(Exception{"NotImplementedError",
                                       fmt::format("Monty would never call the method {}", name),
                                       {{.line = line}}});
    }
    return {};
  }

  bool Wants(const StandIn& stand_in, std::string_view member) const {
    if (!stand_in.Defines(member)) return false;
    const auto* condition = std::ranges::find(kConditions, member, &Condition::member);
    return condition == kConditions.end() ||
           std::ranges::any_of(Split(condition->words, ' '),
                               [&](auto word) { return outline_.words.contains(word); });
  }

  // Monty's modules cannot be changed, so an object takes the place of one that falls short. It
  // gets those of Monty's members that the program names.
  void BindModules() {
    for (const auto& [name, members] : outline_.modules) {
      const StandIn* stand_in = FindStandIn(name);
      if (stand_in == nullptr || name.contains('.') || name.starts_with('_')) continue;
      const auto wanted = [&](const std::string& member) { return Wants(*stand_in, member); };
      if (stand_in->extends && std::ranges::none_of(members, wanted)) continue;
      std::string native;
      for (const std::string& member : members) {
        if (stand_in->extends && !stand_in->Defines(member)) native += member + ' ';
      }
      bindings_ += fmt::format("_shunt_{0} = _shunt['extend']('{0}', '{1}')\n", name, native);
      replaced_.insert(name);
    }
  }

  void BindBuiltins() {
    for (const StandIn& group : AllStandIns()) {
      if (!group.name.starts_with("builtins.")) continue;
      for (const std::string_view name : group.members) {
        if (!outline_.variables.contains(name) || !Wants(group, name)) continue;
        bindings_ += fmt::format("{0} = _shunt['need']('{1}').{0}\n", name, group.name);
      }
    }
  }

  std::string ImportOne(const Import& import, const Import::Item& item) const {
    const std::string_view name = item.name;
    const std::string_view package = name.substr(0, name.find('.'));
    const std::string_view variable = item.alias.empty() ? package : item.alias;
    if (!import.from.empty()) {
      const bool is_input = import.from == "sys" && name == "stdin";
      return fmt::format("{} = _shunt['member'](_shunt_{}, '{}'){}", variable, import.from, name,
                         is_input ? "._loaded()" : "");
    }
    const std::string_view module = item.alias.empty() ? package : name;
    if (!replaced_.contains(module)) {
      return fmt::format("import {}{}{}", name, item.alias.empty() ? "" : " as ", item.alias);
    }
    const std::string binding = fmt::format("{} = _shunt_{}", variable, module);
    return module == name ? binding : fmt::format("import {}; {}", name, binding);
  }

  void RewriteImport(const Import& import) {
    const auto is_replaced = [&](const Import::Item& item) {
      return replaced_.contains(import.from.empty() ? item.name.substr(0, item.name.find('.'))
                                                    : import.from);
    };
    if (std::ranges::none_of(import.items, is_replaced)) return;
    std::vector<std::string> statements;
    for (const Import::Item& item : import.items) statements.push_back(ImportOne(import, item));
    Replace(import.first, import.last, Join(statements, "; "));
  }

  void RewriteAt(std::size_t i) {
    if (tokens_.Is(i, "(")) return RewriteGenerator(i);
    if (tokens_.Is(i - 1, ".") && IsCall(i)) return RewriteMethodCall(i);
    if (!tokens_.IsVariable(i)) return;
    if (const std::size_t end = LookUpKeyEnd(tokens_, i)) RewriteBoundMethod(i, end - 1);
    if (tokens_.Is(i, "str") && tokens_.Is(i + 1, ".")) return RewriteUnboundMethod(i);
    if (tokens_.Is(i, "del")) return RewriteDelete(i);
    if (tokens_.Is(i, "SystemExit") && IsCall(i)) return Replace(i, i, Helper("system_exit"));
    if (tokens_.Is(i, "__file__") && !file_.empty()) {
      names_file_ = true;
      return Replace(i, i, "_shunt_file");
    }
    if (outline_.ModuleOf(tokens_[i].text) == "sys" && IsMember(i, "stdin")) RewriteInput(i);
  }

  void RewriteMethodCall(std::size_t name) {
    const std::size_t close = tokens_[name + 1].partner;
    if (IsAmong(tokens_[name].text, "read_text write_text") && outline_.modules.contains("pathlib"))
      DropUtf8(close);
    if (tokens_.Is(name, "writelines")) {
      Replace(name, name + 1, fmt::format("write({}(", Helper("join_lines")));
      Append(close, ")");
    } else if (tokens_.Is(name, "seek") && tokens_.IsVariable(name - 2)) {
      Replace(name - 2, name + 1, fmt::format("{}({}, ", Helper("seek"), tokens_[name - 2].text));
    } else if (tokens_.Is(name, "read_text") && outline_.modules.contains("pathlib") &&
               !tokens_.Encloses(name + 1, "newline")) {
      Append(close, R"(.replace('\r\n', '\n').replace('\r', '\n'))");
    }
  }

  // Monty's paths know no other encoding, and refuse to be told.
  void DropUtf8(std::size_t close) {
    const std::size_t value = close - (tokens_.Is(close - 1, ",") ? 2 : 1);
    const std::string_view literal = tokens_[value].literal;
    if (!tokens_.Is(value - 2, "encoding") || !tokens_.Is(value - 1, "=") || literal.size() < 2 ||
        !IsAmong(literal.substr(1, literal.size() - 2), "utf-8 utf8 UTF-8")) {
      return;
    }
    Replace(value - 2, close, ")");
  }

  // As in `key=counts.get`.
  void RewriteBoundMethod(std::size_t first, std::size_t last) {
    Append(first - 1, "lambda _shunt_item: ");
    Append(last, "(_shunt_item)");
  }

  // As in `key=str.lower`.
  void RewriteUnboundMethod(std::size_t type) {
    const std::string_view method = tokens_[type + 2].text;
    if (!tokens_.IsName(type + 2) || method.starts_with('_') || method == "maketrans") return;
    if (tokens_.Is(type + 3, "(")) return;
    Replace(type, type + 2, fmt::format("(lambda text, *rest: text.{}(*rest))", method));
  }

  // Monty cannot call the host from inside an iterator. So a plain loop over the input becomes a
  // `while`, which can, and any other use of the stream as a whole reads all of it first.
  void RewriteInput(std::size_t first) {
    if (outline_.words.contains("stdin=")) return;
    const bool binary = IsMember(first + 2, "buffer");
    const std::size_t last = first + (binary ? 4 : 2);
    if (tokens_.Is(last + 1, ".")) return;
    const bool is_loop = tokens_.EndsStatement(first - 4) && tokens_.Is(first - 3, "for") &&
                         tokens_.Is(first - 1, "in") && tokens_.Is(last + 1, ":");
    if (!is_loop) return Append(last, "._loaded()");
    Replace(first - 3, last,
            fmt::format("while ({0}._lines or {0}._fill()) and ({1} := {0}._lines.popleft())",
                        binary ? "_shunt_sys.stdin.buffer" : "_shunt_sys.stdin",
                        tokens_[first - 2].text));
  }

  // Monty makes a list of a generator expression. That matters when next() gets it, or it is kept.
  void RewriteGenerator(std::size_t open) {
    const Token before = tokens_[open - 1];
    const bool is_call = before.text == ")" || before.text == "]" ||
                         (before.kind == Token::Kind::kName &&
                          std::ranges::find(kOperatorWords, before.text) == kOperatorWords.end());
    if ((is_call && before.text != "next") || !tokens_.Encloses(open, "for")) return;
    Append(open, fmt::format("{}(", Helper("iterate")));
    Append(tokens_[open].partner, ")");
  }

  // Only `del container[key]`.
  void RewriteDelete(std::size_t first) {
    std::size_t end = first + 1;
    for (; !tokens_.EndsStatement(end); end = tokens_.Skip(end)) {
      if (tokens_.Is(end, ",") || tokens_.Is(end, "del")) return;
    }
    const std::size_t open = tokens_[end - 1].partner;
    if (!tokens_.Is(open, "[") || open <= first + 1 || tokens_.Encloses(open, ":")) return;
    Replace(first, first, Helper("delete") + '(');
    Replace(open, open, ", (");
    Replace(end - 1, end - 1, "))");
  }

  bool IsCall(std::size_t name) const {
    return tokens_.Is(name + 1, "(") && tokens_[name + 1].partner > name + 1;
  }
  bool IsMember(std::size_t object, std::string_view name) const {
    return tokens_.Is(object + 1, ".") && tokens_.Is(object + 2, name);
  }

  std::string Helper(std::string_view name) {
    uses_helpers_ = true;
    return fmt::format("_shunt_helpers.{}", name);
  }

  void Append(std::size_t token, std::string text) {
    const char* const end = tokens_[token].text.end();
    edits_.push_back({end, end, std::move(text)});
  }

  void Replace(std::size_t first, std::size_t last, std::string text) {
    const std::string_view old(tokens_[first].text.begin(), tokens_[last].text.end());
    for (auto lines = std::ranges::count(old, '\n'); lines > 0; --lines) {
      text.insert(std::min(text.find(' '), text.size()), " \\\n");
    }
    edits_.push_back({old.begin(), old.end(), std::move(text)});
  }

  std::string Edited() {
    std::ranges::stable_sort(edits_, {}, [](const Edit& e) { return std::pair(e.begin, e.end); });
    std::string code;
    const char* done = source_.begin();
    for (const Edit& edit : edits_) {
      if (edit.begin < done) continue;
      code.append(done, edit.begin).append(edit.text);
      done = edit.end;
    }
    return code.append(done, source_.end());
  }

  Adapted Finish() {
    Adapted adapted{.code = Edited()};
    if (uses_helpers_) bindings_ += "_shunt_helpers = _shunt['need']('_helpers')\n";
    if (bindings_.empty() && !names_file_) return adapted;
    adapted.prelude = fmt::format("_shunt = {{'host': {}}}\nexec(_shunt_loader, _shunt)\n{}",
                                  Host::kFunction, bindings_);
    Values& values = adapted.prelude_globals.values;
    adapted.prelude_globals.names = {
        {std::string(Host::kFunction), values.Function(Host::kFunction)},
        {"_shunt_loader", values.Str(FindStandIn("_loader")->source)},
        {"_shunt_file", values.Str(file_)},
    };
    return adapted;
  }

  const std::string_view source_;
  const std::string_view file_;
  const Tokens tokens_;
  const Outline outline_;
  Outline::Names replaced_;
  std::string bindings_;
  std::vector<Edit> edits_;
  bool uses_helpers_ = false;
  bool names_file_ = false;
};

}  // namespace

std::expected<Adapted, Exception> Adapt(std::string_view source, std::string_view file) {
  return Adapter(source, file).Run();
}

}  // namespace shunt::runtime::monty
