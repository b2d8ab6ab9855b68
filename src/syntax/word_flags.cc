// Works out which steps of expansion a word can skip.
#include <algorithm>
#include <string>

#include "base/text/text.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool IsConstant(const Part& part) {
  if (part.kind == PartKind::kDoubleQuoted) return std::ranges::all_of(part.parts, IsConstant);
  return part.kind == PartKind::kLiteral || part.kind == PartKind::kQuoted;
}

void AppendConstant(Nodes<Part> parts, std::string& out) {
  for (const Part& part : parts) {
    if (part.kind == PartKind::kDoubleQuoted) {
      AppendConstant(part.parts, out);
    } else {
      out += part.text;
    }
  }
}

std::string_view ConstantValue(Arena& arena, Nodes<Part> parts) {
  if (parts.empty()) return "";
  if (parts.size() == 1) {
    const Part& only = parts.front();
    return only.kind == PartKind::kDoubleQuoted ? ConstantValue(arena, only.parts) : only.text;
  }
  std::string value;
  AppendConstant(parts, value);
  return arena.Copy(value);
}

const Name* SoleVariable(Nodes<Part> parts) {
  if (parts.size() != 1) return nullptr;
  const Part& only = parts.front();
  return only.kind == PartKind::kDoubleQuoted ? SoleVariable(only.parts) : VariableOf(only);
}

Word::Star FindStar(std::string_view pattern) {
  const bool is_first = pattern.starts_with('*');
  if (!is_first && !pattern.ends_with('*')) return Word::Star::kOther;
  is_first ? pattern.remove_prefix(1) : pattern.remove_suffix(1);
  const bool is_literal = std::ranges::all_of(
      pattern, [](char c) { return IsAlnum(c) || c == '.' || c == '/' || c == '-' || c == '_'; });
  return !is_literal ? Word::Star::kOther : is_first ? Word::Star::kFirst : Word::Star::kLast;
}

// Follows a word's unquoted literal text across its parts.
struct LiteralScan {
  void Read(char c) {
    if (c == '*' || c == '?' || (c == ']' && open_bracket)) word.may_glob = true;
    if (c == '(' && (previous == '+' || previous == '@' || previous == '!')) word.may_glob = true;
    if (c == '[') open_bracket = true;
    if (c == '{') open_brace = true;
    if (open_brace && (c == ',' || (c == '.' && previous == '.'))) has_separator = true;
    if (c == '}' && has_separator) word.has_braces = true;
    if (c == '~' && (previous == '=' || previous == ':')) word.has_tilde = true;
    previous = c;
  }

  Word& word;
  char previous = '=';  // The start of a word takes a tilde as well.
  bool open_bracket = false;
  bool open_brace = false;
  bool has_separator = false;
};

}  // namespace

void Classify(Arena& arena, Word& word) {
  LiteralScan scan{word};
  for (const Part& part : word.parts) {
    if (part.kind == PartKind::kLiteral) {
      for (const char c : part.text) scan.Read(c);
      continue;
    }
    scan.previous = '\0';
    if (part.kind == PartKind::kQuoted || part.kind == PartKind::kDoubleQuoted) {
      word.has_quotes = true;
    }
  }
  word.is_constant = std::ranges::all_of(word.parts, IsConstant);
  if (word.is_constant) word.value = ConstantValue(arena, word.parts);
  word.is_plain = word.is_constant && !word.may_glob && !word.has_braces && !word.has_tilde;
  word.variable = SoleVariable(word.parts);
  if (word.is_constant && word.may_glob && !word.has_quotes) word.star = FindStar(word.value);
}

}  // namespace shunt::syntax
