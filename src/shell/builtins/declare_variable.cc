// What declare and its kin do with one variable.
#include <bit>

#include "shell/builtins/declare.h"
#include "shell/errors.h"
#include "shell/expand/assignment.h"
#include "shell/interpreter.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "syntax/characters.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

struct Operand {
  std::string_view name;
  std::optional<std::string_view> subscript;
  std::optional<std::string_view> value;
  Write write = Write::kReplace;
  Arguments::Array* array = nullptr;
};

size_t FindClosingBracket(std::string_view text) {
  int depth = 0;
  for (size_t next = 0; next < text.size(); ++next) {
    if (text[next] == '[') ++depth;
    if (text[next] == ']' && --depth == 0) return next;
  }
  return std::string_view::npos;
}

std::optional<Operand> ParseOperand(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && syntax::IsNameCharacter(text[size])) ++size;
  if (size == 0 || !syntax::IsNameStart(text.front())) return std::nullopt;
  Operand operand{.name = text.substr(0, size)};
  text.remove_prefix(size);
  if (text.starts_with('[')) {
    const size_t close = FindClosingBracket(text);
    if (close == std::string_view::npos || close == 1) return std::nullopt;
    operand.subscript = text.substr(1, close - 1);
    text.remove_prefix(close + 1);
  }
  if (text.starts_with("+=")) {
    operand.write = Write::kAppend;
    text.remove_prefix(1);
  }
  if (text.starts_with('=')) operand.value = text.substr(1);
  if (!text.empty() && !operand.value.has_value()) return std::nullopt;
  return operand;
}

class Declarer {
 public:
  Declarer(Invocation& call, const Declaration& declaration, const Operand& operand)
      : call_(call),
        shell_(call.shell),
        variables_(shell_.variables),
        declaration_(declaration),
        operand_(operand),
        on_(declaration.on),
        off_(declaration.off),
        place_{.name = operand.name} {}

  bool Run() {
    if (declaration_.in_place && !assigns()) on_ &= ~kAnyArray;
    if (declaration_.in_place && shell_.options.xtrace && operand_.value.has_value()) {
      Trace(shell_, fmt::format("{}={}", operand_.name,
                                operand_.value->empty() ? "" : QuoteForTrace(*operand_.value)));
    }
    if (!ChoosePlace() || !CheckNameref() || !CheckAttributes()) return false;
    if (!assigns() && !AdmitAttributes()) return false;
    if (off_ == kExported && declaration_.in_place && !assigns() && existing() == nullptr) {
      return true;
    }
    const bool is_new = existing() == nullptr;
    if (is_new && level_ != Variables::kGlobal) MakeLocal();
    if (is_new && level_ == Variables::kGlobal && shell_.options.allexport &&
        (on_ & kAnyArray) == 0 && operand_.array == nullptr)
      on_ |= kExported;
    const uint16_t before = SetAttributes();
    if (assigns() && !Assign()) {
      // A refused assignment must not hide or export the variable either.
      variables_.Modify(place_.name, level_).attributes &= before | kAnyArray;
      if (is_new) variables_.Remove(place_.name, level_);
      return false;
    }
    if ((on_ & ~off_ & kReadOnly) != 0) {
      variables_.Modify(place_.name, level_).attributes |= kReadOnly;
    }
    return KeepTemporary();
  }

 private:
  bool assigns() const { return operand_.value.has_value() || operand_.array != nullptr; }

  const Variable* existing() const {
    const Variables::Found found = variables_.Find(place_.name, level_);
    return found.level == level_ ? found.variable : nullptr;
  }

  bool Refuse(std::string_view problem) {
    call_.Warn("{}: {}", place_.name.text, problem);
    return false;
  }

