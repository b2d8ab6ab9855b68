#include <fmt/core.h>

#include <ranges>

#include "base/scope_exit.h"
#include "base/text/text.h"
#include "commands/jq/engine/builtins.h"
#include "commands/jq/engine/json_reader.h"
#include "commands/jq/engine/numbers.h"
#include "commands/jq/engine/pattern.h"
#include "commands/jq/engine/strings.h"

namespace shunt::commands::jq {
namespace {

using Op = Filter::Op;
using Filters = std::vector<Filter>;

// With definitions spelt out. They keep the stack small while it is parsed, run and destroyed.
constexpr std::size_t kMostNodes = 4000;
constexpr std::size_t kMostNesting = 100;

struct Operator {
  std::string_view mark;
  int precedence;
};

// One that starts with another comes before it.
constexpr int kAssigning = 2;
constexpr int kComparing = 5;
constexpr Operator kOperators[] = {{"//=", kAssigning},
                                   {"//", 1},
                                   {"|=", kAssigning},
                                   {"+=", kAssigning},
                                   {"-=", kAssigning},
                                   {"*=", kAssigning},
                                   {"/=", kAssigning},
                                   {"==", kComparing},
                                   {"!=", kComparing},
                                   {"<=", kComparing},
                                   {">=", kComparing},
                                   {"<", kComparing},
                                   {">", kComparing},
                                   {"=", kAssigning},
                                   {"or", 3},
                                   {"and", 4},
                                   {"+", 6},
                                   {"-", 6},
                                   {"*", 7},
                                   {"/", 7},
                                   {"%", 7}};

bool IsNameStart(char c) { return IsAlpha(c) || c == '_'; }
bool IsInName(char c) { return IsAlnum(c) || c == '_'; }

template <typename... Parts>
Filters ListOf(Parts... parts) {
  Filters list;
  (list.push_back(std::move(parts)), ...);
  return list;
}

template <typename... Parts>
Filter Make(Op op, Parts... parts) {
  return {op, ListOf(std::move(parts)...)};
}

Filter Constant(Json value) { return {.op = Op::kConstant, .constant = value}; }
Filter Text(std::string_view text) { return Constant(Json::String(text)); }

std::size_t SizeOf(const Filter& filter) {
  std::size_t size = 1;
  for (const Filter& part : filter.parts) size += SizeOf(part);
  return size;
}

// libjq works such a filter out as it compiles, and may then refuse it.
bool MayBeFolded(const Filter& filter) {
  const bool is_builtin = filter.op == Op::kCall && filter.parts[0].op == Op::kIdentity;
  return filter.op != Op::kIndex && filter.op != Op::kVariable && !is_builtin &&
         std::ranges::all_of(filter.parts, MayBeFolded);
}

std::string_view ConstantText(const Filter& filter) {
  Require(filter.op == Op::kConstant);
  return filter.constant.text();
}

// `arguments` are the pattern, the replacement if it is for kSubstitute, and any flags.
Filter Matching(Op op, Filters arguments, std::string flags = {}) {
  const std::size_t needed = op == Op::kSubstitute ? 2 : 1;
  Require(arguments.size() == needed || arguments.size() == needed + 1);
  if (arguments.size() > needed) flags += ConstantText(arguments.back());
  Filter filter = op == Op::kSubstitute ? Make(op, std::move(arguments[1])) : Make(op);
  filter.pattern = std::make_shared<Pattern>(ConstantText(arguments[0]), flags);
  return filter;
}

class Parser {
 public:
  Parser(Pool& pool, std::span<const Member> arguments) : pool_(pool), arguments_(arguments) {}

  Program ParseProgram(std::string_view source) { return {ParseAll(source), variable_count_}; }

 private:
  Filter ParseAll(std::string_view source) {
    const std::string_view outer = std::exchange(rest_, source);
    Filter filter = ParsePipe();
    Require(SkipSpace().empty());
    rest_ = outer;
    return filter;
  }

  std::string_view SkipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_;
  }
  char Peek(std::size_t at = 0) { return at < SkipSpace().size() ? rest_[at] : '\0'; }
  bool Sees(std::string_view token) {
    return SkipSpace().starts_with(token) && !(IsAlpha(token[0]) && IsInName(Peek(token.size())));
  }
  bool Take(std::string_view token) {
    return Sees(token) && (rest_.remove_prefix(token.size()), true);
  }
  void Expect(std::string_view token) { Require(Take(token)); }

