// Parameters, their subscripts and the operators of ${ }.
#include <array>
#include <charconv>
#include <limits>

#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

struct Spelling {
  std::string_view token;
  ParameterOp op;
};

constexpr std::array<Spelling, 4> kTests = {{
    {"-", ParameterOp::kDefault},
    {"=", ParameterOp::kAssign},
    {"?", ParameterOp::kError},
    {"+", ParameterOp::kAlternative},
}};

constexpr std::array<Spelling, 10> kPatternOperators = {{
    {"##", ParameterOp::kRemoveLongPrefix},
    {"#", ParameterOp::kRemoveShortPrefix},
    {"%%", ParameterOp::kRemoveLongSuffix},
    {"%", ParameterOp::kRemoveShortSuffix},
    {"^^", ParameterOp::kUpperAll},
    {"^", ParameterOp::kUpperFirst},
    {",,", ParameterOp::kLowerAll},
    {",", ParameterOp::kLowerFirst},
    {"~~", ParameterOp::kToggleAll},
    {"~", ParameterOp::kToggleFirst},
}};

}  // namespace

bool Parser::ParseParameterName(Parameter& parameter, bool braced) {
  const size_t start = position_;
  if (IsNameStart(Peek())) {
    while (IsNameCharacter(Peek())) ++position_;
  } else if (IsDigit(Peek())) {
    ++position_;
    while (braced && IsDigit(Peek())) ++position_;
    parameter.kind = ParameterKind::kPositional;
    parameter.position = std::numeric_limits<uint32_t>::max();  // Stays if the number is larger.
    std::from_chars(text_.data() + start, text_.data() + position_, parameter.position);
  } else if (IsSpecialParameter(Peek())) {
    ++position_;
    parameter.kind = ParameterKind::kSpecial;
  } else {
    return false;
  }
  parameter.name = TextFrom(start);
  if (braced && parameter.kind == ParameterKind::kVariable && Peek() == '[') {
    parameter.subscript = ParseBracketedSubscript();
    return parameter.subscript != nullptr;
  }
  return true;
}

// ${#x} and ${##} are lengths; ${#}, ${#-0} and ${##0} expand $#.
bool Parser::AtLengthOperator() const {
  return Peek() == '#' &&
         (IsNameCharacter(Peek(1)) || (IsSpecialParameter(Peek(1)) && Peek(2) == '}'));
}

// Stands after the opening brace.
void Parser::ParseBracedParameter(Parameter& parameter, bool quoted) {
  parameter.braced = true;
  JoinSplitToken();
  const bool is_length = AtLengthOperator();
  parameter.indirect = Peek() == '!' && (IsNameCharacter(Peek(1)) || Peek(1) == '#' ||
                                         Peek(1) == '?' || Peek(1) == '@' || Peek(1) == '*');
  if (is_length || parameter.indirect) ++position_;

  bool is_valid = !LooksAt("${") && !LooksAt("$(") && ParseParameterName(parameter, true);
  SkipContinuations();
  const bool can_list = parameter.indirect && parameter.kind == ParameterKind::kVariable;
  if (is_length) {
    parameter.op = ParameterOp::kLength;
  } else if (can_list && parameter.subscript == nullptr && (LooksAt("@}") || LooksAt("*}"))) {
    parameter.op = ParameterOp::kNames;
    parameter.indirect = false;
    parameter.letter = text_[position_++];
  } else if (can_list && parameter.subscript != nullptr && parameter.subscript->all != 0 &&
             Peek() == '}') {
    parameter.op = ParameterOp::kKeys;
    parameter.indirect = false;
  } else if (is_valid && Peek() != '}') {
    is_valid = ParseParameterOperator(parameter, quoted);
  }
  if (!is_valid || Peek() != '}') {
    parameter.op = ParameterOp::kBad;
    ParseOperand(quoted);
  }
  if (!Accept("}")) FailUnclosed('}');
}

bool Parser::ParseParameterOperator(Parameter& parameter, bool quoted) {
  const bool colon = Accept(":");
  for (const Spelling& test : kTests) {
    if (!Accept(test.token)) continue;
    parameter.op = test.op;
    parameter.colon = colon;
    parameter.operand = ParseOperand(quoted);
    return true;
  }
  if (colon) return ParseSlice(parameter);
  for (const Spelling& spelling : kPatternOperators) {
    if (!Accept(spelling.token)) continue;
    parameter.op = spelling.op;
    parameter.operand = ParseOperand(/*quoted=*/false);
    return true;
  }
  if (Accept("/")) {
    ParseReplacement(parameter);
    return true;
  }
  if (!Accept("@")) return false;
  parameter.op = ParameterOp::kTransform;
  const std::string_view letter = ParseOperand(quoted)->text;
  if (letter.size() == 1 && std::string_view("QEPAKaUuLk").contains(letter))
    parameter.letter = letter.front();
  return true;
}

void Parser::ParseReplacement(Parameter& parameter) {
  parameter.op = Accept("/")   ? ParameterOp::kReplaceAll
                 : Accept("#") ? ParameterOp::kReplacePrefix
                 : Accept("%") ? ParameterOp::kReplaceSuffix
                               : ParameterOp::kReplaceFirst;
  const size_t start = position_;
  const size_t base = parts_.size();
  // In ${x///} the third slash is the pattern.
  if (parameter.op == ParameterOp::kReplaceAll && Accept("/")) PushLiteralFrom(start);
  ScanUnquoted(Until::kSlashOrBrace);
  Word pattern = FinishWord(base, start);
  // To bash, the anchor is still part of the word when it looks for a tilde.
  if (parameter.op >= ParameterOp::kReplacePrefix) pattern.has_tilde = false;
  parameter.operand = arena_.New(pattern);
  Accept("/");
  parameter.replacement = ParseOperand(/*quoted=*/false);
}

bool Parser::ParseSlice(Parameter& parameter) {
  if (Peek() == '}') return false;
  parameter.op = ParameterOp::kSlice;
  parameter.offset = ParseArithmeticText(QuotedUntil::kColonOrBrace);
  if (Accept(":")) parameter.length = ParseArithmeticText(QuotedUntil::kBrace);
  return true;
}

const Word* Parser::ParseOperand(bool quoted) {
  if (!quoted) return arena_.New(ParseWord(Until::kBrace));
  const size_t start = position_;
  const size_t base = parts_.size();
  ScanQuoted(QuotedUntil::kBrace);
  return arena_.New(FinishWord(base, start));
}

const Subscript* Parser::MakeSubscript(const Word& word) {
  Subscript* subscript = arena_.New<Subscript>();
  subscript->word = word;
  if (word.text == "@" || word.text == "*") {
    subscript->all = word.text.front();
  } else if (!word.has_quotes) {
    Compile(arena_, *subscript);
  }
  return subscript;
}

const Subscript* Parser::ParseBracketedSubscript() {
  ++position_;
  const Word word = ParseWord(Until::kBracket);
  return Accept("]") ? MakeSubscript(word) : nullptr;
}

const Subscript* Parser::ParseWholeSubscript() { return MakeSubscript(ParseWholeWord()); }

const Parameter* Parser::ParseWholeReference() {
  Parameter parameter{.text = text_, .braced = true};
  if (!ParseParameterName(parameter, /*braced=*/true) || !AtEnd()) return nullptr;
  return arena_.New(parameter);
}

}  // namespace shunt::syntax
