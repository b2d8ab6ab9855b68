// The recursive-descent parser behind parser.h. It reads characters directly, because what a token
// is depends on where in the grammar it stands. Wrong text throws SyntaxError.
#pragma once

#include <array>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "syntax/characters.h"
#include "syntax/parser.h"

namespace shunt::syntax {

class Parser {
 public:
  // `text` must live as long as `arena`.
  Parser(Arena& arena, std::string_view text, size_t offset = 0, uint32_t line = 1,
         const AliasLookup* aliases = nullptr, bool extglob = true);

  // parse_command.cc
  const Command* ParseStatement();  // Null at the end of the text.
  const Command* ParseAllStatements();

  // parse_word.cc
  Word ParseWholeWord();
  Word ParseHereText();

  // parse_parameter.cc
  const Subscript* ParseWholeSubscript();
  const Subscript* ParseBracketedSubscript();  // Null if the ] is missing.
  const Parameter* ParseWholeReference();

  // parse_simple.cc
  Nodes<ArrayElement> ParseWholeArrayLiteral();

  std::pmr::memory_resource* scratch() { return &memory_; }
  size_t position() const { return position_; }
  size_t extglob_places() const { return extglob_places_; }  // At which that option mattered.
  bool open_ended() const { return open_ended_; }
  uint32_t Line();

 private:
  // Where unquoted text stops.
  enum class Until : uint8_t {
    kMetacharacter,
    kPatternEnd,
    kRegexEnd,
    kTextEnd,
    kBrace,
    kSlashOrBrace,
    kBracket,
    kBracketOrMetacharacter,
  };
  // Where text under the rules of double quotes stops.
  enum class QuotedUntil : uint8_t {
    kQuote,
    kInnerQuote,  // Of double quotes inside "${ }", where a backslash escapes anything.
    kTextEnd,
    kBrace,
    // The rest are arithmetic.
    kParenthesis,
    kBracket,
    kSemicolon,
    kColonOrBrace,
  };
  // What a word of the form name=... means where it stands.
  enum class WordPlace : uint8_t { kPrefix, kDeclaration };

  // Text that was set aside to read an alias's value.
  struct Suspended {
    std::string_view text;
    size_t position;
    std::string_view alias;
  };
  struct PendingHereDocument {
    HereDocument* document;
    bool quoted;
  };

