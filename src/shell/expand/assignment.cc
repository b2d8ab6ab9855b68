#include "shell/expand/assignment.h"

#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/expand.h"
#include "shell/expand/expander.h"
#include "shell/interpreter.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"

namespace shunt::shell {
namespace {

// All up to and including the equals sign.
std::string SpellTarget(const syntax::Assignment& assignment) {
  std::string text(assignment.name.text);
  if (assignment.subscript != nullptr) text += fmt::format("[{}]", assignment.subscript->word.text);
  return text + (assignment.append ? "+=" : "=");
}

std::string SpellElements(const syntax::Assignment& assignment) {
  std::string text = "(";
  for (const syntax::ArrayElement& element : assignment.elements) {
    if (text.size() > 1) text += ' ';
    text += element.word.text;
  }
  return text + ')';
}

void TraceValue(Shell& shell, const syntax::Assignment& assignment, std::string_view value) {
  if (!shell.options.xtrace) return;
  Trace(shell, SpellTarget(assignment) + (value.empty() ? "" : QuoteForTrace(value)));
}

bool AssignArray(Shell& shell, const syntax::Assignment& assignment) {
  if (shell.options.xtrace) Trace(shell, SpellTarget(assignment) + SpellElements(assignment));
  if (assignment.subscript != nullptr) {
    AbortStatement(shell, "{}[{}]: cannot assign list to array member", assignment.name.text,
                   assignment.subscript->word.text);
  }
  const Place place = Locate(shell, assignment.name);
  const Variable* variable = shell.variables.Find(place.name, place.from).variable;
  const bool is_associative = variable != nullptr && variable->Has(kAssociative);
  return StoreArray(shell, place, ExpandArrayLiteral(shell, assignment.elements, is_associative),
                    static_cast<Write>(assignment.append));
}

// As in n=$((n + 1)), where the variable keeps the number beside its digits.
bool AssignNumber(Shell& shell, const syntax::Name& name, const syntax::Arithmetic& arithmetic) {
  const int64_t number = Evaluate(shell, arithmetic);
  Text* const text = FindWritableText(shell, name);
  if (text == nullptr) return SetVariable(shell, name, Decimal(number).view());
  text->SetNumber(number);
  return true;
}

// For an associative array with no other attribute, unless expanding the key changes that.
bool AssignToKey(Shell& shell, const syntax::Assignment& assignment, std::string&& value) {
  const syntax::Word& word = assignment.subscript->word;
  const std::string key = ExpandKey(shell, word);
  if (AssociativeArray* array =
          key.empty() ? nullptr : FindWritableAssociative(shell, assignment.name)) {
    array->Set(key, std::move(value), assignment.append);
    return true;
  }
  const Place place{.name = assignment.name,
                    .part = key.empty() ? Place::Part::kBadSubscript : Place::Part::kKey,
                    .key = key.empty() ? std::string(word.text) : key};
  return Store(shell, place, std::move(value), static_cast<Write>(assignment.append));
}

bool AssignString(Shell& shell, const syntax::Assignment& assignment) {
  const syntax::Nodes<syntax::Part> parts = assignment.value.parts;
  if (parts.size() == 1 && parts.front().kind == syntax::PartKind::kArithmetic &&
      assignment.subscript == nullptr && !assignment.append && !shell.options.xtrace)
    return AssignNumber(shell, assignment.name, *parts.front().arithmetic);
  std::string value = ExpandValue(shell, assignment.value);
  TraceValue(shell, assignment, value);
  if (assignment.subscript == nullptr && !assignment.append &&
      value.size() <= Text::kLongestUnshared) {
    return SetVariable(shell, assignment.name, value);
  }
  if (assignment.subscript != nullptr && assignment.subscript->all == 0) {
    const Variable* const variable = shell.variables.Find(assignment.name).variable;
    if (variable != nullptr && variable->attributes == kAssociative)
      return AssignToKey(shell, assignment, std::move(value));
  }
  return Store(shell, Locate(shell, assignment.name, assignment.subscript), std::move(value),
               static_cast<Write>(assignment.append));
}

}  // namespace

ArrayLiteral ExpandArrayLiteral(Shell& shell, syntax::Nodes<syntax::ArrayElement> elements,
                                bool is_associative) {
  ArrayLiteral literal;
  LazyCharge charge;
  for (const syntax::ArrayElement& element : elements) {
    const size_t position = literal.values.size();
    if (!is_associative && (element.key == nullptr || element.word.has_braces)) {
      ExpandItem(shell, element.word, literal.values);
    } else if (element.key == nullptr) {
      literal.values.push_back(ExpandKey(shell, element.word));
    } else {
      literal.keys.push_back({position, ExpandKey(shell, element.key->word), element.append});
      charge.Add(literal.keys.back().text.size());
      literal.values.push_back(is_associative ? ExpandKey(shell, element.value)
                                              : ExpandValue(shell, element.value));
    }
    for (const std::string& value : std::span(literal.values).subspan(position)) {
      charge.Add(sizeof(std::string) + value.size());
    }
  }
  return literal;
}

void TraceArrayArgument(Shell& shell, const syntax::Assignment& assignment,
                        const ArrayLiteral& literal) {
  std::string text = SpellTarget(assignment) + '(';
  auto key = literal.keys.begin();
  for (size_t position = 0; position < literal.values.size(); ++position) {
    if (position > 0) text += ' ';
    if (key != literal.keys.end() && key->position == position) {
      text += fmt::format("[{}]{}=", SingleQuote(key->text), key->append ? "+" : "");
      ++key;
    }
    text += SingleQuote(literal.values[position]);
  }
  Trace(shell, text + ')');
}

void Assign(Shell& shell, const syntax::Assignment& assignment) {
  if (assignment.is_array ? AssignArray(shell, assignment) : AssignString(shell, assignment)) {
    return;
  }
  throw ShellError{shell.options.posix ? ShellError::Reach::kShell : ShellError::Reach::kStatement};
}

void AssignTemporarily(Shell& shell, const syntax::Assignment& assignment) {
  if (assignment.subscript != nullptr) {
    return Warn(shell, "`{}[{}]': not a valid identifier", assignment.name.text,
                assignment.subscript->word.text);
  }
  std::string value =
      assignment.is_array ? SpellElements(assignment) : ExpandValue(shell, assignment.value);
  if (assignment.append) {
    const std::string old = GetVariable(shell, assignment.name).value_or("");
    const bool is_integer = (GetAttributes(shell, assignment.name).value_or(0) & kInteger) != 0;
    value = is_integer ? AddIntegers(shell, old, value) : old + value;
  }
  if (shell.options.xtrace) {
    Trace(shell,
          fmt::format("{}={}", assignment.name.text, value.empty() ? "" : QuoteForTrace(value)));
  }
  SetTemporary(shell, assignment.name, value);
}

}  // namespace shunt::shell
