// Finds a parameter's value, and picks what its operator does with it.
#include <algorithm>

#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/expand.h"
#include "shell/expand/operators.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

using syntax::Parameter;
using Kind = syntax::ParameterKind;
using Op = syntax::ParameterOp;

Value Number(int64_t number) { return Value::Of(Decimal(number).view()); }

// The name as messages show it.
std::string Spell(const Parameter& parameter) {
  std::string text = parameter.indirect ? "!" : "";
  if (!parameter.braced && parameter.kind != Kind::kVariable) text += '$';
  text += parameter.name.text;
  if (parameter.subscript != nullptr) text += fmt::format("[{}]", parameter.subscript->word.text);
  return text;
}

Value ReadSpecial(const Shell& shell, char name) {
  switch (name) {
    case '#': return Number(static_cast<int64_t>(shell.positionals.size()));
    case '?': return Number(shell.status);
    case '$': return Number(shell.pid);
    case '!': return shell.last_job_pid == 0 ? Value() : Number(shell.last_job_pid);
    case '-': return Value::Of(shell.options.Letters());
    default: break;
  }
  const std::span<const std::string> all = shell.positionals.all();
  return Value::ListOf(name, {all.begin(), all.end()});
}

const std::string* FindPositional(const Shell& shell, uint32_t position) {
  if (position == 0) return &shell.name;
  return position <= shell.positionals.size() ? &shell.positionals.all()[position - 1] : nullptr;
}

class Expansion {
 public:
  Expansion(Expander& out, const Parameter& parameter, bool quoted)
      : out_(out), shell_(out.shell()), parameter_(parameter), quoted_(quoted) {}

  void Run() {
    const Op op = parameter_.op;
    if (op == Op::kBad) FailBad();
    if (op == Op::kNames) return Add(ListNames());
    Resolve();
    if (op >= Op::kDefault && op <= Op::kAlternative) return Test();
    Add(Compute());
  }

 private:
  [[noreturn]] void FailBad() const {
    AbortStatement(shell_, "{}: bad substitution",
                   out_.context().empty() ? parameter_.text : out_.context());
  }

  bool is_variable() const { return source_ != nullptr && source_->kind == Kind::kVariable; }
  // '@' or '*' if the source is a list.
  char list() const {
    if (is_variable()) return place_.part == Place::Part::kAll ? place_.key[0] : '\0';
    const char name = source_ == nullptr ? '\0' : source_->name.text[0];
    return name == '@' || name == '*' ? name : '\0';
  }
  // bash gets the value of an element through a nameref, but not its length or attributes.
  bool is_referred_element() const {
    return is_variable() && source_->subscript == nullptr &&
           (place_.part == Place::Part::kIndex || place_.part == Place::Part::kKey);
  }

  const Variable* variable() { return is_variable() ? Inspect(shell_, place_) : nullptr; }

  void Select(const Parameter* source) {
    source_ = source;
    if (!is_variable()) return;
    place_ = Locate(shell_, source->name, source->subscript);
    if (source->subscript != nullptr && source->subscript->word.text.empty()) {
      FailBad();
    }
  }

  void Resolve() {
    Select(&parameter_);
    if (!parameter_.indirect) return;
    if (is_variable() && parameter_.subscript == nullptr && IsNameref(shell_, parameter_.name)) {
      const bool is_element = place_.part != Place::Part::kWhole;
      given_ =
          Value::Of(is_element ? Inspect(shell_, parameter_.name)->text.view() : place_.name.text);
      return Select(nullptr);
    }
    if (is_variable() && variable() == nullptr) {
      AbortStatement(shell_, "{}: invalid indirect expansion", Spell(parameter_).substr(1));
    }
    const Value value = Fetch();
    if (!value.is_set) return Select(nullptr);
    Fields joined(shell_, Fields::Reader::kNone);
    Expander(shell_, joined).AddValue(value, /*quoted=*/true);
    const std::string name = joined.Take();
    arena_ = std::make_shared<syntax::Arena>();
    const Parameter* target = syntax::ParseReference(*arena_, name);
    if (target == nullptr) AbortStatement(shell_, "{}: invalid variable name", name);
    Select(target);
  }