  // With no space before it.
  std::string_view TakeName() {
    Require(!rest_.empty() && IsNameStart(rest_[0]));
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, IsInName));
    rest_.remove_prefix(name.size());
    return name;
  }

  std::string_view TakeVariableName() {
    Expect("$");
    const std::string_view name = TakeName();
    Require(name != "ENV" && name != "ARGS" && name != "__loc__");
    return name;
  }

  void Count(std::size_t nodes) { Require((node_count_ += nodes) <= kMostNodes); }

  auto Nest() {
    Require(++nesting_ <= kMostNesting);
    return ScopeExit([this] { --nesting_; });
  }

  Filter ParsePipe() {
    const auto nested = Nest();
    Filter left = ParseBinding();
    while (Take(",")) left = Make(Op::kComma, std::move(left), ParseBinding());
    return Take("|") ? Make(Op::kPipe, std::move(left), ParsePipe()) : std::move(left);
  }

  Filter ParseBinding() {
    Filter source = ParseOperators();
    if (!Take("as")) return source;
    const std::string_view name = TakeVariableName();
    Expect("|");
    return WithScope(name, Make(Op::kBind, std::move(source)));
  }

  // Parses the last part of `binder`, in which the variable is known.
  Filter WithScope(std::string_view name, Filter binder) {
    binder.variable = variable_count_++;
    scope_.emplace_back(name, binder.variable);
    binder.parts.push_back(ParsePipe());
    scope_.pop_back();
    return binder;
  }

  Filter Variable(std::string_view name) {
    for (const auto& [known, number] : scope_ | std::views::reverse) {
      if (known == name) return {.op = Op::kVariable, .variable = number};
    }
    const auto given = std::ranges::find(arguments_, name, &Member::key);
    Require(given != arguments_.end());
    return Constant(given->value);
  }

  Filter ParseOperators(int least_precedence = 1) {
    Filter left = ParseTerm();
    for (int last = 0;;) {
      const Operator* const next =
          std::ranges::find_if(kOperators, [&](const Operator& one) { return Sees(one.mark); });
      if (next == std::end(kOperators) || next->precedence < least_precedence) return left;
      Require(next->precedence != last || (last != kAssigning && last != kComparing));
      last = next->precedence;
      Expect(next->mark);
      left = Call(next->mark, ListOf(std::move(left), ParseOperators(last + 1)));
    }
  }

  Filter Call(std::string_view name, Filters arguments = {}) {
    Count(2);
    const std::string full_name = fmt::format("{}/{}", name, arguments.size());
    if (const Function function = FindFunction(full_name)) {
      if (arguments.size() < 2) arguments.insert(arguments.begin(), Filter());
      if (arguments.size() < 2) arguments.push_back(Constant({}));
      return {.op = Op::kCall, .parts = std::move(arguments), .function = function};
    }
    if (const std::string_view source = FindDefinition(full_name); !source.empty()) {
      const Filters* const outer = std::exchange(parameters_, &arguments);
      Filter body = ParseAll(source);
      parameters_ = outer;
      return body;
    }
    if (name == "test") return Matching(Op::kTest, std::move(arguments));
    if (name == "capture") return Matching(Op::kCapture, std::move(arguments));
    if (name == "sub") return Matching(Op::kSubstitute, std::move(arguments));
    if (name == "gsub") return Matching(Op::kSubstitute, std::move(arguments), "g");
    if (name == "//") return {Op::kAlternative, std::move(arguments)};
    if (name == "|=") return {Op::kUpdate, std::move(arguments)};
    if (full_name == "limit/2") return {Op::kLimit, std::move(arguments)};
    if (full_name == "inputs/0") return Make(Op::kInputs);
    if (full_name == "empty/0") return Make(Op::kEmpty);
    Require(arguments.empty());
    return Constant(ReadJson(pool_, name));  // true, false or null
  }

  Filter ParseTerm() {
    const auto nested = Nest();
    if (Take("-")) return Make(Op::kPipe, ParseTerm(), Call("_negate"));
    // An error is left to libjq, so catching it changes nothing here.
    if (Take("try")) {
      Filter body = ParseTerm();
      if (Take("catch")) ParseTerm();
      return body;
    }
    Filter term = ParsePrimary();
    while (true) {
      Count(3);
      if (Peek() == '.' && IsNameStart(Peek(1)) && Take(".")) {
        term = Make(Op::kIndex, std::move(term), Text(TakeName()));
      } else if (Take(".\"")) {
        term = Make(Op::kIndex, std::move(term), ParseString());
      } else if (Take("[") || Take(".[")) {
        term = ParseBrackets(std::move(term));
      } else if (!Sees("?//") && Take("?")) {
        continue;
      } else {
        return term;
      }
      term.is_optional = !Sees("?//") && Take("?");
    }
  }

  Filter ParseBrackets(Filter term) {
    if (Take("]")) return Make(Op::kIterate, std::move(term));
    const bool has_start = !Sees(":");
    Filter key = has_start ? ParsePipe() : Constant({});
    if (Take(":")) {
      key = Make(Op::kObject, Text("start"), std::move(key), Text("end"),
                 has_start && Sees("]") ? Constant({}) : ParsePipe());
    }
    Expect("]");
    return Make(Op::kIndex, std::move(term), std::move(key));
  }

  Filter ParsePipeBefore(std::string_view end) {
    Filter filter = ParsePipe();
    Expect(end);
    return filter;
  }

  Filter ParsePrimary() {
    if (Take("..")) return Call("recurse");
    if (Peek() == '.') {
      if (!IsNameStart(Peek(1)) && Peek(1) != '"') Take(".");
      return {};
    }
    if (IsDigit(Peek())) {
      const Json number = Json::Literal(TakeNumber(pool_, rest_));
      Require(!rest_.starts_with('.'));
      return Constant(number);
    }
    if (Sees("$")) return Variable(TakeVariableName());
    if (Take("\"")) return ParseString();
    if (Take("(")) return ParsePipeBefore(")");
    if (Take("[")) return Make(Op::kArray, Take("]") ? Make(Op::kEmpty) : ParsePipeBefore("]"));
    if (Take("{")) return ParseObject();
    if (Take("@")) return Call(fmt::format("@{}", TakeName()));
    if (Take("if")) return ParseIf();
    return Take("reduce") ? ParseReduce() : ParseCall();
  }

  Filter ParseCall() {
    const std::string_view name = TakeName();
    if (parameters_ != nullptr && (name == "f" || name == "g")) {
      const Filter& argument = parameters_->at(name == "f" ? 0 : 1);
      Count(SizeOf(argument));
      return argument;
    }
    Require(parameters_ != nullptr || !name.starts_with('_'));
    Filters arguments;
    if (Take("(")) {
      do arguments.push_back(ParsePipe());
      while (Take(";"));
      Expect(")");
    }
    Require(name != "and" && name != "or");
    return Call(name, std::move(arguments));
  }

  // After its opening quote.
  Filter ParseString() {
    Filter text = Text(TakeStringContent(pool_, rest_));
    while (Take("\\(")) {
      Filter inserted = Make(Op::kPipe, ParsePipeBefore(")"), Call("tostring"));
      text = Call("+", ListOf(std::move(text), std::move(inserted)));
      if (const std::string_view after = TakeStringContent(pool_, rest_); !after.empty())
        text = Call("+", ListOf(std::move(text), Text(after)));
    }
    Expect("\"");
    return text;
  }

  Filter ParseIf() {
    const auto nested = Nest();
    Filter choice = Make(Op::kIf, ParsePipeBefore("then"));
    choice.parts.push_back(ParsePipe());
    choice.parts.push_back(Take("elif")   ? ParseIf()
                           : Take("else") ? ParsePipeBefore("end")
                                          : (Expect("end"), Filter()));
    return choice;
  }

  Filter ParseReduce() {
    Filter source = ParseTerm();
    Expect("as");
    const std::string_view name = TakeVariableName();
    Expect("(");
    Filter reduce = WithScope(name, Make(Op::kReduce, std::move(source), ParsePipeBefore(";")));
    Expect(")");
    return reduce;
  }

  Filter ParseObject() {
    Filter object = Make(Op::kObject);
    while (!Take("}")) {
      Count(4);
      ParseMember(object.parts);
      Require(Take(",") || Sees("}"));
    }
    return object;
  }

  void ParseMember(Filters& parts) {
    if (Sees("$")) {
      const std::string_view name = TakeVariableName();
      parts.push_back(Text(name));
      return parts.push_back(Variable(name));
    }
    const bool is_computed = Take("(");
    parts.push_back(is_computed  ? ParsePipeBefore(")")
                    : Take("\"") ? ParseString()
                                 : Text(TakeName()));
    const Filter& key = parts.back();
    if (is_computed) Require(!MayBeFolded(key) || key.constant.is_string());
    if (Take(":")) return parts.push_back(ParseMemberValue());
    Require(!is_computed);
    parts.push_back(Make(Op::kIndex, Filter(), Text(ConstantText(key))));
  }

  Filter ParseMemberValue() {
    const auto nested = Nest();
    Filter left = ParseOperators();
    return Take("|") ? Make(Op::kPipe, std::move(left), ParseMemberValue()) : std::move(left);
  }

  Pool& pool_;
  const std::span<const Member> arguments_;
  std::string_view rest_;
  const Filters* parameters_ = nullptr;  // Of the definition that is being read.
  std::vector<std::pair<std::string_view, std::size_t>> scope_;
  std::size_t variable_count_ = 0;
  std::size_t node_count_ = 0;
  std::size_t nesting_ = 0;
};

}  // namespace

Program ParseFilter(Pool& pool, std::string_view source, std::span<const Member> arguments) {
  return Parser(pool, arguments).ParseProgram(source);
}

}  // namespace shunt::commands::jq