  bool ChoosePlace() {
    level_ = declaration_.global ? Variables::kGlobal : variables_.FunctionLevel();
    if (declaration_.in_place || (!shell_.in_function() && (on_ & (kExported | kReadOnly)) != 0))
      level_ = variables_.Find(place_.name).level;
    const Variable* variable = existing();
    if (variable != nullptr && variable->Has(kNameref) && ((on_ | off_) & kNameref) == 0) {
      place_ = Locate(shell_, place_.name, nullptr, declaration_.global ? level_ : SIZE_MAX);
      if (place_.part == Place::Part::kNowhere) return false;
      const Variables::Level found = variables_.Find(place_.name, place_.from).level;
      // declare makes a local of the target's name, as it would without the nameref.
      if (declaration_.in_place || place_.from == Variables::kGlobal) level_ = found;
    }
    place_.from = level_;
    return true;
  }

  // `x=1 export x` keeps the value after the command, as does an export in the function of `x=1 f`.
  bool KeepTemporary() {
    if ((on_ & (kExported | kReadOnly)) == 0 || !variables_.IsTemporary(level_)) return true;
    const Variable temporary = *existing();
    const Variables::Level level = variables_.Find(place_.name, level_ - 1).level;
    if (!Store(shell_, {.name = place_.name, .from = level}, std::string(temporary.text.view())))
      return false;
    variables_.Modify(place_.name, level).attributes &= ~kFromLogin;
    variables_.Modify(place_.name, level).attributes |=
        temporary.attributes & (kExported | kReadOnly);
    return true;
  }

  bool CheckNameref() {
    if ((on_ & kNameref) == 0) return true;
    const Variable* variable = existing();
    if (operand_.subscript.has_value() || operand_.array != nullptr ||
        (variable != nullptr && variable->Has(kAnyArray))) {
      return Refuse("reference variable cannot be an array");
    }
    std::optional<std::string_view> target = operand_.value;
    if (!target.has_value() && variable != nullptr) target = variable->Scalar();
    if (!target.has_value() || operand_.write == Write::kAppend) return true;
    if (!IsReference(*target)) {
      call_.Warn("`{}': {}", *target,
                 target->empty() && assigns() ? "not a valid identifier"
                                              : "invalid variable name for name reference");
      return false;
    }
    if (target->substr(0, target->find('[')) != place_.name.text) return true;
    if (!shell_.in_function()) return Refuse("nameref variable self references not allowed");
    call_.Warn("warning: {}: circular name reference", place_.name.text);
    Warn(shell_, "warning: {}: circular name reference", place_.name.text);
    return true;
  }

  bool CheckAttributes() {
    const Variable* variable = existing();
    if (variable == nullptr) {
      const auto [hidden, level] = variables_.Find(place_.name, level_);
      return hidden == nullptr || !hidden->Has(kReadOnly) || level != Variables::kGlobal ||
             Refuse("readonly variable");
    }
    if (variable->Has(kReadOnly) && (assigns() || ((off_ & kReadOnly) | (on_ & kNameref)) != 0)) {
      if (operand_.array != nullptr) {
        AbortStatement(shell_, "{}: readonly variable", place_.name.text);
      }
      if (!declaration_.in_place) return Refuse("readonly variable");
      Warn(shell_, "{}: readonly variable", place_.name.text);
      FailSpecially(shell_, 1);
      return false;
    }
    if (variable->Has(off_ & kAnyArray))
      return Refuse("cannot destroy array variables in this way");
    if (variable->Has(kIndexed) && (on_ & kAssociative) != 0) {
      return RefuseConversion("cannot convert indexed to associative array");
    }
    if (variable->Has(kAssociative) && (on_ & kIndexed) != 0) {
      return RefuseConversion("cannot convert associative to indexed array");
    }
    return true;
  }

  bool RefuseConversion(std::string_view problem) {
    if (operand_.array != nullptr) AbortStatement(shell_, "{}: {}", place_.name.text, problem);
    return Refuse(problem);
  }

  // Hiding or exporting a variable changes what commands see, so the policy hears of it.
  bool AdmitAttributes() {
    const Variable* variable = existing();
    return Admit(shell_, place_.name.text, variable == nullptr ? std::nullopt : variable->Scalar());
  }

