#include "shell/expand/expander.h"

#include <utility>

#include "shell/errors.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/simple_words.h"
#include "shell/expand/tilde.h"
#include "shell/interpreter.h"
#include "shell/shell.h"

namespace shunt::shell {

using syntax::Part;
using syntax::PartKind;

void Expander::AddWord(const syntax::Word& word, Tildes tildes) {
  tildes_ = tildes;
  AddUnquotedParts(word, /*is_operand=*/false);
}

void Expander::AddOperand(const syntax::Word& word, bool quoted) {
  if (!quoted) return AddUnquotedParts(word, /*is_operand=*/true);
  out_.KeepEmpty();
  AddQuotedParts(word.parts);
}

// An operand's literal text is the result of an expansion, and so is split.
void Expander::AddUnquotedParts(const syntax::Word& word, bool is_operand) {
  for (const Part& part : word.parts) {
    if (part.kind == PartKind::kLiteral && word.has_tilde) {
      AddWithTildes(part.text, &part == &word.parts.front(), &part == &word.parts.back(),
                    is_operand);
    } else if (part.kind == PartKind::kLiteral) {
      is_operand ? out_.AddUnquoted(part.text) : out_.AddLiteral(part.text);
    } else if (part.kind == PartKind::kQuoted) {
      out_.AddQuoted(part.text);
      out_.KeepEmpty();
    } else if (part.kind == PartKind::kDoubleQuoted) {
      saw_list_ = false;
      context_ = part.text.starts_with('"') && part.text.size() > 1
                     ? part.text.substr(1, part.text.size() - 2)
                     : part.text;
      quoted_parts_ = part.parts;
      AddQuotedParts(part.parts);
      if (!saw_list_) out_.KeepEmpty();
    } else {
      context_ = word.text;
      AddExpansion(part, /*quoted=*/false);
    }
  }
}

void Expander::AddWithTildes(std::string_view text, bool is_first, bool is_last, bool is_operand) {
  const auto add = [&](std::string_view piece) {
    is_operand ? out_.AddUnquoted(piece) : out_.AddLiteral(piece);
  };
  const size_t value_start =
      tildes_ == Tildes::kInAssignment && !is_operand ? text.find('=') + 1 : 0;
  size_t done = 0;
  for (size_t at = text.find('~'); at != std::string_view::npos; at = text.find('~', at + 1)) {
    const bool follows_colon = tildes_ != Tildes::kAtStart && at > 0 && text[at - 1] == ':';
    if (at < done || (!follows_colon && (!is_first || at != value_start))) continue;
    const size_t end = std::min(text.find_first_of("/:", at), text.size());
    if (end == text.size() && !is_last) break;
    const std::optional<std::string> home = ExpandTilde(shell_, text.substr(at + 1, end - at - 1));
    if (!home.has_value()) continue;
    add(text.substr(done, at - done));
    out_.AddQuoted(*home);
    out_.KeepEmpty();
    done = end;
  }
  add(text.substr(done));
}

void Expander::AddQuotedParts(syntax::Nodes<Part> parts) {
  for (const Part& part : parts) {
    if (part.kind == PartKind::kLiteral || part.kind == PartKind::kQuoted) {
      out_.AddQuoted(part.text);
    } else if (part.kind == PartKind::kDoubleQuoted) {
      AddQuotedParts(part.parts);
    } else {
      AddExpansion(part, /*quoted=*/true);
    }
  }
}

void Expander::AddExpansion(const Part& part, bool quoted) {
  CheckStack();
  switch (part.kind) {
    case PartKind::kParameter: return ExpandParameter(*this, *part.parameter, quoted);
    case PartKind::kArithmetic:
      return AddText(Decimal(Evaluate(shell_, *part.arithmetic)).view(), quoted);
    case PartKind::kProcessInput:
    case PartKind::kProcessOutput: return out_.AddQuoted(SubstituteProcess(shell_, part));
    case PartKind::kMalformed: AbortStatement(shell_, "{}", part.text);
    default: return AddText(SubstituteCommand(shell_, part), quoted);
  }
}

void Expander::AddText(std::string_view text, bool quoted) {
  quoted ? out_.AddQuoted(text) : out_.AddUnquoted(text);
}

void Expander::AddValue(Value value, bool quoted) {
  if (value.list == 0) return AddText(value.text.view(), quoted);
  if (splits() && quoted && value.list == '@') return AddQuotedList(value.items);
  const std::string separator = splits() || value.list == '*' ? FirstSeparator(shell_) : " ";
  for (const std::string& item : value.items) {
    if (&item != value.items.data()) {
      splits() && !quoted && separator.empty() ? out_.EndField() : AddText(separator, quoted);
    }
    AddText(item, quoted);
  }
}

bool Expander::QuotesHoldList() const {
  return std::ranges::any_of(quoted_parts_, [](const Part& part) {
    if (part.kind != PartKind::kParameter || part.parameter->op == syntax::ParameterOp::kLength)
      return false;
    const syntax::Subscript* const subscript = part.parameter->subscript;
    return subscript != nullptr ? subscript->all == '@' : part.parameter->name.text == "@";
  });
}

void Expander::AddWithBareSeparators(std::span<const std::string> items) {
  for (const std::string& item : items) {
    if (&item != items.data()) out_.AddUnquoted(FirstSeparator(shell_));
    if (!item.empty()) out_.AddQuoted(item);
  }
}

// The first and last item join the text around them.
void Expander::AddQuotedList(std::vector<std::string>& items) {
  saw_list_ = true;
  for (std::string& item : items) {
    const bool is_first = &item == &items.front();
    if (!is_first) out_.EndField();
    if (is_first || &item == &items.back()) {
      out_.AddQuoted(item);
      out_.KeepEmpty();
    } else {
      out_.AddField(std::move(item));
    }
  }
}

std::string ExpandFor(Shell& shell, const syntax::Word& word, Fields::Reader reader) {
  Fields out(shell, reader);
  Expander(shell, out).AddWord(word);
  return out.Take();
}

std::string ExpandValue(Shell& shell, const syntax::Word& word) {
  if (word.is_constant && !word.has_tilde) return std::string(word.value);
  if (IsSimple(shell, word)) return JoinSimple(shell, word);
  Fields out(shell, Fields::Reader::kNone);
  Expander(shell, out).AddWord(word, Tildes::kInValue);
  return out.Take();
}

std::string ExpandHereDocument(Shell& shell, const syntax::Word& body) {
  if (body.is_constant) return std::string(body.value);
  Fields out(shell, Fields::Reader::kNone);
  Expander(shell, out, /*in_document=*/true).AddWord(body);
  return out.Take();
}

std::string ExpandQuotedParts(Shell& shell, syntax::Nodes<Part> parts) {
  Fields out(shell, Fields::Reader::kNone);
  Expander(shell, out).AddQuotedParts(parts);
  return out.Take();
}

std::string ExpandParameterToString(Shell& shell, const syntax::Parameter& parameter) {
  const Part part{.kind = PartKind::kParameter, .parameter = &parameter};
  return ExpandQuotedParts(shell, {&part, 1});
}

}  // namespace shunt::shell
