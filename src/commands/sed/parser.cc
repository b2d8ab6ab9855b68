#include <cstring>
#include <map>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/sed/scanner.h"
#include "commands/sed/substitute.h"
#include "toolkit/context.h"

namespace shunt::commands::sed {
namespace {

using Kind = Address::Kind;

constexpr int kEnd = Scanner::kEnd;

class Parser {
 public:
  explicit Parser(const Dialect& dialect) : dialect_(dialect) {}

  void Add(const Source& source) {
    if (!in_) script_.quiet = source.text == "#n" || source.text.starts_with("#n\n");
    in_.emplace(source, source.file ? 0 : ++expression_count_);
    if (unfinished_text_) ContinueText(script_.statements.back());
    while (true) {
      CheckBudget();
      while (in_->Peek() == ';' || IsSpace(static_cast<char>(in_->Peek()))) in_->Next();
      if (in_->Peek() == kEnd) return;
      Statement statement;
      ParseAddresses(statement);
      if (!ParseCommand(statement)) continue;
      script_.charge.Add(sizeof(Statement) + statement.text.size());
      script_.statements.push_back(std::move(statement));
    }
  }

  Script Finish() {
    if (!blocks_.empty()) Die("{}: unmatched `{{'", blocks_.back().position);
    for (Statement& statement : script_.statements) {
      if (!std::string_view("btT").contains(statement.name)) continue;
      const auto label = labels_.find(statement.text);
      if (label == labels_.end() && !statement.text.empty()) {
        throw CommandError{fmt::format("can't find label for jump to `{}'", statement.text),
                           kIoFailure};
      }
      statement.target = statement.text.empty() ? script_.statements.size() : label->second;
    }
    return std::move(script_);
  }

 private:
  struct OpenBlock {
    std::size_t statement;
    std::string position;
  };

  Expression Compile(const std::string& pattern, bool ignore_case, bool multiline) const {
    if (pattern.empty()) {
      if (ignore_case || multiline) in_->Fail("cannot specify modifiers on empty regexp");
      return std::nullopt;
    }
    const RegexNewlines under_m =
        dialect_.has_nul_lines ? RegexNewlines::kNamedOnly : RegexNewlines::kMultiline;
    const auto regex = Regex::Compile(
        pattern, {.syntax = dialect_.extended ? RegexSyntax::kExtended : RegexSyntax::kBasic,
                  .ignore_case = ignore_case,
                  .newlines = multiline ? under_m : RegexNewlines::kOrdinary,
                  .sed_escapes = true,
                  .bytes = dialect_.bytes});
    if (!regex) in_->Fail(regex.error().message);
    return FlaggedRegex{*regex, multiline && dialect_.has_nul_lines};
  }

  std::uint64_t TakeNumberPastBlanks() {
    in_->PeekPastBlanks();
    return in_->TakeNumber();
  }

  Address ParseRegexAddress(int delimiter) {
    const std::optional<std::string> pattern = in_->TakeDelimited(delimiter, true);
    if (!pattern) in_->Fail("unterminated address regex");
    bool ignore_case = false;
    bool multiline = false;
    while (in_->PeekPastBlanks() == 'I' || in_->Peek() == 'M') {
      (in_->Next() == 'I' ? ignore_case : multiline) = true;
    }
    return {.kind = Kind::kRegex, .regex = Compile(*pattern, ignore_case, multiline)};
  }

  Address ParseAddress() {
    if (in_->Take('/')) return ParseRegexAddress('/');
    if (in_->Take('\\')) return ParseRegexAddress(in_->Next());
    if (in_->Take('$')) return {Kind::kLast};
    if (in_->Take('+')) return {Kind::kFollowing, 0, TakeNumberPastBlanks()};
    if (in_->Take('~')) return {Kind::kToMultiple, 0, TakeNumberPastBlanks()};
    if (!IsDigit(static_cast<char>(in_->Peek()))) return {};
    const std::uint64_t number = in_->TakeNumber();
    in_->PeekPastBlanks();
    const std::uint64_t step = in_->Take('~') ? TakeNumberPastBlanks() : 0;
    return {step == 0 ? Kind::kLine : Kind::kEvery, number, step};
  }

