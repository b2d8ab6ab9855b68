// Walks the parts of a word. Only the files of this folder use it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shell/expand/fields.h"
#include "shell/variables/values.h"
#include "syntax/tree.h"

namespace shunt::shell {

// What a parameter gives: a string, or a list for @ and *.
struct Value {
  static Value Of(std::string_view text) { return {.text = Text(text), .is_set = true}; }
  static Value ListOf(char list, std::vector<std::string> items) {
    const bool is_set = !items.empty();
    return {.items = std::move(items), .list = list, .is_set = is_set};
  }

  Text text;
  std::vector<std::string> items;
  char list = 0;  // '@' or '*' if `items` count instead of `text`.
  bool is_set = false;
};

// Where in a word a tilde expands.
enum class Tildes : uint8_t {
  kAtStart,
  kInValue,       // Also after each colon.
  kInAssignment,  // After the first equals sign, and each later colon.
};

class Expander {
 public:
  Expander(Shell& shell, Fields& out, bool in_document = false)
      : shell_(shell), out_(out), in_document_(in_document) {}

  void AddWord(const syntax::Word& word, Tildes tildes = Tildes::kAtStart);
  // As if they stood between double quotes.
  void AddQuotedParts(syntax::Nodes<syntax::Part> parts);
  // The word of ${x-word} or ${x+word}.
  void AddOperand(const syntax::Word& word, bool quoted);
  void AddValue(Value value, bool quoted);
  void AddText(std::string_view text, bool quoted);
  // Whether the double quotes being expanded hold $@ or its kin. bash then splits at the separators
  // that it has put between the items of some lists.
  bool QuotesHoldList() const;
  void AddWithBareSeparators(std::span<const std::string> items);

  Shell& shell() const { return shell_; }
  // The word or the double quotes being expanded, which the message for a bad substitution shows.
  std::string_view context() const { return context_; }
  bool splits() const { return out_.splits(); }
  bool in_document() const { return in_document_; }

 private:
  void AddUnquotedParts(const syntax::Word& word, bool is_operand);
  void AddWithTildes(std::string_view text, bool is_first, bool is_last, bool is_operand);
  void AddExpansion(const syntax::Part& part, bool quoted);
  void AddQuotedList(std::vector<std::string>& items);

  Shell& shell_;
  Fields& out_;
  const bool in_document_;
  std::string_view context_;
  syntax::Nodes<syntax::Part> quoted_parts_;
  Tildes tildes_ = Tildes::kAtStart;
  bool saw_list_ = false;  // These double quotes hold a "$@", so they make no field by themselves.
};

// In parameter.cc.
void ExpandParameter(Expander& expander, const syntax::Parameter& parameter, bool quoted);

std::string ExpandFor(Shell& shell, const syntax::Word& word, Fields::Reader reader);
// The right side of an assignment.
std::string ExpandValue(Shell& shell, const syntax::Word& word);
std::string ExpandQuotedParts(Shell& shell, syntax::Nodes<syntax::Part> parts);
std::string ExpandParameterToString(Shell& shell, const syntax::Parameter& parameter);

}  // namespace shunt::shell