  Value Fetch() {
    if (source_ == nullptr) return given_;
    if (source_->kind == Kind::kSpecial) return ReadSpecial(shell_, source_->name.text[0]);
    if (source_->kind == Kind::kPositional) {
      const std::string* text = FindPositional(shell_, source_->position);
      return text == nullptr ? Value() : Value::Of(*text);
    }
    const Variable* found = variable();
    if (place_.part == Place::Part::kAll) {
      return Value::ListOf(list(), found == nullptr ? std::vector<std::string>() : found->Values());
    }
    if (place_.part == Place::Part::kBadSubscript) {
      Warn(shell_, "{}: bad array subscript", place_.name.text);
      if (shell_.options.errexit) throw ShellError{ShellError::Reach::kInput};
    }
    const std::optional<std::string_view> text = Read(found, place_);
    if (!text.has_value()) return {};
    return found->Has(kAnyArray) ? Value::Of(*text) : Value{.text = found->text, .is_set = true};
  }

  Value FetchRequired() {
    Value value = Fetch();
    if (!value.is_set && value.list == 0 && shell_.options.nounset) {
      AbortShell(shell_, "{}: unbound variable", Spell(parameter_));
    }
    return value;
  }

  // In a here-document, bash joins by spaces all but a few forms with a star.
  bool DocumentJoinsByIfs() const {
    const Op op = parameter_.op;
    if (op == Op::kNone || (op >= Op::kDefault && op <= Op::kError))
      return parameter_.subscript != nullptr;
    const bool edits = op >= Op::kReplaceFirst && op <= Op::kToggleAll && op != Op::kSlice;
    return edits || op == Op::kNames;
  }

  // Where words are not split, bash joins "$@" by spaces, but after most operators by IFS.
  void Add(Value value) {
    const Op op = parameter_.op;
    const bool always = op == Op::kNames || op == Op::kTransform ||
                        (op >= Op::kRemoveShortPrefix && op <= Op::kRemoveLongSuffix);
    if (value.list == '@' && !out_.splits() && !out_.in_document() &&
        (always || (quoted_ && op != Op::kNone)) && !Separators(shell_).empty()) {
      value.list = '*';
    }
    if (value.list == '*' && (op == Op::kKeys || op == Op::kNames) && !quoted_ && out_.splits() &&
        Separators(shell_).empty())
      return out_.AddText(Join(value.items, op == Op::kKeys ? " " : ""), quoted_);
    const bool is_changed_array =
        value.list == '*' && op != Op::kNone && parameter_.subscript != nullptr;
    if (is_changed_array && quoted_ && out_.QuotesHoldList()) {
      if (out_.in_document()) value.list = '@';
      if (out_.splits()) return out_.AddWithBareSeparators(value.items);
    }
    AddUnchanged(std::move(value));
  }

  void AddUnchanged(Value value) {
    if (value.list == '*' && out_.in_document() && !DocumentJoinsByIfs()) value.list = '@';
    out_.AddValue(std::move(value), quoted_);
  }

  Value ListNames() {
    std::vector<std::string> names = VariableNames(shell_);
    std::erase_if(names,
                  [&](const std::string& name) { return !name.starts_with(parameter_.name.text); });
    return Value::ListOf(parameter_.letter, std::move(names));
  }

  Value Compute() {
    if (parameter_.op == Op::kLength) return Number(static_cast<int64_t>(Measure()));
    if (parameter_.op == Op::kSlice) return Slice();
    if (parameter_.op == Op::kKeys) {
      const Variable* array = variable();
      return Value::ListOf(parameter_.subscript->all,
                           array == nullptr ? std::vector<std::string>() : array->Keys());
    }
    Value value = FetchRequired();
    if (parameter_.op == Op::kTransform && parameter_.letter == 0) {
      if (value.is_set) AbortShell(shell_, "{}: bad substitution", parameter_.text);
    } else if (parameter_.op == Op::kTransform) {
      ApplyTransform(shell_, parameter_.letter, is_referred_element() ? nullptr : variable(),
                     value);
    } else if (parameter_.op != Op::kNone) {
      ApplyPatternOperator(shell_, parameter_, value);
    }
    return value;
  }