  void ParseAddresses(Statement& statement) {
    const Address& first = statement.first = ParseAddress();
    if (first.kind == Kind::kFollowing || first.kind == Kind::kToMultiple) {
      in_->Fail("invalid usage of +N or ~N as first address");
    }
    if (in_->PeekPastBlanks() == ',' && first.kind != Kind::kNone) {
      in_->Next();
      in_->PeekPastBlanks();
      statement.last = ParseAddress();
      if (statement.last.kind == Kind::kNone) FailAtNext("unexpected `,'");
    }
    const int next = in_->PeekPastBlanks();
    const bool allows_zero =
        statement.last.kind == Kind::kRegex || (statement.last.kind == Kind::kNone && next == 'r');
    if (first.kind == Kind::kLine && first.number == 0 && !allows_zero) {
      FailAtNext("invalid usage of line address 0");
    }
    statement.negated = in_->Take('!');
    if (in_->PeekPastBlanks() == '!') FailAtNext("multiple `!'s");
  }

  [[noreturn]] void FailAtNext(std::string_view message) {
    in_->Next();
    in_->Fail(message);
  }

  // False if it leaves nothing to run.
  bool ParseCommand(Statement& statement) {
    const int name = in_->Next();
    if (name == kEnd) in_->Fail("missing command");
    statement.name = static_cast<char>(name);
    const auto among = [&](std::string_view names) { return names.contains(statement.name); };
    if (among("#:}v")) return ParseMarker(statement), false;
    if (name == '{') {
      blocks_.push_back({script_.statements.size(), in_->PositionOfBlock()});
    } else if (among("aice")) {
      ParseText(statement);
    } else if (among("btT")) {
      statement.text = in_->TakeLabel();
    } else if (among("rRwW")) {
      statement.text = TakeFileName();
    } else if (among("qQl")) {
      if (name != 'l' && statement.last.kind != Kind::kNone)
        in_->Fail("command only uses one address");
      if (IsDigit(static_cast<char>(in_->PeekPastBlanks()))) statement.number = in_->TakeNumber();
      in_->EndStatement();
    } else if (among("=dDFgGhHnNpPxz")) {
      in_->EndStatement();
    } else if (name == 's') {
      ParseSubstitution(statement);
    } else if (name == 'y') {
      ParseTranslation(statement);
    } else {
      in_->Fail(fmt::format("unknown command: `{}'", statement.name));
    }
    return true;
  }

  void ParseMarker(const Statement& statement) {
    const bool has_address = statement.first.kind != Kind::kNone;
    if (statement.name == '#') {
      if (has_address) in_->Fail("comments don't accept any addresses");
      in_->TakeRestOfLine();
    } else if (statement.name == ':') {
      if (has_address) in_->Fail(": doesn't want any addresses");
      const std::string label = in_->TakeLabel();
      if (label.empty()) in_->Fail("\":\" lacks a label");
      labels_[label] = script_.statements.size();
    } else if (statement.name == '}') {
      if (blocks_.empty()) in_->Fail("unexpected `}'");
      if (has_address) in_->Fail("`}' doesn't want any addresses");
      in_->EndStatement();
      script_.statements[blocks_.back().statement].target = script_.statements.size();
      blocks_.pop_back();
    } else if (strverscmp(in_->TakeLabel().c_str(), "4.9") > 0) {
      in_->Fail("expected newer version of sed");
    }
  }

  void RefuseInSandbox() const {
    if (dialect_.sandbox) in_->Fail("e/r/w commands disabled in sandbox mode");
  }

  std::string TakeFileName() {
    RefuseInSandbox();
    in_->PeekPastBlanks();
    std::string name = in_->TakeRestOfLine();
    if (name.empty()) in_->Fail("missing filename in r/R/w/W commands");
    return name;
  }

  void ParseText(Statement& statement) {
    const int next = in_->PeekPastBlanks();
    if (statement.name == 'e') {
      RefuseInSandbox();
      if (next == kEnd || next == '\n') return;
    }
    if (next == kEnd) in_->Fail("expected \\ after `a', `c' or `i'");
    if (in_->Take('\\')) {
      unfinished_text_ = in_->Peek() == kEnd;
      if (unfinished_text_) return;
      if (!in_->Take('\n')) statement.text = static_cast<char>(in_->Next());
    }
    ContinueText(statement);
  }

