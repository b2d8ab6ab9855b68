// Word expansion, assignment and arithmetic. An error is printed and then thrown as a ShellError,
// unless a comment says otherwise.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/short_names.h"
#include "shell/variables/values.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

// The expanded words of a simple command.
struct Arguments {
  // An argument name=(...) of declare, local and their kin.
  struct Array {
    size_t index = 0;  // In `words`, which holds only the name.
    const syntax::Assignment* assignment = nullptr;
    ArrayLiteral literal;
  };

  std::vector<std::string> words;
  std::vector<Array> arrays;
};

// Appends the fields of `words`: braces, tildes, expansions, splitting, globs and quote removal.
void ExpandWords(Shell& shell, syntax::Nodes<syntax::Word> words, std::vector<std::string>& fields);
// The same, but a word with `assignment` set is expanded as an assignment.
void ExpandArguments(Shell& shell, syntax::Nodes<syntax::Word> words, Arguments& arguments);

// The one field of a word, if it can be told without expanding anything. It lasts until a variable
// changes.
std::optional<std::string_view> PeekField(Shell& shell, const syntax::Word& word);

// To one string, with tildes but without braces, splitting or globs: the subject of case, an
// operand in [[ ]], a here-string.
std::string ExpandToString(Shell& shell, const syntax::Word& word);
// The same for the operand of [[ -v ]]: the key in name[key] is quoted, so that it expands once.
std::string ExpandToReference(Shell& shell, const syntax::Word& word);
// The same without tildes, for a subscript or an item of an associative array.
std::string ExpandKey(Shell& shell, const syntax::Word& word);
// The same, with a backslash before each quoted character that a pattern or a regex would act on.
std::string ExpandToPattern(Shell& shell, const syntax::Word& word);
std::string ExpandToRegex(Shell& shell, const syntax::Word& word);
// None unless the pattern is plain text, or that with a star at one end. Case counts.
inline std::optional<bool> MatchesSimply(const syntax::Word& pattern, std::string_view subject) {
  if (pattern.is_plain) return IsSameShort(pattern.value, subject);
  if (pattern.star == syntax::Word::Star::kOther) return std::nullopt;
  const size_t size = pattern.value.size() - 1;
  if (size > subject.size()) return false;
  const bool is_suffix = pattern.star == syntax::Word::Star::kFirst;
  return IsSameShort({pattern.value.data() + (is_suffix ? 1 : 0), size},
                     {subject.data() + (is_suffix ? subject.size() - size : 0), size});
}
// For [[ == ]], where extended globs always work, and for case. Both honour nocasematch.
bool MatchesPattern(Shell& shell, const syntax::Word& pattern, std::string_view subject);
bool MatchesCasePattern(Shell& shell, const syntax::Word& pattern, std::string_view subject);
// Decodes a prompt's backslash escapes, then expands it: PS4 and ${x@P}.
std::string ExpandPrompt(Shell& shell, std::string_view prompt);

// Expands and performs an assignment that stands alone, and traces it under `set -x`.
void Assign(Shell& shell, const syntax::Assignment& assignment);
// The same for one before a command's name: it goes, exported, into the innermost scope, which is a
// temporary one. A refusal is printed and the command still runs, as in bash.
void AssignTemporarily(Shell& shell, const syntax::Assignment& assignment);

// For (( )), for (( )), let and [[ -eq ]]: an error of arithmetic is printed and gives no value.
// Errors of expansion still throw. The text has had its expansions.
std::optional<int64_t> TryEvaluate(Shell& shell, const syntax::Arithmetic& arithmetic);
std::optional<int64_t> TryEvaluate(Shell& shell, std::string_view text,
                                   std::string_view command = "[[");
// The text of `arithmetic` after its expansions, which `set -x` shows.
std::string ExpandArithmeticText(Shell& shell, const syntax::Arithmetic& arithmetic);

std::string ExpandHereDocument(Shell& shell, const syntax::Word& body);

}  // namespace shunt::shell