  size_t Measure() {
    if (is_referred_element()) return 0;
    if (parameter_.subscript == nullptr && list() == 0) return Length(shell_, FetchRequired().text);
    if (!is_variable()) return shell_.positionals.size();
    const Variable* array = variable();
    if (shell_.options.nounset && (array == nullptr || !array->is_set || !array->Has(kAnyArray))) {
      AbortStatement(shell_, "{}: unbound variable", parameter_.name.text);
    }
    if (array == nullptr) return 0;
    if (place_.part == Place::Part::kBadSubscript) {
      AbortStatement(shell_, "{}]: bad array subscript", place_.key);
    }
    return list() != 0 ? array->Count() : Length(shell_, Fetch().text);
  }

  Value Slice() {
    if (list() != 0 && !is_variable()) {
      return Value::ListOf(list(), SlicePositionals(shell_, parameter_));
    }
    const Variable* array = list() != 0 ? variable() : nullptr;
    if (array != nullptr && array->Has(kAnyArray)) {
      return Value::ListOf(list(), SliceArray(shell_, parameter_, *array));
    }
    Value value = FetchRequired();
    if (value.list != 0 && value.is_set) value = Value::Of(value.items.front());
    SliceText(shell_, parameter_, value);
    return value;
  }

  bool IsEmpty(const Value& value) {
    if (value.list == 0) return value.text.view().empty();
    const bool is_separated = value.list == '@' || !quoted_ || !Separators(shell_).empty();
    if (value.items.size() > 1 && is_separated) return false;
    return std::ranges::all_of(value.items, &std::string::empty);
  }

  // ${x-word}, ${x=word}, ${x?word} and ${x+word}.
  void Test() {
    Value value = Fetch();
    const bool is_missing = !value.is_set || (parameter_.colon && IsEmpty(value));
    if (is_missing == (parameter_.op == Op::kAlternative)) {
      AddUnchanged(std::move(value));
    } else if (parameter_.op == Op::kAssign) {
      AssignDefault();
    } else if (parameter_.op == Op::kError) {
      Complain();
    } else {
      out_.AddOperand(*parameter_.operand, quoted_);
    }
  }

  std::string ExpandOperand() {
    const syntax::Word& word = *parameter_.operand;
    return quoted_ ? ExpandQuotedParts(shell_, word.parts) : ExpandToString(shell_, word);
  }

  void AssignDefault() {
    if (!is_variable()) {
      AbortStatement(shell_, "${}: cannot assign in this way", parameter_.name.text);
    }
    if (!Store(shell_, place_, ExpandOperand())) throw ShellError{ShellError::Reach::kStatement};
    out_.AddValue(Fetch(), quoted_);
  }

  [[noreturn]] void Complain() {
    std::string message = parameter_.colon ? "parameter null or not set" : "parameter not set";
    if (!parameter_.operand->parts.empty()) message = ExpandOperand();
    AbortShell(shell_, "{}: {}", Spell(parameter_), message);
  }

  Expander& out_;
  Shell& shell_;
  const Parameter& parameter_;
  bool quoted_;
  const Parameter* source_ = nullptr;  // After indirection; null if the value is `given_`.
  std::shared_ptr<syntax::Arena> arena_;
  Place place_;
  Value given_;
};

}  // namespace

void ExpandParameter(Expander& expander, const Parameter& parameter, bool quoted) {
  if (IsBareVariable(parameter)) {
    const Text* text = FindPlainText(expander.shell(), parameter.name);
    if (text != nullptr) return expander.AddText(text->view(), quoted);
  } else if (parameter.kind == Kind::kPositional && parameter.op == Op::kNone &&
             !parameter.indirect) {
    const std::string* text = FindPositional(expander.shell(), parameter.position);
    if (text != nullptr) return expander.AddText(*text, quoted);
  }
  Expansion(expander, parameter, quoted).Run();
}

}  // namespace shunt::shell