  void ContinueText(Statement& statement) {
    unfinished_text_ = !in_->TakeText(statement.text);
    if (!unfinished_text_) statement.text = Unescape(statement.text, true);
  }

  std::pair<std::string, std::string> TakeBothSides(char name) {
    const int delimiter = in_->Next();
    const std::optional<std::string> left = in_->TakeDelimited(delimiter, name == 's');
    const auto right = left ? in_->TakeDelimited(delimiter, false) : std::nullopt;
    if (!right) in_->Fail(fmt::format("unterminated `{}' command", name));
    return {*left, *right};
  }

  void ParseSubstitution(Statement& statement) {
    const auto [pattern, replacement] = TakeBothSides('s');
    Substitution& substitution = statement.substitution;
    ParseReplacement(replacement, substitution);
    const std::string flags = ParseFlags(statement);
    const auto has = [&](const char* letters) {
      return flags.find_first_of(letters) != flags.npos;
    };
    substitution.global = has("g");
    substitution.evaluates = has("e");
    substitution.prints_before_evaluating = has("e") && flags.find('p') < flags.find('e');
    substitution.prints = has("e") ? flags.find('p', flags.find('e')) != flags.npos : has("p");
    substitution.regex = Compile(pattern, has("iI"), has("mM"));
    if (substitution.regex && substitution.highest_group > substitution.regex->group_count()) {
      in_->Fail(
          fmt::format("invalid reference \\{} on `s' command's RHS", substitution.highest_group));
    }
    if (substitution.evaluates) RefuseInSandbox();
  }

  // Stores the number and the file, and returns the other flags.
  std::string ParseFlags(Statement& statement) {
    std::string flags;
    for (int next = 0; (next = in_->PeekPastBlanks()) != '}' && next != '#';) {
      if (IsDigit(static_cast<char>(next))) {
        if (statement.substitution.occurrence != 0)
          FailAtNext("multiple number options to `s' command");
        statement.substitution.occurrence = in_->TakeNumber();
        if (statement.substitution.occurrence != 0) continue;
        in_->Fail("number option to `s' command may not be zero");
      }
      const auto flag = static_cast<char>(in_->Next());
      if (flag == 'w') statement.text = TakeFileName();
      if (flag == 'w' || next == kEnd || flag == '\n' || flag == ';') break;
      if (flag == '\r' && in_->Take('\n')) break;
      if (!std::string_view("egpiImM").contains(flag)) in_->Fail("unknown option to `s'");
      if ((flag == 'g' || (flag == 'p' && !flags.ends_with('e'))) && flags.contains(flag)) {
        in_->Fail(fmt::format("multiple `{}' options to `s' command", flag));
      }
      flags += flag;
    }
    return flags;
  }

  void ParseTranslation(Statement& statement) {
    const auto [raw_from, raw_to] = TakeBothSides('y');
    const std::string from_text = Unescape(raw_from, false);
    const std::string to_text = Unescape(raw_to, false);
    std::string_view from = from_text;
    std::string_view to = to_text;
    const auto take = [&](std::string_view& rest) {
      const std::string character(rest.substr(0, dialect_.bytes ? 1 : DecodeRune(rest).size));
      rest.remove_prefix(character.size());
      return character;
    };
    while (!from.empty() && !to.empty()) statement.translations.push_back({take(from), take(to)});
    if (!from.empty() || !to.empty()) in_->Fail("strings for `y' command are different lengths");
    MakeByteTable(statement, dialect_.bytes);
    in_->EndStatement();
  }

  const Dialect& dialect_;
  Script script_;
  std::optional<Scanner> in_;
  std::size_t expression_count_ = 0;
  std::vector<OpenBlock> blocks_;
  std::map<std::string, std::size_t> labels_;
  bool unfinished_text_ = false;
};

}  // namespace

Script ParseScript(std::span<const Source> sources, const Dialect& dialect) {
  Parser parser(dialect);
  for (const Source& source : sources) parser.Add(source);
  return parser.Finish();
}

}  // namespace shunt::commands::sed