  void MakeLocal() {
    const auto [hidden, level] = variables_.Find(place_.name);
    if (hidden == nullptr) return;
    const bool is_temporary = variables_.IsTemporary(level) && level + 1 >= level_;
    if (is_temporary || declaration_.inherit || shell_.options.localvar_inherit) {
      Variable copy = *Inspect(shell_, place_.name);
      copy.attributes &= ~kNameref;
      copy.special = nullptr;
      variables_.Modify(place_.name, level_) = std::move(copy);
    } else if (const unsigned exports = hidden->attributes & (kExported | kFromLogin)) {
      variables_.Modify(place_.name, level_).attributes |= exports;
    }
  }

  // All but read-only, which has to wait for the value. Returns the attributes from before.
  uint16_t SetAttributes() {
    Variable& variable = variables_.Modify(place_.name, level_);
    const uint16_t before = variable.attributes;
    if (variable.special == nullptr && (on_ & kAssociative) != 0) variable.MakeArray(kAssociative);
    if (variable.special == nullptr && ((on_ & kIndexed) != 0 || operand_.subscript.has_value())) {
      variable.MakeArray(kIndexed);
    }
    // The cases rule each other out, and two at once cancel.
    if ((on_ & kAnyCase) != 0) {
      off_ |= std::has_single_bit(on_ & kAnyCase) ? kAnyCase & ~on_ : unsigned{kAnyCase};
    }
    if (((on_ | off_) & kExported) != 0) variable.attributes &= ~kFromLogin;
    if ((on_ & kNameref) != 0) off_ |= kInteger | kAnyCase;
    variable.attributes = (variable.attributes | (on_ & ~(kAnyArray | kReadOnly))) & ~off_;
    if ((on_ & kExported) != 0) variables_.environment.reset();
    return before;
  }

  bool Assign() {
    if (operand_.array != nullptr) {
      return StoreArray(shell_, place_, std::move(operand_.array->literal), operand_.write);
    }
    const std::string_view value = *operand_.value;
    if (operand_.subscript.has_value()) {
      ApplySubscript(shell_, place_, *operand_.subscript);
    } else if (value.starts_with('(') && value.ends_with(')') && existing()->Has(kAnyArray) &&
               (!declaration_.in_place || (on_ & kAnyArray) != 0)) {
      return AssignArrayText(value);
    }
    return Store(shell_, place_, std::string(value), operand_.write);
  }

  bool AssignArrayText(std::string_view text) {
    const auto arena = std::make_shared<syntax::Arena>();
    const auto elements = syntax::ParseArrayLiteral(*arena, text);
    if (!elements.has_value()) AbortStatement(shell_, "{}", elements.error().message);
    return StoreArray(shell_, place_,
                      ExpandArrayLiteral(shell_, *elements, existing()->Has(kAssociative)),
                      operand_.write);
  }

  Invocation& call_;
  Shell& shell_;
  Variables& variables_;
  const Declaration& declaration_;
  const Operand& operand_;
  unsigned on_;
  unsigned off_;
  Place place_;
  Variables::Level level_ = Variables::kGlobal;
};

}  // namespace

bool DeclareVariable(Invocation& call, const Declaration& declaration, const std::string& operand) {
  std::optional<Operand> parsed = ParseOperand(operand);
  if (!parsed.has_value() || (declaration.in_place && parsed->subscript.has_value())) {
    call.Warn(
        "`{}': not a valid identifier",
        parsed.has_value() ? fmt::format("{}[{}]", parsed->name, *parsed->subscript) : operand);
    return false;
  }
  for (Arguments::Array& array : call.arguments.arrays) {
    if (&call.arguments.words[array.index] != &operand) continue;
    if (array.assignment->subscript != nullptr) {
      AbortStatement(call.shell, "{}[{}]: cannot assign list to array member", operand,
                     array.assignment->subscript->word.text);
    }
    parsed->array = &array;
    parsed->write = static_cast<Write>(array.assignment->append);
  }
  return Declarer(call, declaration, *parsed).Run();
}

}  // namespace shunt::shell