  // grammar.cc
  bool AtEnd() const { return position_ >= text_.size(); }
  char Peek(size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  [[gnu::always_inline]] bool LooksAt(std::string_view token) const {
    return Peek() == token.front() && text_.substr(position_).starts_with(token);
  }
  std::string_view TextFrom(size_t start) const { return text_.substr(start, position_ - start); }
  [[gnu::always_inline]] bool Accept(std::string_view token) {
    if (!LooksAt(token)) return false;
    position_ += token.size();
    return true;
  }
  void SkipContinuations();
  void JoinSplitToken();
  void SkipBlanks();  // And a comment.
  void SkipLines();   // Blanks, comments and newlines.
  bool AcceptNewline();
  bool AtWord() const;
  std::string_view PeekBareWord() const;
  [[gnu::always_inline]] bool AcceptKeyword(std::string_view keyword) {
    if (!LooksAt(keyword) || PeekBareWord() != keyword) return false;
    position_ += keyword.size();
    return true;
  }
  void ExpectKeyword(std::string_view keyword);
  void Expect(std::string_view token);
  void ExpandAliases();
  size_t SourceOffset() const;
  std::string_view PeekToken() const;
  [[noreturn]] void Fail(std::string message);
  [[noreturn]] void FailUnexpected();
  [[noreturn]] void FailUnclosed(char closer);

  template <typename T>
  T* NewCommand() {
    T* command = arena_.New<T>();
    command->kind = T::kKind;
    command->line = Line();
    command->offset = static_cast<uint32_t>(SourceOffset());
    return command;
  }
  template <typename T>
  Nodes<T> Keep(const std::vector<T>& items) {
    return arena_.CopyAll(Nodes<T>(items));
  }
  // Moves what was pushed since `base` into the arena.
  template <typename T>
  Nodes<T> Take(std::pmr::vector<T>& stack, size_t base) {
    const Nodes<T> kept = arena_.CopyAll(Nodes<T>(stack).subspan(base));
    stack.resize(base);
    return kept;
  }

  // parse_command.cc
  const Command* ParseList();  // Null if it is empty.
  const Command* ParseRequiredList();
  const Command* TakeList(size_t base);
  bool AtListEnd();
  bool ParseListItem();
  const Command* InBackground(const Command& command);
  const Command* ParseAndOr();
  const Command* ParsePipeline();
  bool ParsePipelinePrefix(Pipeline& pipeline);
  void JoinStandardError(Command& command);
  Command* ParseCommand();
  Command* ParseFunctionKeyword();
  Command* ParseFunctionBody(const Word& name);
  Command* ParseCoprocess();

  // parse_compound.cc
  Command* ParseCompound();  // With its redirections; null if none starts here.
  Command* ParseBareCompound();
  Command* ParseParenthesized();
  Command* ParseGroup();
  Command* ParseIf();
  Command* ParseWhile(bool until);
  Command* ParseFor(bool select);
  Command* ParseArithmeticFor();
  const Command* ParseLoopBody();
  Command* ParseCase();
  Case::Clause ParseCaseClause();

  // parse_condition.cc
  Command* ParseConditional();
  const Condition* ParseConditionChain(ConditionKind kind);
  const Condition* ParseConditionTerm();
  void ParseConditionTest(Condition& test);
  bool AtConditionWord() const;
  [[noreturn]] void FailInCondition(std::string_view expectation);

  // parse_simple.cc
  Command* ParseSimpleCommand();
  Word ParseAssignmentOrWord(WordPlace place);
  bool ParseAssignmentTarget(Until until, const Subscript*& subscript, bool& append);
  Nodes<ArrayElement> ParseArrayElements();
  ArrayElement ParseArrayElement();
  void PushArraySpelling(Nodes<ArrayElement> elements);

  // parse_redirection.cc
  bool ParseRedirection(std::vector<Redirection>& redirections);
  const HereDocument* AwaitHereDocument(const Word& delimiter, bool strip_tabs);
  void ReadHereDocuments();
  std::string ReadHereLines(const PendingHereDocument& pending);

  // parse_word.cc. The Scan functions push onto parts_.
  Word ParseWord(Until until = Until::kMetacharacter);
  Word ParseRequiredWord();
  Word FinishWord(size_t base, size_t start);
  Nodes<Part> TakeParts(size_t base);
  void PushText(PartKind kind, std::string_view text);
  void PushLiteralFrom(size_t start);
  void PushParts(Nodes<Part> parts);
  void ScanUnquoted(Until until);
  bool EndsUnquoted(Until until, int& depth);
  void ScanQuoted(QuotedUntil until);
  bool EndsQuoted(QuotedUntil until, int& depth);
  void ScanEscape();
  void ScanSingleQuotes();
  void ScanAnsiQuotes();
  void ScanDoubleQuotes(QuotedUntil until = QuotedUntil::kQuote);

  // parse_expansion.cc
  void ScanDollar(bool quoted, bool allow_dollar_quotes);
  void ScanSubstitution(PartKind kind, size_t start);
  void ScanBackquotes(bool in_double_quotes);
  const Arithmetic* TryDoubleParentheses();
  const Arithmetic* ParseArithmeticText(QuotedUntil until);

  // parse_parameter.cc
  bool ParseParameterName(Parameter& parameter, bool braced);
  void ParseBracedParameter(Parameter& parameter, bool quoted);
  bool AtLengthOperator() const;
  bool ParseParameterOperator(Parameter& parameter, bool quoted);
  void ParseReplacement(Parameter& parameter);
  bool ParseSlice(Parameter& parameter);
  const Word* ParseOperand(bool quoted);
  const Subscript* MakeSubscript(const Word& word);

  Arena& arena_;
  std::string_view source_;
  std::string_view text_;  // `source_`, or an alias's value.
  size_t position_;
  size_t counted_offset_;  // Line() counts newlines from here.
  uint32_t counted_line_;
  const AliasLookup* aliases_;
  bool extglob_;
  mutable size_t extglob_places_ = 0;
  size_t line_end_ = 0;  // In `source_`, as far as JoinSplitToken() has looked.
  std::vector<Suspended> suspended_;
  bool alias_follows_ = false;  // An alias that ends with a blank was just finished.
  bool open_ended_ = false;
  int substitution_depth_ = 0;
  std::vector<PendingHereDocument> pending_;
  // Places where (( turned out to be two parentheses. Trying them again would be exponential.
  std::unordered_set<const char*> not_arithmetic_;

  // Nested constructs share these stacks, which spares each its own allocation.
  std::array<std::byte, 1536> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::vector<Part> parts_{&memory_};
  std::pmr::vector<Word> words_{&memory_};
  std::pmr::vector<const Command*> commands_{&memory_};
};

// parse_arithmetic.cc
// Fills in `compiled` and `operands` from `word`, if its meaning is known before it is expanded.
void Compile(Arena& arena, Arithmetic& arithmetic);

// word_flags.cc
// Fills in the flags and `value` from `parts`.
void Classify(Arena& arena, Word& word);

}  // namespace shunt::syntax
